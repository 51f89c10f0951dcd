import csv
import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.service.sorting import parts
from app.web.views import imports
from tests.support.calls import all_documents, upload

SHEET = """ref;message;category
1;the kitten purrs;old
2;;blank
3;=my puppy barks;x
4;the dog barks at the postman;
"""


@pytest.fixture(params=["in the request", "as a job"])
def either_way(request, monkeypatch):
    if request.param == "as a job":
        monkeypatch.setattr(imports, "_SMALL_BYTES", 0)
        monkeypatch.setattr(parts, "PART_DOCUMENTS", 3)


def test_requests_that_come_together_get_the_answers_that_they_get_alone(client, pets):
    client.post(f"{pets}/documents", json={"text": "a stored text", "category": "cats"})
    key = client.post(f"{pets}/keys", json={"scope": "classify"}).json["key"]
    asked = [
        (text, top, headers)
        for text in ("the kitten purrs", "the dog barks", "a stored text", "", "qzx")
        for top in (1, 2)
        for headers in ({}, {"Authorization": f"Bearer {key}"})
    ]

    def ask(request):
        text, top, headers = request
        own = client.application.test_client()
        return own.post(f"{pets}/classify?top={top}", json={"text": text}, headers=headers).json

    alone = list(map(ask, asked))
    assert {"votes" in each for each in alone} == {True, False}
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(ask, asked * 20)) == alone * 20


def test_a_text_a_document_and_an_array(client, pets):
    plain = client.post(f"{pets}/classify", data="the kitten purrs", content_type="text/plain").json
    assert (plain["categories"], plain["reason"], plain["model"], plain["pending"]) == (["cats"], None, 1, 0)
    array = client.post(
        f"{pets}/classify?top=1", json=[{"id": "a", "html": "<b>kitten</b> purrs"}, {"text": ""}]
    ).json
    assert (array[0]["id"], len(array[0]["ranking"]), array[0]["categories"]) == ("a", 1, ["cats"])
    assert (array[1]["verdict"], array[1]["reason"], array[1]["categories"]) == ("none", "empty", [])
    assert client.post(f"{pets}/classify", json=[]).json == []
    assert len(all_documents(client, pets)) == 8


def test_one_category_is_not_enough(client, empty):
    client.post(f"{empty}/documents", json={"text": "hello", "category": "greeting"})
    for reply in (client.post(f"{empty}/classify", json={"text": "hello"}), client.post(f"{empty}/train")):
        assert reply.status_code == 409
        assert "second category" in reply.json["detail"]


def test_an_answer_has_every_change_unless_it_does_not_wait(client, pets):
    client.post(f"{pets}/train")
    client.post(f"{pets}/documents", json={"text": "a goldfish swims", "category": "fish"})
    assert client.post(f"{pets}/classify?wait=0", json={"text": "goldfish swims"}).json["pending"] == 1
    waited = client.post(f"{pets}/classify", json={"text": "goldfish swims"}).json
    assert (waited["categories"], waited["pending"]) == (["fish"], 0)


def test_evidence_points_into_the_text_and_deleted_examples_are_never_shown(client, pets):
    text = "😀 so the  KITTEN purrs"
    result = client.post(f"{pets}/classify?explain=1", json={"text": text}).json
    assert result["evidence"][0]["text"] in ("KITTEN", "purrs")
    assert all(text[each["start"] : each["end"]] == each["text"] for each in result["evidence"])
    nearest = result["similar"][0]["id"]
    client.delete(f"{pets}/documents/{nearest}")
    stale = client.post(f"{pets}/classify?explain=1&wait=0", json={"text": text}).json
    assert stale["pending"] == 1
    assert nearest not in [each["id"] for each in stale["similar"]]


def test_a_sheet_comes_back_with_every_row_and_column(client, pets, either_way):
    reply = upload(client, f"{pets}/classify", SHEET, "march.csv", format="csv")
    assert "march-sorted.csv" in reply.headers["Content-Disposition"]
    rows = list(csv.reader(io.StringIO(reply.data.decode("utf-8-sig")), delimiter=";"))
    assert rows[0] == [
        "ref",
        "message",
        "category",
        "sortwell_category",
        "sortwell_likelihood",
        "sortwell_verdict",
        "sortwell_guess",
        "sortwell_classifier",
    ]
    assert [row[:4] for row in rows[1:]] == [
        ["1", "the kitten purrs", "old", "cats"],
        ["2", "", "blank", ""],
        ["3", "'=my puppy barks", "x", "dogs"],
        ["4", "the dog barks at the postman", "", "dogs"],
    ]
    assert rows[4][5] == "yours"


def test_a_script_gets_an_array_or_what_it_accepts(client, pets, either_way):
    results = upload(client, f"{pets}/classify", SHEET).json
    assert [each["categories"] for each in results] == [["cats"], [], ["dogs"], ["dogs"]]
    lines = upload(
        client, f"{pets}/classify", SHEET, headers={"Accept": "application/x-ndjson"}
    ).data.splitlines()
    assert json.loads(lines[0])["message"] == "the kitten purrs"


def test_documents_come_back_in_folders(client, pets, either_way):
    sent = [(io.BytesIO(b"the cat purrs on the sofa"), "a.txt"), (io.BytesIO(b" "), "b.txt")]
    reply = client.post(f"{pets}/classify?format=zip", data={"file": sent})
    assert zipfile.ZipFile(io.BytesIO(reply.data)).namelist() == [
        "cats/a.txt",
        "_no category/b.txt",
        "_sortwell-list.csv",
        "_sortwell.json",
    ]
    assert upload(client, f"{pets}/classify?format=zip", SHEET).status_code == 400


def test_a_long_job_answers_202_and_its_unsure_rows_go_to_review(client, pets, monkeypatch):
    monkeypatch.setattr(imports, "_SMALL_BYTES", 0)
    monkeypatch.setattr("app.web.views.jobs._SCRIPT_WAIT_SECONDS", 0)
    started = upload(client, f"{pets}/classify", SHEET)
    assert started.status_code == 202
    while (job := client.get(started.location).json)["state"] == "running":
        pass
    assert (job["state"], job["progress"], job["result"]["rows"]) == ("done", 1, 4)
    assert len(client.get(job["result"]["href"]).json) == 4
    assert client.post(f"{started.location}/review").json["added"] == 2
    waiting = client.get(f"{pets}/review/uncategorised").json
    assert {each["text"]: each["suggestions"][0]["id"] for each in waiting} == {
        "the kitten purrs": "cats",
        "=my puppy barks": "dogs",
    }


def test_a_test_file_is_judged_and_not_stored(client, pets):
    tests = "text,label\nthe kitten purrs,CATS\nmy puppy barks,dogs\nthe puppy barks,cats\n,cats\n"
    report = upload(client, f"{pets}/evaluate", tests).json
    assert (report["documents"], report["accuracy"]) == (3, pytest.approx(2 / 3, abs=0.001))
    assert "row 5" in report["notes"][-1]
    again = client.post(
        f"{pets}/evaluate", json=[{"text": "the cat purrs on the sofa", "category": "cats"}]
    ).json
    assert "also among the examples" in again["notes"][-1]
    assert len(all_documents(client, pets)) == 8
