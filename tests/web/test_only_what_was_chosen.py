"""An import stores what was meant: no deleted mail, no unchosen columns, all of a classifier."""

import json

import pytest

from tests.ingest.support import as_zip
from tests.support.calls import all_documents, upload

PAGE = {"Accept": "text/html"}


def mail(subject, *headers, body="Hello"):
    return "\n".join(["From - Mon Mar  4 10:00:00 2024", *headers, f"Subject: {subject}", "", body, "", ""])


def stored(client, at):
    return sorted((text.partition("\n")[0], *names) for text, names in all_documents(client, at))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "flag",
    ["X-Mozilla-Status: 0009", "X-Mozilla-Status: 101B", "X-Mozilla-Status2: 10200000", "X-Status: AD"],
)
def test_deleted_and_moved_mail_is_left_out(client, empty, flag, line_end):
    kept = "X-Mozilla-Status: 8801", "X-Mozilla-Status2: 10800000", "X-Status: A"
    folders = {
        "billing": mail("deleted", flag) + mail("moved", flag) + mail("kept", *kept, body=flag),
        "bugs": mail("moved", *kept),
        "emptied": mail("gone", flag),
        "Trash": mail("deleted", *kept),
        "Trash.sbd/old": mail("in a deleted folder", *kept),
    }
    data = as_zip({f"Mail/{name}": text.replace("\n", line_end) for name, text in folders.items()})
    assert upload(client, f"{empty}/documents", data, "mail.zip").json["rows"] == 2
    assert stored(client, empty) == [("kept", "billing"), ("moved", "bugs")]


def records(ids=range(4), **more):
    fields = {"name": "Ann Lee", "account": "12345678"}
    each = ({"id": id, "text": f"text {n}", **more, "fields": fields} for n, id in enumerate(ids))
    return "\n".join(map(json.dumps, each))


def fields_in(client, at):
    return {name for each in client.get(f"{at}/documents").json for name in each.get("fields", ())}


@pytest.mark.parametrize("more", [{}, {"category": "a"}])
def test_the_fields_of_another_tool_wait_to_be_chosen(client, empty, more):
    assert upload(client, f"{empty}/documents", records(**more), "a.jsonl").json["added"] == 4
    exported = client.get(f"{empty}/export").text
    assert "Ann Lee" not in exported
    assert "12345678" not in exported


def test_a_chosen_field_is_followed_and_travels_in_an_export(client, empty):
    upload(client, f"{empty}/documents", records("ab"), "a.jsonl", field_column="fields.account")
    assert upload(client, f"{empty}/documents", records(), "b.jsonl").json["field_columns"] == [
        "fields.account"
    ]
    assert fields_in(client, empty) == {"account"}
    exported = client.get(f"{empty}/export").text
    older = exported.replace(',"sortwell_repeats":1', "")
    for id, data in [("copy", exported), ("older", older), ("typed", records("ab", sortwell_repeats=1))]:
        upload(client, "/classifiers", data, f"{id}.jsonl")
        assert "account" in fields_in(client, f"/classifiers/{id}")
    assert older != exported


@pytest.mark.parametrize(
    "fields", [{"category_column": ""}, {"category": "cats"}, {"lines": "true"}, {"text_column": "id"}]
)
def test_an_exported_classifier_is_whole_whatever_the_box_says(client, pets, fields):
    data = client.get(f"{pets}/export?format=sortwell").data
    assert upload(client, "/classifiers", data, "copy.sortwell", **fields).status_code == 201
    assert stored(client, "/classifiers/copy") == stored(client, pets)


def test_it_is_whole_from_the_middle_box_and_inside_a_folder(client, pets):
    data = client.get(f"{pets}/export?format=sortwell").data
    preview = upload(client, "/classifiers", data, "copy.sortwell", headers=PAGE, category_column="").location
    assert "This file is a whole classifier" in client.get(preview, headers=PAGE).text
    assert {each["id"] for each in client.get(preview).json["categories"]} == {"cats", "dogs"}
    files = {"old/pets.sortwell": data, "cats/a.txt": "a purr", "dogs/b.txt": "a woof"}
    upload(client, "/classifiers", as_zip(files), "a.zip")
    assert stored(client, "/classifiers/a") == sorted(
        [*stored(client, pets), ("a purr", "cats"), ("a woof", "dogs")]
    )
