"""A store and an export in format 1 must open, whole, for ever. Never write these files anew."""

import shutil
from pathlib import Path

import pytest

from app.config import Config
from app.web.application import create_app
from tests.support.calls import all_documents, counts, ranking, upload

HERE = Path(__file__).parent
PETS = "/classifiers/pets"
KEY = "sw.Pets.VQZlV_EAed1uO1qzgRSEIYqiS0oBQH4N"  # opens only the classifier in 1.zip


@pytest.fixture
def client(folder_url):
    shutil.unpack_archive(HERE / "1.zip", folder_url)
    return create_app(Config(store=folder_url)).test_client()


@pytest.mark.parametrize("origin", ["store", "export"])
def test_documents_and_settings_are_whole(client, origin):
    classifier = PETS
    if origin == "export":
        classifier = upload(client, "/classifiers", (HERE / "1.sortwell").read_bytes(), "1.sortwell").location
    shown = client.get(classifier).json
    assert [shown[name] for name in ("name", "algorithm", "ngrams_words")] == ["Our pets", "sortdc", [2]]
    assert counts(client, classifier) == {"cats": 42, "dogs": 4, "fish": 0}
    assert all_documents(client, classifier)[:4] == [
        ("the cat purrs loudly", ["cats"]),
        ("the dog barks", ["dogs"]),
        ("кошка и собака", ["cats", "dogs"]),
        ("not sorted yet", []),
    ]
    assert client.get(f"{classifier}/documents/e").json["tokens"] == {"woof": 2}
    assert ranking(client, classifier, "woof yaps")[0] == {"id": "dogs", "likelihood": 1}


def test_the_index_keys_merges_and_undo_still_work(client):
    old_file = "body,kind\nthe cat purrs,cats\nthe puppy yaps,doggos\n"
    summary = upload(client, f"{PETS}/documents", old_file, headers={"Authorization": f"Bearer {KEY}"}).json
    assert (summary["added"], summary["duplicates"]) == (0, 2)
    [earlier] = [each for each in client.get(f"{PETS}/imports").json if each["name"] == "more.csv"]
    client.delete(f"{PETS}/imports/{summary['id']}")
    client.delete(earlier["href"])
    assert counts(client, PETS)["dogs"] == 3
