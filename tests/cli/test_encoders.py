"""`sortwell encoders`, and commands that meet a download."""

import json
import shutil
import time

import pytest
from click.testing import CliRunner
from huggingface_hub import constants

from app.cli import main
from app.engine.encoders import ENCODERS
from app.service import encoders
from app.service.encoders.files import notice_key
from tests.support.serving import EXAMPLE, ROOT


@pytest.fixture
def sortwell(hub, folder_url):
    def sortwell(*arguments, **variables):
        encoders._loaded.clear()
        environment = {"SORTWELL_STORE": folder_url} | variables
        return CliRunner().invoke(main, list(map(str, arguments)), env=environment, catch_exceptions=False)

    return sortwell


def places(sortwell, **variables):
    return {
        each["name"]: each["kept_in"]
        for each in json.loads(sortwell("encoders", "--json", **variables).stdout)
    }


def test_some_or_all_are_fetched_and_listed(sortwell):
    assert sortwell("encoders", "fetch", "E5").stdout == "e5 is ready.\n"
    rows = [line.split(None, 4) for line in sortwell("encoders").stdout.splitlines()]
    assert rows[1:3] == [
        ["minilm", "English", "4", "MB", "not fetched"],
        ["e5", "English", "4", "MB", "in the cache"],
    ]
    sortwell("encoders", "fetch")
    assert set(places(sortwell).values()) == {"cache"}


@pytest.mark.parametrize("place", ["folder", "store"])
def test_a_copy_serves_a_machine_without_the_hub(sortwell, hub, tmp_path, installation, place):
    variables = {"SORTWELL_ENCODER": str(tmp_path / "mine")} if place == "folder" else {}
    sortwell("encoders", "fetch", *(["--to", tmp_path / "mine"] if variables else ["--to-store"]))
    shutil.rmtree(hub.home)
    hub.fault = "down"
    for days in (30, 60):
        installation.sweep(time.time() + days * 86_400)
    assert set(places(sortwell, **variables).values()) == {place}
    trained = sortwell("train", "c", EXAMPLE, "--algorithm", "semantic", "--json", **variables)
    assert json.loads(trained.stdout)["report"]["algorithm"] == "semantic"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("minilm", ["Xenova", "Apache License", "END OF TERMS AND CONDITIONS"]),
        ("e5", ["Copyright (c) Microsoft Corporation", "Permission is hereby granted"]),
        ("multilingual", ["Sentence Transformers", "Apache License", "END OF TERMS AND CONDITIONS"]),
    ],
)
def test_every_copy_has_its_licence_beside_it(sortwell, tmp_path, installation, name, words):
    sortwell("encoders", "fetch", name, "--to", tmp_path / "mine", "--to-store")
    [path] = (tmp_path / "mine").glob("*.notice.txt")
    assert [each for each in [*words, "has changed"] if each not in path.read_text()] == []
    assert installation.catalog.store.get(notice_key(name)) == path.read_bytes()
    manual = (ROOT / "docs" / "encoders.md").read_text().splitlines()
    assert any(line.startswith(f"| `{name}`") and ENCODERS[name].licence in line for line in manual)


def test_a_wrong_name_or_folder_or_a_failed_download_is_explained(sortwell, hub, tmp_path):
    assert "Choose from minilm, e5, multilingual" in sortwell("encoders", "fetch", "e5", "bert").stderr
    (tmp_path / "file").touch()
    assert "cannot be written" in sortwell("encoders", "fetch", "--to", tmp_path / "file").stderr
    assert hub.requests == []
    hub.fault = "down"
    failed = sortwell("encoders", "fetch")
    assert (failed.exit_code, "status 503" in failed.stderr) == (1, True)


@pytest.mark.parametrize("again", [("train", "c", EXAMPLE), ("classify", "c", "--text", "refund")])
def test_a_stalled_download_shows_and_ends_and_a_later_command_tries_again(sortwell, hub, monkeypatch, again):
    hub.fault = "stalls"
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 1)
    trained = sortwell("train", "c", EXAMPLE)
    assert trained.exit_code == 0
    assert "Downloading the sentence encoder" in trained.stderr
    assert "of 4 MB" in trained.stderr
    assert "could not be downloaded" in trained.stdout
    hub.mend()
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 60)
    assert sortwell(*again).exit_code == 0
    hub.fault = "down"
    assert "could not be downloaded" not in sortwell("evaluate", "c").stdout
