"""A store and an export in format 3 must open, whole, for ever. Once released, never write them anew.

The classifier has a kept file, groups, tones, a spot check with two coders, a search, a rule, a renamed
category and a pinned model that reads passages. Its texts are made up. 3-cafe.json holds what was said then.
"""

import json
import shutil
from pathlib import Path

import pytest

from app.config import Config
from app.web.application import create_app
from tests.formats.test_format_2 import as_shaped
from tests.support.calls import counts, upload

HERE = Path(__file__).parent
THEN = json.loads((HERE / "3-cafe.json").read_text())
CAFE = "/classifiers/cafe"
pytestmark = pytest.mark.usefixtures("encoders")


@pytest.fixture
def client(folder_url):
    shutil.unpack_archive(HERE / "3-cafe.zip", folder_url)
    return create_app(Config(store=folder_url)).test_client()


@pytest.fixture(params=["store", "export"])
def classifier(client, request):
    if request.param == "store":
        return CAFE
    return upload(client, "/classifiers", (HERE / "3-cafe.sortwell").read_bytes(), "copy.sortwell").location


def test_everything_that_people_gave_is_there_with_its_figures(client, classifier):
    now = {name: client.get(f"{classifier}/{name}").json for name in THEN["lists"]}
    assert as_shaped(now, THEN["lists"]) == THEN["lists"]
    back = client.get(f"{classifier}/files/{THEN['file']}/download").data.decode("utf-8-sig").splitlines()
    assert all(line.startswith(sent) for line, sent in zip(back, THEN["sheet"].splitlines(), strict=True))


def test_the_pinned_model_gives_the_same_topics_passages_and_tones(client, classifier):
    results = client.post(f"{classifier}/classify?top=0", json=THEN["asked"]).json
    for now, then in zip(results, THEN["answers"], strict=True):
        for name in ("verdict", "categories", "source", "mentions", "tones"):
            assert now.get(name) == then.get(name)


def test_the_search_the_key_and_undo_still_work(client):
    progress = client.get(f"{CAFE}/review/progress?find=Service").json
    assert as_shaped(progress, THEN["progress"]) == THEN["progress"]
    before = counts(client, CAFE)
    assert client.get(f"{CAFE}/checks", headers={"Authorization": f"Bearer {THEN['key']}"}).status_code == 200
    [rename] = [each for each in client.get(f"{CAFE}/changes").json if each["kind"] == "rename"]
    client.delete(rename["href"])
    assert counts(client, CAFE)["Staff"] == before["Service"]
