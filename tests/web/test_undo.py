"""An entry says what undoing it would remove, and every deletion and every undo has a way back."""

import re
import time

import pytest

from app.config import Config
from app.records.limits import DAY
from app.repository.receipts import KEPT_CHANGES
from app.service.installation import Installation
from tests.support.calls import all_documents, counts, upload

SHEET = "text,label\nred apple,fruit\ngreen pear,fruit\nold oak,tree\n"
PAGE = {"Accept": "text/html"}


def changes(client, url):
    return client.get(f"{url}/changes").json


def way_back(reply):
    return re.fullmatch('<(.*)>; rel="undo"', reply.headers["Link"])[1]


def sweep(folder_url, days):
    """Twice, since an object goes only when two runs have found it unused."""
    installation = Installation(Config(store=folder_url))
    for later in (0, 0.1):
        installation.sweep(time.time() + (days + later) * DAY, force=True)


def test_a_file_that_was_added_three_times(client, empty, folder_url):
    first, second, third = (upload(client, f"{empty}/documents", SHEET).location for _ in range(3))
    whole = all_documents(client, empty)
    assert [(each["documents"], each["removes"]) for each in changes(client, empty)] == [
        (0, 0),
        (0, 0),
        (3, 0),
    ]
    client.delete(first), client.delete(second)
    assert [each["removes"] for each in changes(client, empty)] == [3, 0, 0]
    for page in (f"{empty}/changes", f"{empty}/documents", third):
        assert "Undoing it removes up to 3 texts." in client.get(page, headers=PAGE).text

    undone = client.delete(third)
    assert counts(client, empty) == {}
    assert way_back(undone) == undone.json["redo"] == changes(client, empty)[0]["redo"]
    sweep(folder_url, 1)
    redone = client.delete(way_back(undone))
    assert all_documents(client, empty) == whole
    assert [each["undone"] for each in changes(client, empty)] == [False, True, True]
    client.delete(way_back(redone))
    assert all_documents(client, empty) == []


def test_an_entry_counts_the_labels_that_undoing_it_takes(client, empty):
    client.post(f"{empty}/documents", json=["red apple", "green pear"])
    upload(client, f"{empty}/documents", SHEET)
    assert [(each["removes"], each["resets"]) for each in changes(client, empty)] == [(1, 2), (0, 0)]


def test_a_redo_keeps_what_was_done_since_the_undo(client, pets):
    deleted = client.post(f"{pets}/selection", json={"action": "delete", "ids": ["p0", "p1"]})
    undone = client.delete(way_back(deleted))
    client.put(f"{pets}/documents/p0", json={"text": "a rewritten cat"})
    assert client.delete(way_back(undone)).json["kept"] == 1
    assert [client.get(f"{pets}/documents/{id}").status_code for id in ("p0", "p1")] == [200, 404]


def test_two_redos_do_not_double_a_row(client, empty):
    undos = [client.delete(upload(client, f"{empty}/documents", SHEET).location) for _ in range(2)]
    for undone in undos:
        client.delete(way_back(undone))
    assert counts(client, empty) == {"fruit": 2, "tree": 1}


def test_a_merge_is_not_redone_over_a_newer_example(client, pets):
    undone = client.delete(way_back(client.put(f"{pets}/categories/cats", json={"id": "dogs"})))
    client.post(f"{pets}/documents", json={"text": "a new kitten", "category": "cats"})
    before, refused = all_documents(client, pets), client.delete(way_back(undone))
    assert (refused.status_code, all_documents(client, pets)) == (409, before)


def test_a_redo_brings_back_what_an_export_brought(client, pets, folder_url):
    client.put(pets, json={"target_precision": 0.8})
    client.post(f"{pets}/rules", json={"contains": "gills", "category": "cats"})
    client.put(f"{pets}/pin", json={"model": client.post(f"{pets}/train").json["model"]})
    exported = client.get(f"{pets}/export?format=sortwell").data
    copy = client.post("/classifiers", json={"id": "copy"}).location

    def state():
        answers = client.post(f"{copy}/classify", json=["gills", "it barks"]).json
        shown = client.get(copy).json
        return (
            shown["state"],
            shown["target_precision"],
            [(each["categories"], each["ranking"]) for each in answers],
        )

    added = upload(client, f"{copy}/documents", exported, "pets.sortwell").location
    before, undone = state(), client.delete(added)
    assert client.get(f"{copy}/rules").json == []
    sweep(folder_url, 1)
    client.delete(way_back(undone))
    assert state() == before


@pytest.mark.parametrize("kind", ["import", "merge", "rename"])
def test_an_undo_has_its_week_although_the_change_is_older(client, pets, folder_url, monkeypatch, kind):
    before = all_documents(client, pets)
    if kind == "import":
        change = upload(client, f"{pets}/documents", SHEET).location
    else:
        change = way_back(
            client.put(f"{pets}/categories/cats", json={"id": "dogs" if kind == "merge" else "x"})
        )
    after, now = all_documents(client, pets), time.time
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: now() + 6 * DAY)
        client.delete(change)
    sweep(folder_url, 8)
    [entry] = changes(client, pets)
    assert entry["kind"] == "undo"
    redone = client.delete(entry["href"])
    assert all_documents(client, pets) == after
    client.delete(way_back(redone))
    assert all_documents(client, pets) == before


@pytest.mark.parametrize("words", [3, 20_000])
def test_deleting_one_document_can_be_undone(client, pets, folder_url, words):
    client.put(f"{pets}/documents/p3", json={"text": "purr " * words})
    before = client.get(f"{pets}/documents").json
    deleted = client.delete(f"{pets}/documents/p3")
    assert deleted.json == {"deleted": "p3"}
    client.delete(f"{pets}/documents/p4")
    sweep(folder_url, 1)
    client.delete(way_back(deleted))
    assert client.get(f"{pets}/documents").json == [each for each in before if each["id"] != "p4"]


def test_many_single_deletions_push_out_no_import(client, empty):
    rows = [{"id": str(number), "text": f"text {number}"} for number in range(KEPT_CHANGES + 5)]
    client.post(f"{empty}/documents", json=rows)
    for row in rows:
        client.delete(f"{empty}/documents/{row['id']}")
    assert [each["kind"] for each in changes(client, empty)] == ["delete"] * KEPT_CHANGES + ["import"]
