"""A pin is a promise that answers stay the same."""

import pytest
import snowballstemmer
import Stemmer

from app.config import Config
from app.stores import open_store
from app.web.application import create_app
from tests.support.calls import ranking, upload

TEXT = "the dog barks and fetches"


@pytest.fixture
def answer(client, pets):
    """What the pinned model says. The examples have been turned round since."""
    client.put(pets, json={"lang": "english", "stemming": True})
    client.put(f"{pets}/pin", json={"model": client.post(f"{pets}/train").json["model"]})
    before = ranking(client, pets, TEXT)
    for number in range(8):
        client.put(f"{pets}/documents/p{number}", json={"category": "dogs" if number < 4 else "cats"})
    client.post(f"{pets}/train")
    assert before[0]["id"] == "dogs"
    return before


@pytest.fixture
def restarted(folder_url):
    return create_app(Config(store=folder_url)).test_client()


def damage(folder_url, part):
    store = open_store(folder_url)
    for entry in list(store.list("data/")):
        if entry.key.endswith(f"-{part}"):
            store.put(entry.key, b"damaged")


def assert_refused(client, pets, cause):
    for _ in range(2):
        reply = client.post(f"{pets}/classify", json={"text": TEXT})
        assert reply.status_code == 503
        assert all(words in reply.json["detail"] for words in ("is pinned", cause, "Unpin"))
    assert client.get(pets).json["state"] == "pinned"
    client.delete(f"{pets}/pin")
    assert ranking(client, pets, TEXT)[0]["id"] == "cats"


def test_a_newer_stemmer_that_stems_alike_runs_the_model(pets, answer, restarted, monkeypatch):
    monkeypatch.setattr(Stemmer, "version", lambda: "99")
    assert ranking(restarted, pets, TEXT) == answer


def test_a_stemmer_that_stems_otherwise_gives_no_answer(pets, answer, restarted, monkeypatch):
    stemmer = snowballstemmer.stemmer
    monkeypatch.setattr(Stemmer, "version", lambda: "99")
    monkeypatch.setattr(snowballstemmer, "stemmer", lambda language: stemmer("german"))
    assert_refused(restarted, pets, "stemmer")


def test_a_damaged_model_gives_no_answer(pets, answer, restarted, folder_url):
    damage(folder_url, "model")
    assert_refused(restarted, pets, "damaged")


@pytest.mark.parametrize("part", ["report", "study"])
def test_a_damaged_report_or_study_leaves_the_pin(pets, answer, restarted, folder_url, part):
    damage(folder_url, part)
    report = restarted.get(f"{pets}/report").json
    assert any("its report is lost" in note for note in report["notes"]) == (part == "report")
    assert restarted.get(f"{pets}/review/suspects").status_code == 200
    explained = restarted.post(f"{pets}/classify?explain=1&top=0", json={"text": TEXT}).json
    assert (explained["ranking"], bool(explained["similar"])) == (answer, True)
    assert restarted.get(pets).json["state"] == "pinned"


def test_export_and_import_carry_the_pin(client, pets, answer, monkeypatch):
    exported = client.get(f"{pets}/export?format=sortwell").data
    monkeypatch.setattr(Stemmer, "version", lambda: "99")
    copy = upload(client, "/classifiers", exported, "pets.sortwell", id="copy").location
    assert ranking(client, copy, TEXT) == answer
    shown, original = client.get(copy).json, client.get(pets).json
    assert (shown["state"], shown["pending"]) == ("pinned", original["pending"])
    assert client.get(f"{copy}/report").json["model"] == original["model"]["number"]
    client.delete(f"{copy}/pin")
    assert ranking(client, copy, TEXT)[0]["id"] == "cats"
