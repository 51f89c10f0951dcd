"""An answer with `pending` 0 is the one that a fresh training gives."""

import pytest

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


def train(client, classifier):
    while client.post(f"{classifier}/train").status_code == 202:
        pass


def fresh_copy(client, classifier):
    client.post("/classifiers", json={**client.get(f"{classifier}/settings").json, "id": "fresh"})
    documents = client.get(f"{classifier}/export").data
    client.post("/classifiers/fresh/documents", data=documents, content_type="application/jsonl")
    train(client, "/classifiers/fresh")
    return "/classifiers/fresh"


def test_a_correction_holds_at_once_for_its_text_and_is_pending_for_the_others(client, large):
    client.put(f"{large}/documents/x", json={"category": "billing"})
    own = client.post(f"{large}/classify?wait=false", json={"text": TEXT}).json
    assert (own["categories"], own["source"], own["pending"]) == (["billing"], "person", 1)


def test_an_answer_with_nothing_pending_is_that_of_a_fresh_training(client, large):
    before = look(client, large)
    client.put(f"{large}/documents/x", json={"category": "billing"})
    for end in ("again", "twice", "yesterday"):
        client.post(f"{large}/documents", json={"text": f"{TEXT} {end}", "category": "billing"})
    while (after := look(client, large))["pending"]:
        train(client, large)
    assert billing(before) < 0.2 < 0.5 < billing(after)
    assert after["ranking"] == look(client, fresh_copy(client, large))["ranking"]


def test_the_first_example_of_a_category_is_answered_and_learnt(client, large):
    client.post(f"{large}/categories", json={"id": "jobs"})
    while client.post(f"{large}/train").status_code == 202:
        pass
    client.post(f"{large}/documents", json={"text": "a vacancy for a welder", "category": "jobs"})
    reply = client.post(f"{large}/classify?wait=false&top=0", json={"text": "a vacancy for a welder"})
    assert (reply.status_code, reply.json["categories"], reply.json["pending"]) == (200, ["jobs"], 1)

    near_copy = {"text": "a vacancy for a welder today"}
    while (now := client.post(f"{large}/classify", json=near_copy).json)["pending"]:
        train(client, large)
    fresh = client.post(f"{fresh_copy(client, large)}/classify", json=near_copy).json
    assert now["ranking"][0]["id"] == "jobs"
    assert (now["categories"], now["ranking"]) == (fresh["categories"], fresh["ranking"])


def test_a_pile_like_the_examples_is_a_change_that_makes_answers_sure(client, empty):
    examples, asked = topics(60), {"text": "please refund the invoice payment for my subscription"}
    rows = zip(examples.texts, examples.categories, strict=True)
    client.post(f"{empty}/documents", json=[{"text": text, "categories": names} for text, names in rows])
    assert client.post(f"{empty}/classify", json=asked).json["verdict"] == "unsure"
    client.post(f"{empty}/documents", json=[{"text": text} for text in topics(20, seed=1).texts])
    assert client.post(f"{empty}/classify", json=asked).json["verdict"] == "sure"
