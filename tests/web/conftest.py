"""The app in this process, with its jobs on threads."""

import pytest

from app.config import Config
from app.web.application import create_app
from tests.support.piles import TRUTH, texts_of

PETS = [
    ("the cat purrs on the sofa", "cats"),
    ("my kitten chases a mouse", "cats"),
    ("a cat sleeps in the sun and purrs", "cats"),
    ("the kitten drinks milk and meows", "cats"),
    ("the dog barks at the postman", "dogs"),
    ("my puppy fetches a stick", "dogs"),
    ("a dog wags its tail and barks", "dogs"),
    ("the puppy chews a bone on the leash", "dogs"),
]


@pytest.fixture
def client(folder_url):
    return create_app(Config(store=folder_url)).test_client()


@pytest.fixture
def empty(client):
    assert client.post("/classifiers", json={"id": "c", "algorithm": "linear"}).status_code == 201
    return "/classifiers/c"


@pytest.fixture
def pets(client, empty):
    rows = [{"id": f"p{n}", "text": text, "category": name} for n, (text, name) in enumerate(PETS)]
    assert client.post(f"{empty}/documents", json=rows).json["added"] == len(PETS)
    return empty


@pytest.fixture
def pile(client, empty):
    examples = texts_of(60, seed=0, kinds=("cats", "dogs"))
    rows = [{"text": f"{text} {n}", "category": name} for n, (text, name) in enumerate(examples.items())]
    client.post(f"{empty}/documents", json=rows + [{"text": text} for text in TRUTH])
    return empty
