"""On a store that is full or read-only, classifying works. On a full one, deleting frees space."""

import errno
import os
import subprocess
from pathlib import Path

import pytest

from app.config import Config
from app.errors import Full, Unavailable
from app.service.installation import Installation
from app.service.serving import run_on_threads
from app.stores import folder
from tests.aws.scripts import C, as_csv, rows
from tests.resilience.support import WatchedStore, client_of, installation_on
from tests.support.calls import upload

TEXT = {"text": "zebra"}
PASSWORD = "a long password"


def fill(url):
    client = client_of(installation_on(url))
    client.post("/classifiers", json={"id": "c", "algorithm": "linear"})
    upload(client, f"{C}/documents", as_csv(rows(60)))
    return client


def refusing(url, error, *, threads=False, **config):
    def interfere(number, name, call):
        if name in ("put", "swap"):
            raise error("The store takes no writes.")
        return call()

    installation = Installation(Config(store=url, **config))
    installation.catalog.store = WatchedStore(installation.catalog.store, interfere)
    if threads:
        run_on_threads(installation)
    return installation


def used(url):
    return sum(path.stat().st_size for path in Path(url).rglob("*") if path.is_file())


@pytest.mark.parametrize("threads", [False, True])
@pytest.mark.parametrize("error", [Full, Unavailable])
@pytest.mark.parametrize("model", ["none", "behind", "damaged"])
def test_classifying_has_every_change(folder_url, model, error, threads):
    client = fill(folder_url)
    if model == "behind":
        client.post(f"{C}/train")
    client.post(f"{C}/documents", json=[{"text": f"zebra {n}", "category": "animals"} for n in range(9)])
    if model == "damaged":
        client.post(f"{C}/train")
        [path] = Path(folder_url).rglob("*-model.bin")
        path.write_bytes(b"")
    client = client_of(refusing(folder_url, error, threads=threads))
    for _ in range(2):
        answer = client.post(f"{C}/classify?explain=1", json=TEXT).json
        assert (answer["categories"], answer["pending"], len(answer["similar"])) == (["animals"], 0, 3)
    assert upload(client, f"{C}/classify", "text\nzebra\n").json[0]["categories"] == ["animals"]
    for page in ("", "/report", "/documents", "/review/suspects"):
        assert client.get(C + page, headers={"Accept": "text/html"}).status_code == 200
    assert client.get(C).json["state"] == ("ready" if model == "damaged" else "failed")
    assert client.post(f"{C}/documents", json={"text": "x", "category": "animals"}).status_code == 503


@pytest.mark.parametrize("threads", [False, True])
@pytest.mark.parametrize("error", [Full, Unavailable])
@pytest.mark.parametrize("counted", [False, True], ids=["never counted", "counted before"])
def test_the_results_are_counted_without_storing(folder_url, counted, error, threads):
    writable = fill(folder_url)
    if counted:
        writable.get(f"{C}/results")
    writable.post(f"{C}/documents", json=[f"zebra {n}" for n in range(7)])
    client = client_of(refusing(folder_url, error, threads=threads))
    figures = client.get(f"{C}/results").json
    assert figures["documents"] == 7
    assert len(client.get(f"{C}/results/texts").json) == 7
    assert client.get(f"{C}/results", headers={"Accept": "text/html"}).status_code == 200
    assert figures == writable.get(f"{C}/results").json


def test_signing_in_and_keys_work_and_guessing_is_still_slowed(folder_url):
    key = fill(folder_url).post(f"{C}/keys", json={"scope": "classify", "name": "script"}).json["key"]
    client = client_of(refusing(folder_url, Unavailable, password=PASSWORD))

    def classify(secret):
        return client.post(
            f"{C}/classify", json=TEXT, headers={"Authorization": f"Bearer {secret}"}
        ).status_code

    assert [classify(key), classify(PASSWORD)] == [200, 200]
    client.post("/login", data={"password": PASSWORD})
    assert client.get(C).status_code == 200
    assert [classify("wrong") for _ in range(6)] == [401] * 5 + [429]


def test_a_classifier_is_deleted_without_any_room(folder_url):
    fill(folder_url)
    client = client_of(refusing(folder_url, Full))
    assert client.delete(C).status_code == 200
    assert client.get("/classifiers").json == []
    assert list(Path(folder_url).rglob("*.bin")) == []


@pytest.fixture(params=["counted", "mounted"])
def disk(request, tmp_path, monkeypatch):
    """A folder on a small disk, and a function that leaves no room on it."""
    if request.param == "counted":
        room = [10**9]

        def sync(descriptor):
            if used(tmp_path) > room[0]:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        monkeypatch.setattr(folder, "_sync", sync)
        monkeypatch.setattr(folder, "_sync_folder", lambda path: None)
        yield str(tmp_path / "store"), lambda: room.insert(0, used(tmp_path))
        return
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", tmp_path], check=False).returncode:
        pytest.skip("mounting a small disk as root")

    def fill_up():
        with pytest.raises(OSError, match="No space"), (tmp_path / "ballast").open("ab") as ballast:
            ballast.write(bytes(9_000_000))

    yield str(tmp_path / "store"), fill_up
    subprocess.run(["umount", tmp_path], check=True)


def test_deleting_and_the_clean_up_free_space(disk):
    def add():
        return client.post(f"{C}/documents", json={"text": "one more", "category": "billing"})

    url, fill_up = disk
    client = fill(url)
    long = client.post(f"{C}/documents", json={"text": "word " * 100_000}).json
    fill_up()
    assert (add().status_code, "is full" in add().json["detail"]) == (503, True)
    assert client.post(f"{C}/classify", json=TEXT).status_code == 200
    assert client.get(f"{C}/results").json["documents"] == 1
    assert client.delete(long["href"]).status_code == 200
    fill_up()
    installation_on(url).sweep()
    assert add().status_code == 201
