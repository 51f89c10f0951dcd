"""A trained classifier, and each of the ways to have it sort a file."""

import html
import re
import time
from typing import NamedTuple

import pytest
from click.testing import CliRunner

from app.cli import main
from app.config import Config
from app.web.application import create_app
from app.web.views import imports
from tests.support.calls import upload
from tests.support.serving import EXAMPLE

C = "/classifiers/desk"
PAGE = {"Accept": "text/html"}
OWN_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".xlsm", ".zip")


class Returned(NamedTuple):
    data: bytes
    name: str
    said: str  # whatever the person is told beside the file


@pytest.fixture
def client(folder_url):
    client = create_app(Config(store=folder_url)).test_client()
    client.post("/classifiers", json={"id": "desk", "algorithm": "linear"})
    assert upload(client, f"{C}/documents", EXAMPLE.read_bytes()).json["added"] == 100
    return client


def _returned(reply, said=""):
    assert reply.status_code == 200, reply.text
    name = reply.headers["Content-Disposition"].partition("filename=")[2].strip('"')
    return Returned(reply.data, name, said or reply.headers.get("Sortwell-Notice", ""))


@pytest.fixture
def by_api(client):
    def sort(name, data, format="same", **fields):
        return _returned(upload(client, f"{C}/classify", data, name, format=format, **fields))

    return sort


@pytest.fixture
def by_job(by_api, monkeypatch):
    monkeypatch.setattr(imports, "_SMALL_BYTES", 0)
    return by_api


@pytest.fixture
def by_page(client):
    def sort(name, data):
        staged = upload(client, f"{C}/uploads", data, name, headers=PAGE, purpose="sort").location
        preview = client.get(staged, headers=PAGE).text
        form = {
            "upload": re.search(r'name="upload" value="(\w+)"', preview)[1],
            "format": re.search(r'name="format" value="(\w+)" checked', preview)[1],
            "guess": "true",
        }
        job = client.post(
            f"{C}/classify", data=form, headers=PAGE, content_type="multipart/form-data"
        ).location
        while client.get(job).json["state"] == "running":
            time.sleep(0.05)
        return _returned(client.get(f"{job}/result"), html.unescape(client.get(job, headers=PAGE).text))

    return sort


@pytest.fixture
def by_command(client, folder_url, tmp_path):
    def sort(name, data):
        given = tmp_path / name
        given.write_bytes(data)
        out = tmp_path / f"{given.stem}-sorted{given.suffix if given.suffix in OWN_SUFFIXES else '.xlsx'}"
        arguments = ["classify", "desk", str(given), "-o", str(out)]
        result = CliRunner().invoke(main, arguments, env={"SORTWELL_STORE": folder_url})
        assert result.exit_code == 0, result.output
        return Returned(out.read_bytes(), out.name, result.output)

    return sort


@pytest.fixture(params=["api", "job", "page", "command"])
def sort(request):
    return request.getfixturevalue(f"by_{request.param}")
