"""A store and an export in format 2 must open, whole, for ever. Once released, never write them anew.

The classifier has descriptions, fields, repeats, a pile, a text that fits no category, rules, a spot check, a
renamed category, a colleague's key and a pinned `semantic` model. 2-shop.json holds what was said of it then.
"""

import json
import shutil
from pathlib import Path

import pytest

from app.config import Config
from app.web.application import create_app
from tests.support.calls import counts, upload

HERE = Path(__file__).parent
THEN = json.loads((HERE / "2-shop.json").read_text())
SHOP = "/classifiers/shop"


@pytest.fixture
def client(folder_url):
    shutil.unpack_archive(HERE / "2-shop.zip", folder_url)
    return create_app(Config(store=folder_url)).test_client()


@pytest.fixture(params=["store", "export"])
def classifier(client, request):
    if request.param == "store":
        return SHOP
    return upload(client, "/classifiers", (HERE / "2-shop.sortwell").read_bytes(), "copy.sortwell").location


def as_shaped(now, then):
    """A reply without the fields that later versions have added."""
    if isinstance(then, dict):
        return {name: as_shaped(now[name], value) for name, value in then.items()}
    if isinstance(then, list):
        return [as_shaped(*pair) for pair in zip(now, then, strict=True)]
    return now


def test_everything_that_people_gave_is_there(client, classifier):
    now = {name: client.get(f"{classifier}/{name}").json for name in THEN["lists"]}
    assert as_shaped(now, THEN["lists"]) == THEN["lists"]


def test_the_pinned_model_and_the_rules_answer_as_they_did(client, classifier, encoders):
    results = client.post(f"{classifier}/classify?top=0", json=THEN["asked"]).json
    for now, then in zip(results, THEN["answers"], strict=True):
        assert [now.get(name) for name in ("verdict", "categories", "source")] == [
            then.get(name) for name in ("verdict", "categories", "source")
        ]
        likelihoods = [{each["id"]: each["likelihood"] for each in it["ranking"]} for it in (now, then)]
        # Another processor rounds a little differently inside the encoder.
        assert likelihoods[0] == pytest.approx(likelihoods[1], abs=0.03)


def test_the_key_the_former_name_and_undo_still_work(client):
    before = counts(client, SHOP)
    colleague = {"Authorization": f"Bearer {THEN['key']}"}
    added = client.post(f"{SHOP}/documents", json={"text": "late", "category": "shipping"}, headers=colleague)
    assert added.json["category"]["id"] == "parcels"
    [rename] = [each for each in client.get(f"{SHOP}/changes").json if each["kind"] == "rename"]
    client.delete(rename["href"])
    assert counts(client, SHOP)["shipping"] == before["parcels"] + 1
