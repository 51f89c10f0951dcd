"""What people and scripts see while an encoder is on its way, or cannot be had."""

import shutil
import sys
import time

import pytest

from app.config import Config
from app.service import encoders
from app.web.application import create_app
from tests.support.serving import EXAMPLE

C = "/classifiers/c"


@pytest.fixture
def start(hub, folder_url, monkeypatch):
    """Starts a server afresh, and returns its client."""
    monkeypatch.setattr(encoders, "REQUEST_SECONDS", 0)
    monkeypatch.setattr(encoders, "_FIRST_PAUSE_SECONDS", 0.1)

    def start():
        encoders._loaded.clear()
        return create_app(Config(store=folder_url)).test_client()

    return start


def taught(client, algorithm="auto"):
    client.post("/classifiers", json={"id": "c", "algorithm": algorithm})
    client.post(f"{C}/documents", data=EXAMPLE.read_bytes(), content_type="text/csv")
    return client


def ask(client):
    return client.post(f"{C}/classify", json={"text": "I forgot my password"})


def eventually(look):
    deadline = time.monotonic() + 60
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def has_its_encoder(client):
    now = client.get(C).json
    return now["state"] == "ready" and not now["model"]["missed_encoders"] and now["download"] is None


@pytest.mark.parametrize(("fault", "received"), [("silent", 0), ("stalls", 2_000_000)])
def test_the_quick_model_and_a_correction_answer_during_a_download_which_shows(start, hub, fault, received):
    hub.fault = fault
    client = taught(start())
    assert ask(client).json["ranking"][0]["id"] == "Account"
    eventually(lambda: (client.get(C).json["download"] or {}).get("received") == received)
    assert client.get(C).json["state"] == "training"
    assert f"{received // 10**6} of 4 MB" in client.get(C, headers={"Accept": "text/html"}).text
    client.post(f"{C}/documents", json={"text": "Thanks for the lovely flowers", "category": "Praise"})
    praise = client.post(f"{C}/classify", json={"text": "Thanks for the lovely flowers"}).json
    assert (praise["categories"], praise["pending"]) == (["Praise"], 1)
    for route in ("report", "review/uncategorised", "documents", "settings"):
        assert client.get(f"{C}/{route}", headers={"Accept": "text/html"}).status_code == 200
    hub.mend()
    eventually(lambda: has_its_encoder(client))


def test_a_classifier_with_no_quick_model_says_how_far_the_download_is(start, hub):
    hub.fault = "stalls"
    client = taught(start(), "semantic")
    eventually(lambda: "2 of 4 MB" in ask(client).json["detail"])
    assert ask(client).status_code == 503
    hub.mend()
    eventually(lambda: ask(client).status_code == 200)


@pytest.mark.parametrize("fault", ["down", "damaged"])
@pytest.mark.parametrize("restart", [False, True])
def test_a_failed_download_leaves_the_word_model_and_is_tried_again_unasked(start, hub, fault, restart):
    hub.fault = fault
    client = taught(start())
    report = client.post(f"{C}/train").json
    assert report["algorithm"] == "linear"
    assert "could not be downloaded" in " ".join([report["choice"], *report["notes"]])
    assert ask(client).status_code == 200
    eventually(lambda: "encoder is missing" in client.get(C, headers={"Accept": "text/html"}).text)
    hub.mend()
    client = start() if restart else client
    eventually(lambda: has_its_encoder(client))
    assert "could not be downloaded" not in client.get(f"{C}/report").text


def test_while_the_hub_stays_down_no_model_is_trained_in_vain(start, hub):
    hub.fault = "down"
    client = taught(start())
    number, asked = client.post(f"{C}/train").json["model"], len(hub.requests)
    eventually(lambda: ask(client).json["model"] == number and len(hub.requests) > asked + 2)
    assert client.post(f"{C}/train").json["model"] == number


def test_a_moved_store_gets_its_encoder_and_blocks_nothing_meanwhile(start, hub):
    client = taught(start(), "semantic")
    client.post(f"{C}/train")
    answer = ask(client).json
    shutil.rmtree(hub.home)
    hub.fault, client = "stalls", start()
    refusal = ask(client)
    assert (refusal.status_code, refusal.json["download"]["size"]) == (503, 4_000_002)
    client.post("/classifiers", json={"id": "other", "algorithm": "linear"})
    client.post("/classifiers/other/documents", data=EXAMPLE.read_bytes(), content_type="text/csv")
    assert client.post("/classifiers/other/classify", json={"text": "refund"}).status_code == 200
    hub.mend()
    eventually(lambda: ask(client).json == answer)


def test_without_onnxruntime_auto_says_that_it_learns_from_words(start, hub, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    report = taught(start()).post(f"{C}/train").json
    assert report["algorithm"] == "linear"
    assert "words" in report["choice"]
    assert "onnxruntime, which is not installed" in report["choice"]
    assert hub.requests == []
