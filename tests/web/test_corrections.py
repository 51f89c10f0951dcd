"""A large model takes corrections in at once, and is trained and stored only when they stop."""

from pathlib import Path

import pytest

from app.config import Config
from app.web.application import create_app
from tests.engine.corpora import topics

TEXT = "the courier charged customs tax at the depot"


@pytest.fixture(params=["linear", "semantic"])
def large(request, client):
    examples = topics(340)
    rows = [
        {"text": text, "category": names[0]}
        for text, names in zip(examples.texts, examples.categories, strict=True)
    ]
    if request.param == "semantic":
        request.getfixturevalue("encoders")
    client.post("/classifiers", json={"id": "c", "algorithm": request.param, "encoder": "minilm"})
    client.post("/classifiers/c/documents", json=[*rows, {"id": "x", "text": TEXT, "category": "shipping"}])
    while client.post("/classifiers/c/train").status_code == 202:
        pass
    return "/classifiers/c"


def look(client, classifier):
    return client.post(f"{classifier}/classify", json={"text": f"{TEXT} today"}).json


def billing(result):
    return next(each["likelihood"] for each in result["ranking"] if each["id"] == "billing")


def test_corrections_show_at_once_and_a_training_follows(client, large, folder_url):
    before, stored = look(client, large), set(Path(folder_url).rglob("models/*"))
    client.put(f"{large}/documents/x", json={"category": "billing"})
    for end in ("again", "twice", "yesterday"):
        client.post(f"{large}/documents", json={"text": f"{TEXT} {end}", "category": "billing"})
        after = look(client, large)
        assert (after["pending"], after["model"]) == (0, before["model"])
    assert billing(before) < 0.2 < 0.5 < billing(after)
    assert set(Path(folder_url).rglob("models/*")) == stored

    while client.post(f"{large}/train").status_code == 202:
        pass
    client.post("/classifiers", json={**client.get(f"{large}/settings").json, "id": "fresh"})
    client.post(
        "/classifiers/fresh/documents",
        data=client.get(f"{large}/export").data,
        content_type="application/jsonl",
    )
    while client.post("/classifiers/fresh/train").status_code == 202:
        pass
    assert look(client, large)["model"] > before["model"]
    assert look(client, large)["ranking"] == look(client, "/classifiers/fresh")["ranking"]


@pytest.mark.parametrize("large", ["linear"], indirect=True)
def test_any_other_change_is_pending_until_it_is_trained(client, large):
    client.put(f"{large}/documents/x", json={"category": "billing"})
    client.post(f"{large}/documents", json={"text": "a vacancy", "category": "jobs"})
    assert client.post(f"{large}/classify?wait=false", json={"text": "a vacancy"}).json["pending"] == 2


def test_a_pin_keeps_the_corrections_that_the_model_has_taken_in(client, large, folder_url):
    for end in ("again", "twice", "yesterday"):
        client.post(f"{large}/documents", json={"text": f"{TEXT} {end}", "category": "billing"})
    before = look(client, large)
    assert client.put(f"{large}/pin", json={"model": before["model"]}).status_code == 200
    assert look(create_app(Config(store=folder_url)).test_client(), large) == before
    while client.post(f"{large}/train").status_code == 202:
        pass
    assert look(client, large) == before
    client.delete(f"{large}/pin")
    assert look(client, large)["model"] > before["model"]


def test_the_first_example_of_a_category_is_answered_and_learnt(client, large):
    client.post(f"{large}/categories", json={"id": "jobs"})
    while client.post(f"{large}/train").status_code == 202:
        pass
    client.post(f"{large}/documents", json={"text": "a vacancy for a welder", "category": "jobs"})
    reply = client.post(f"{large}/classify?wait=false&top=0", json={"text": "a vacancy for a welder"})
    assert (reply.status_code, reply.json["categories"], reply.json["pending"]) == (200, ["jobs"], 1)
