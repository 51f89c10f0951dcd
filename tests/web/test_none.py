"""“None of these”: a label that is no category, from every way in and through every way out."""

import io
import json

import pytest

C = "/classifiers/desk"
ROWS = [
    {"text": "my parcel is late", "category": "delivery"},
    {"text": "refund my order", "category": "refunds"},
    {"text": "what a lovely day", "none": True},
    {"text": "still to be read"},
]


@pytest.fixture
def desk(client):
    client.post("/classifiers", json={"id": "desk", "algorithm": "linear"})
    assert client.post(f"{C}/documents", json=ROWS).json["none"] == 1
    return client


def counts(client, at=C):
    found = client.get(at).json
    return found["documents"], found["uncategorised"], found["none"], found["categories"]


def texts(client, path):
    return [each["text"] for each in client.get(path).json]


def upload(client, at, name, data, **fields):
    return client.post(f"{at}/documents", data={"file": (io.BytesIO(data), name), **fields})


def test_it_has_no_category_and_is_not_uncategorised(desk):
    assert counts(desk) == (4, 1, 1, 2)
    assert texts(desk, f"{C}/documents?none=true") == ["what a lovely day"]
    assert texts(desk, f"{C}/documents?uncategorised=true") == ["still to be read"]
    assert texts(desk, f"{C}/review/uncategorised") == ["still to be read"]
    assert desk.post(f"{C}/documents", json=ROWS).json["duplicates"] == 4


def test_corrections_go_both_ways(desk):
    late = desk.post(f"{C}/documents", json={"text": "my parcel is late", "none": True})
    assert (late.status_code, late.json["none"], late.json["categories"]) == (200, True, [])
    assert counts(desk) == (4, 1, 2, 2)
    edited = desk.put(late.json["href"], json=late.json | {"category": "delivery"}).json
    assert (edited["none"], edited["category"]["id"]) == (False, "delivery")
    assert desk.put(edited["href"], json={"none": False}).json["category"]["id"] == "delivery"
    assert desk.put(edited["href"], json=edited | {"none": True}).json["none"]
    assert not desk.put(edited["href"], json={"none": False}).json["none"]
    assert counts(desk) == (4, 2, 1, 2)


def test_it_cannot_stand_beside_a_category_or_be_one(desk):
    both = desk.post(f"{C}/documents", json={"text": "x", "none": True, "category": "delivery"})
    assert (both.status_code, "both" in both.json["detail"]) == (400, True)
    assert desk.post(f"{C}/categories", json={"id": "(None)"}).status_code == 400


def test_a_selection_and_an_import_can_be_undone(desk):
    ids = [each["id"] for each in desk.get(f"{C}/documents").json]
    desk.post(f"{C}/selection", json={"action": "categorise", "ids": ids, "none": True})
    assert counts(desk) == (4, 0, 4, 2)
    [move] = [each for each in desk.get(f"{C}/changes").json if each["kind"] == "move"]
    desk.delete(move["href"])
    added = desk.post(f"{C}/documents", json=[{"text": "still to be read", "category": "(none)"}]).json
    assert counts(desk) == (4, 0, 2, 2)
    desk.delete(f"{C}/imports/{added['id']}")
    assert counts(desk) == (4, 1, 1, 2)


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl", "sortwell"])
def test_it_survives_export_and_import(desk, format):
    exported = desk.get(f"{C}/export?format={format}").data
    desk.post("/classifiers", json={"id": "copy"})
    upload(desk, "/classifiers/copy", f"desk.{format}", exported)
    assert counts(desk, "/classifiers/copy") == (4, 1, 1, 2)


def test_a_file_of_nothing_else_makes_no_category(desk):
    lines = "\n".join(json.dumps({"text": f"small talk {n}", "none": True}) for n in range(9))
    assert upload(desk, C, "chat.jsonl", lines.encode()).json["none"] == 9
    assert counts(desk) == (13, 1, 10, 2)


def test_a_merge_into_none_is_remembered(desk):
    sheet = "text,category\nhello there {0},Other\nwhere is it {0},delivery\n"
    upload(desk, C, "a.csv", sheet.format("now").encode(), merge="Other", into="(none)")
    upload(desk, C, "b.csv", sheet.format("again").encode())
    assert counts(desk) == (8, 1, 3, 2)


def test_it_is_the_answer_for_that_very_text(desk):
    desk.post(f"{C}/documents", json={"text": "refund my order please", "none": True})
    sheet = b"text\nrefund my order please\n"
    reply = desk.post(f"{C}/classify?format=jsonl", data={"file": (io.BytesIO(sheet), "new.csv")})
    assert not json.loads(reply.data)["category"]
