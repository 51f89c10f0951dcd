"""A deleted text is shown nowhere, although files that hold it are kept for a week."""

import pytest

from app.web.views import imports
from tests.support.calls import upload
from tests.web.conftest import PETS

SECRET = "zebra xylophone"
SHEET = "text,category\n" + "".join(f"{text},{name}\n" for text, name in [(SECRET, "cats"), *PETS])


def secret_of(client, classifier):
    [document] = client.get(f"{classifier}/documents?q=zebra").json
    return document


REMOVALS = {
    "delete": lambda client, c: client.delete(secret_of(client, c)["href"]),
    "edit": lambda client, c: client.put(secret_of(client, c)["href"], json={"text": "redacted"}),
    "selection": lambda client, c: client.post(
        f"{c}/selection", json={"action": "delete", "ids": [secret_of(client, c)["id"]]}
    ),
    "undo": lambda client, c: client.delete(client.get(f"{c}/imports").json[0]["href"]),
    "everything": lambda client, c: client.delete(f"{c}/documents"),
}


@pytest.fixture
def kept(client, pets, monkeypatch):
    """Two uploads of the sheet, of which one was imported, and the job that sorted the other."""
    monkeypatch.setattr(imports, "_SMALL_BYTES", 0)
    added, other = (upload(client, f"{pets}/uploads", SHEET).json for _ in range(2))
    assert client.post(f"{pets}/documents", json={"upload": added["id"]}).json["added"] == 1
    page = client.post(f"{pets}/classify", data={"upload": other["id"]}, headers={"Accept": "text/html"})
    while client.get(page.location).json["state"] == "running":
        pass
    return added, other, page.location


@pytest.mark.parametrize("removal", REMOVALS)
def test_no_upload_or_sorted_file_shows_it(client, pets, kept, removal):
    def replies():
        added, other, job = kept
        return [
            client.get(added["href"]),
            client.get(other["href"], query_string={"text_column": "category"}),
            client.get(f"{job}/result"),
            client.post(f"{pets}/classify", json={"upload": other["id"], "format": "csv"}),
        ]

    assert all(SECRET in reply.text for reply in replies())
    assert REMOVALS[removal](client, pets).status_code == 200
    summaries = [client.get(each["href"]) for each in client.get(f"{pets}/imports").json]
    others = [client.get(kept[2]), client.get(f"{pets}/changes"), client.get(f"{pets}/report?wait=0")]
    assert [reply.request.url for reply in replies() + summaries + others if "zebra" in reply.text] == []
    assert "zebra" not in client.get(f"{kept[2]}/results/texts").text
    client.post(f"{kept[2]}/review")
    assert client.get(f"{pets}/documents?q=zebra").json == []


def test_files_stay_when_another_text_is_deleted_or_the_delete_is_undone(client, pets, kept):
    added, _, job = kept
    client.delete(
        client.post(f"{pets}/documents", json={"text": "a parrot", "category": "cats"}).json["href"]
    )
    REMOVALS["selection"](client, pets)
    client.delete(client.get(f"{pets}/changes").json[0]["href"])
    assert SECRET in client.get(added["href"]).text
    assert SECRET in client.get(f"{job}/result").text


def test_a_file_that_is_sent_after_the_delete_is_previewed(client, pets, kept):
    REMOVALS["delete"](client, pets)
    assert SECRET in client.get(upload(client, f"{pets}/uploads", SHEET).json["href"]).text


def test_a_text_that_was_joined_from_columns_is_recognised(client, empty):
    staged = upload(client, f"{empty}/uploads", "a,b,kind\nzebra,xylophone,x\none,two,y\n").json
    columns = {"text_column": ["a", "b"], "category_column": ["kind"]}
    client.post(f"{empty}/documents", json={"upload": staged["id"], **columns})
    REMOVALS["delete"](client, empty)
    assert client.get(staged["href"]).status_code == 404


def test_dropping_an_upload_keeps_what_was_made_from_it(client, pets, kept):
    added, other, job = kept
    assert [client.delete(each["href"]).status_code for each in (added, other, other)] == [200, 200, 404]
    assert secret_of(client, pets)["text"] == SECRET
    assert SECRET in client.get(f"{job}/result").text


@pytest.mark.parametrize("way", ["review", "check"])
def test_taking_back_a_files_own_rows_deletes_nothing_of_it(client, pets, way):
    def copy_rows():
        if way == "review":
            return client.post(f"{job}/review")
        return client.post(f"{pets}/checks", json={"job": job.rpartition("/")[2]})

    job = upload(
        client, f"{pets}/classify", f"text\n{SECRET}\n", headers={"Accept": "text/html"}, format="csv"
    ).location
    while client.get(job).json["state"] == "running":
        pass
    assert copy_rows().status_code == 201
    assert REMOVALS["undo"](client, pets).status_code == 200
    assert client.get(f"{pets}/documents?q=zebra").json == []
    assert SECRET in client.get(f"{job}/result").text
    copy_rows()
    REMOVALS["delete"](client, pets)
    assert client.get(f"{job}/result").status_code == 404
