import pytest

from app.config import Config
from app.web.application import create_app
from tests.support.calls import all_documents, ranking, upload


def test_create_list_configure_delete(client):
    created = client.post("/classifiers", json={"id": "Mail", "name": "My mail"})
    assert (created.status_code, created.location) == (201, "http://localhost/classifiers/Mail")
    assert client.post("/classifiers", json={"id": "MAIL"}).status_code == 409
    listed = client.get("/classifiers")
    assert [each["id"] for each in listed.json] == ["Mail"]
    assert listed.headers["X-Total-Count"] == "1"

    client.put("/classifiers/mail", json={"target_precision": 0.8})
    shown = client.get("/classifiers/mail").json
    assert (shown["name"], shown["target_precision"], shown["state"]) == ("My mail", 0.8, "needs_examples")
    assert client.put("/classifiers/mail", json=shown).json == shown

    assert client.delete("/classifiers/mail").status_code == 200
    assert client.get("/classifiers/mail").status_code == 404
    assert client.get("/classifiers").json == []


def test_ids_are_made_from_names(client):
    ids = [
        client.post("/classifiers", json={"name": name}).json["id"]
        for name in ("Café news", "café news", "新闻")
    ]
    assert ids == ["cafe-news", "cafe-news-2", "classifier"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"id": "a b"}, "letters"),
        ({"id": "a\n"}, "letters"),
        ({"id": 5}, "str"),
        ({}, "name or an id"),
        ({"id": "a", "algorithm": "magic"}, "linear"),
        ({"id": "a", "target_precision": 2}, "at most 0.999"),
        ({"id": "a", "stopwords_file": "/etc/passwd"}, "no setting “stopwords_file”"),
        ({"id": "a", "words": False}, "nothing to learn"),
        ([], "object"),
    ],
)
def test_a_wrong_classifier_is_refused_with_its_cause(client, body, cause):
    reply = client.post("/classifiers", json=body)
    assert (reply.status_code, reply.mimetype) == (400, "application/problem+json")
    assert cause in reply.json["detail"]
    assert client.get("/classifiers").json == []


def test_a_file_creates_and_names_a_classifier_unless_it_is_unreadable(client):
    created = upload(client, "/classifiers", "text,label\nhello there,a\nbye now,b\n", "Our tickets.csv").json
    assert (created["id"], created["name"], created["documents"]) == ("our-tickets", "Our tickets", 2)
    assert upload(client, "/classifiers", b"PK\x03\x04broken", "bad.xlsx").status_code == 422
    assert len(client.get("/classifiers").json) == 1


def test_a_new_classifier_inherits_nothing_from_a_deleted_one(client, pets):
    client.post(f"{pets}/train")
    key = client.post(f"{pets}/keys", json={"scope": "manage"}).json["key"]
    staged = upload(client, f"{pets}/uploads", "text\nsome words\n").json["id"]
    job = client.post(f"{pets}/classify", data={"upload": staged}, headers={"Accept": "text/html"}).location
    client.delete(pets)
    client.post("/classifiers", json={"id": "c"})
    assert client.post(f"{pets}/classify", json={"text": "cat"}).status_code == 409
    assert client.get(f"{pets}/models").json == all_documents(client, pets) == []
    assert client.get(pets, headers={"Authorization": f"Bearer {key}"}).status_code == 401
    assert client.get(job).status_code == client.get(f"{pets}/uploads/{staged}").status_code == 404


def test_a_restart_and_a_retraining_change_no_likelihood(client, pets, folder_url):
    before = ranking(client, pets, "a purring puppy")
    restarted = create_app(Config(store=folder_url)).test_client()
    assert ranking(restarted, pets, "a purring puppy") == before
    assert len(restarted.get(f"{pets}/models").json) == 1
    restarted.put(pets, json={"target_precision": 0.9})
    assert ranking(restarted, pets, "a purring puppy") == before
    assert len(restarted.get(f"{pets}/models").json) == 2


def test_a_pinned_model_answers_until_it_is_unpinned(client, pets):
    first = client.post(f"{pets}/train").json["model"]
    client.put(f"{pets}/pin", json={"model": first})
    for number in range(12):
        client.post(f"{pets}/documents", json={"text": f"a goldfish swims {number}", "category": "fish"})
        client.post(f"{pets}/train")
    pinned = client.post(f"{pets}/classify", json={"text": "the goldfish swims"}).json
    assert (pinned["model"], pinned["pending"]) == (first, 12)
    assert "fish" not in [each["id"] for each in pinned["ranking"]]
    client.delete(f"{pets}/pin")
    assert ranking(client, pets, "the goldfish swims")[0]["id"] == "fish"
    assert client.put(f"{pets}/pin", json={"model": 99}).status_code == 404


def test_a_pinned_model_follows_renames_and_shows_no_deleted_words(client, pets):
    secret = [{"text": f"secretson swims {n}", "category": "fish"} for n in range(6)]
    client.post(f"{pets}/documents", json=secret)
    trained = client.post(f"{pets}/train")
    assert "secretson" in trained.text
    client.put(f"{pets}/pin", json={"model": trained.json["model"]})
    client.put(f"{pets}/categories/cats", json={"id": "felines"})
    client.delete(f"{pets}/categories/fish")
    assert [each["id"] for each in ranking(client, pets, "the kitten purrs")] == ["felines", "dogs"]
    assert client.post(f"{pets}/classify", json={"text": "secretson swims"}).json["verdict"] == "none"
    assert "secretson" not in client.get(f"{pets}/report").text


def test_one_category_a_document_cannot_be_set_over_documents_with_several(client, pets):
    client.post(
        f"{pets}/documents", json={"id": "both", "text": "cat and dog", "categories": ["cats", "dogs"]}
    )
    assert client.put(pets, json={"multi_label": False}).status_code == 409
    client.delete(f"{pets}/documents/both")
    assert client.put(pets, json={"multi_label": False}).status_code == 200
    assert client.post(f"{pets}/documents", json={"text": "x", "categories": ["a", "b"]}).status_code == 400
