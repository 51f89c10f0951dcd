"""A much used format 1 store opens whole, wherever its first change is killed. Never write its files anew.

1-desk.json holds what release 0.1.0 said of 1-desk.zip. There, a model was pinned after two imports. Then
a row was corrected, "shipping" was renamed twice, "faults" was merged into "bugs", and more was imported,
changed by hand and undone.
"""

import json
import shutil
import signal
from pathlib import Path

import pytest
import Stemmer

from app.repository.head import FORMAT
from tests.resilience.operations import post_rows
from tests.resilience.support import client_of, installation_on, processes
from tests.support.calls import all_documents, counts, upload

HERE = Path(__file__).parent
THEN = json.loads((HERE / "1-desk.json").read_text())
DESK = "/classifiers/desk"
NEW = {"id": "new", "text": "a new text", "category": "shipping"}


def unpacked(folder):
    shutil.unpack_archive(HERE / "1-desk.zip", folder)
    return str(folder)


@pytest.fixture
def client(folder_url):
    return client_of(installation_on(unpacked(folder_url)))


def documents(client, classifier=DESK):
    listed = client.get(f"{classifier}/documents").json
    return [[each["id"], each["text"], [link["id"] for link in each["categories"]]] for each in listed]


def assert_same_answers(client, classifier=DESK, **headers):
    for text, then in THEN["answers"].items():
        now = client.post(f"{classifier}/classify?top=0", json={"text": text}, headers=headers).json
        assert (now["categories"], now["model"]) == (then["categories"], then["model"])
        assert [each["id"] for each in now["ranking"]] == [each["id"] for each in then["ranking"]]
        likelihoods = [[each["likelihood"] for each in result["ranking"]] for result in (now, then)]
        assert likelihoods[0] == pytest.approx(likelihoods[1], abs=1e-6)


def undo(client, name, nth=0):
    found = [each for each in client.get(f"{DESK}/imports").json if each["name"] == name]
    return client.delete(found[nth]["href"])


def test_documents_keys_pin_and_renames_are_whole(client):
    assert (documents(client), counts(client, DESK)) == (THEN["documents"], THEN["categories"])
    assert_same_answers(client, Authorization=f"Bearer {THEN['keys']['classify']}")
    teacher = {"Authorization": f"Bearer {THEN['keys']['teach']}"}
    summary = upload(client, f"{DESK}/documents", THEN["file"], headers=teacher).json
    assert (summary["added"], summary["duplicates"], summary["skipped"]) == (0, 8, 1)
    assert client.post(f"{DESK}/documents", json=NEW).json["category"]["id"] == "Parcels"


def test_the_pinned_models_report_follows_its_renames(client):
    reported = {each["id"] for each in client.get(f"{DESK}/report").json["categories"]}
    assert "Parcels" in reported


def test_the_export_opens_whole(client):
    copy = upload(client, "/classifiers", (HERE / "1-desk.sortwell").read_bytes(), "copy.sortwell").location
    assert (documents(client, copy), counts(client, copy)) == (THEN["documents"], THEN["categories"])


def test_a_new_export_carries_the_pin_and_the_past(client):
    copy = upload(
        client, "/classifiers", client.get(f"{DESK}/export?format=sortwell").data, "copy.sortwell"
    ).location
    assert_same_answers(client, copy)
    assert upload(client, f"{copy}/documents", THEN["file"]).json["added"] == 0


def test_its_imports_are_undone_without_later_work(client):
    assert undo(client, "mistake.csv").status_code == 409
    undo(client, "A list of documents")
    assert ["old", "the old wording", ["bugs"]] in documents(client)
    assert undo(client, "second.csv").json["kept"] == 2
    assert undo(client, "first.csv").json["kept"] == 1
    assert all_documents(client, DESK) == [
        ("delivery is running late", ["bugs"]),
        ("where is my order", []),
        ("the old wording", ["bugs"]),
        ("change my e-mail address", ["billing"]),
        ("close my account today", ["account"]),
    ]


def test_after_a_clean_up_its_pin_outlasts_the_stemmer(folder_url, client, monkeypatch):
    installation_on(folder_url).sweep()
    monkeypatch.setattr(Stemmer, "version", lambda: "99")
    assert_same_answers(client_of(installation_on(folder_url)))


@pytest.mark.parametrize("kind", ["killed before", "killed after"])
def test_the_first_change_may_be_killed_at_any_write(tmp_path, kind):
    undisturbed = post_rows(unpacked(tmp_path / "whole"), DESK, [NEW])
    assert undisturbed.catalog.read("desk").head.format == FORMAT
    writes = [at for at, (name, _) in enumerate(undisturbed.catalog.store.calls) if name in ("put", "swap")]
    assert len(writes) >= 3
    for at in writes:
        url = unpacked(tmp_path / str(at))
        process = processes().Process(target=post_rows, args=(url, DESK, [NEW], kind, at))
        process.start()
        process.join()
        assert process.exitcode == -signal.SIGKILL
        client = client_of(installation_on(url))
        assert documents(client) in (
            THEN["documents"],
            [*THEN["documents"], ["new", "a new text", ["Parcels"]]],
        )
        assert_same_answers(client, Authorization=f"Bearer {THEN['keys']['classify']}")
        assert undo(client, "second.csv").json["kept"] == 2
