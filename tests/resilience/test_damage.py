"""Damage to a stored object is noticed and named, costs only what that object held, and can be repaired."""

import json
import os
import shutil
import tempfile
import time
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from app.cli import main
from app.records.limits import DAY
from app.repository import pages, segment_objects, segments
from app.repository.integrity import verify_store
from app.service.classifiers import open_classifier
from app.stores import folder, open_store
from tests.aws.scripts import C, as_csv, rows
from tests.resilience.support import installation_on, next_client
from tests.support.calls import upload
from tests.support.missing import sized

TEXT = {"text": "courier parcel"}
OTHER = "/classifiers/other"


@pytest.fixture(autouse=True)
def _small_parts(monkeypatch):
    """So that a few hundred documents fill many blocks, and are read by range."""
    monkeypatch.setattr(segments, "_BLOCK_BYTES", 4000)
    monkeypatch.setattr(segment_objects, "_READ_WHOLE_BYTES", 10_000)
    monkeypatch.setattr(folder, "_sync", lambda descriptor: None)


def fill(url):
    """Two classifiers. The first has a key, a renamed category, an upload, and small changes last of all."""
    client = client_on(url)
    for id in ("other", "c"):
        client.post("/classifiers", json={"id": id, "algorithm": "linear", "target_precision": 0.9})
    upload(client, f"{OTHER}/documents", as_csv(rows(20)))
    upload(client, f"{C}/documents", as_csv(rows(300)))
    upload(client, f"{C}/uploads", as_csv(rows(5)))
    key = client.post(f"{C}/keys", json={"scope": "classify", "name": "script"}).json["key"]
    client.put(f"{C}/categories/billing", json={"id": "money"})
    deleted, edited = client.get(f"{C}/documents?limit=2").json
    client.delete(deleted["href"])
    client.put(edited["href"], json={"text": "edited", "category": "money"})
    client.post(f"{C}/train")
    return key


@pytest.fixture
def key(folder_url):
    return fill(folder_url)


def client_on(url):
    """As a process that has just started."""
    return next_client(installation_on(url))


def exported(client):
    reply = client.get(f"{C}/export?format=jsonl")
    assert reply.status_code == 200, reply.text
    return reply.text.splitlines()


def state_of(client):
    described = [client.get(f"{C}/{part}").json for part in ("settings", "categories", "keys")]
    return described, exported(client)


def check(url, *, repair=False):
    return [each.object for each in verify_store(installation_on(url).catalog, repair=repair)]


def segments_of(url):
    return open_classifier(installation_on(url).catalog, "c").head.segments


def flip(store, key, at, mask=1):
    data = bytearray(store.get(key))
    data[at % len(data)] ^= mask
    store.put(key, bytes(data))


def sweep_for_weeks(url):
    for day in (0.1, 0.2, 10, 11, 30):
        installation_on(url).sweep(time.time() + day * DAY)


def test_no_flipped_byte_gives_wrong_data_and_each_is_found_and_repaired(folder_url, key, tmp_path):
    client = client_on(folder_url)
    client.post("/classifiers/c/classify", json=TEXT)
    head = open_classifier(installation_on(folder_url).catalog, "c").head
    in_use = (
        *(ref.key for ref in (*head.segments, *head.journal, *head.models)),
        "heads/c",
        "copies/c",
        "tmp/c/",
    )
    entries = sorted(open_store(folder_url).list(""), key=lambda entry: entry.modified)
    keys = [entry.key for entry in entries if entry.key.startswith(in_use)]
    whole, ranking = state_of(client), client.post(f"{C}/classify", json=TEXT).json["ranking"]
    assert check(folder_url) == []

    def damage(key, at, mask):
        url = str(shutil.copytree(folder_url, tempfile.mkdtemp(dir=tmp_path), dirs_exist_ok=True))
        flip(open_store(url), key, at, mask)
        client = client_on(url)
        assert [each["id"] for each in client.get("/classifiers").json] == ["c", "other"]
        assert key in check(url) or key.removesuffix("-checksum") in check(url)
        if key == "heads/c":
            assert key in client.get(f"{C}/documents").json["detail"]
        else:
            assert state_of(client) == whole
            assert client.post(f"{C}/classify", json=TEXT).json["ranking"] == ranking
        check(url, repair=True)
        assert (check(url), state_of(client_on(url))) == ([], whole)

    @settings(max_examples=sized(2, 6))
    @given(at=st.integers(0, 2**20), mask=st.integers(1, 255))
    def damage_each(at, mask):
        for each in keys:
            damage(each, at, mask)

    damage_each()


@given(st.binary(min_size=1, max_size=50), st.integers(1, 300), st.data())
def test_any_one_damaged_page_is_mended(piece, repeats, data):
    content, stored = piece * repeats, bytearray(pages.paged("key", piece * repeats))
    stored[data.draw(st.integers(0, len(stored) - 1))] ^= data.draw(st.integers(1, 255))
    mended, holes = pages.mend("key", bytes(stored), len(stored) // pages.PAGE_BYTES - 1)
    assert (mended[: len(content)], holes) == (content, [])


def test_a_mended_segment_is_named_and_the_clean_up_writes_it_again(folder_url, key):
    whole, ref = exported(client_on(folder_url)), segments_of(folder_url)[0]
    flip(open_store(folder_url), ref.key, pages.PAGE_BYTES + 5)
    assert exported(client_on(folder_url)) == whole
    assert client_on(folder_url).get("/classifiers").json[0]["damaged"] == [ref.key]
    installation_on(folder_url).sweep()
    assert (check(folder_url), exported(client_on(folder_url))) == ([], whole)


def test_what_is_left_of_a_segment_is_served_and_a_backup_restores_the_rest(folder_url, key):
    store, ref, whole = open_store(folder_url), segments_of(folder_url)[0], exported(client_on(folder_url))
    backup = store.get(ref.key)
    store.put(ref.key, backup[: -3 * pages.PAGE_BYTES])
    client = client_on(folder_url)
    reply = client.get(f"{C}/export?format=jsonl")
    assert ref.key in reply.headers["Sortwell-Damage"]
    assert "incomplete" in reply.headers["Content-Disposition"]
    left = reply.text.splitlines()
    assert len(whole) / 2 < len(left) < len(whole)
    assert set(left) < set(whole)
    assert ref.key in client.get("/classifiers").json[0]["error"]
    assert ref.key in client.get(C, headers={"Accept": "text/html"}).text

    assert client.post(f"{C}/documents", json={"text": "new", "category": "money"}).status_code == 201
    assert client.post(f"{C}/classify", json=TEXT).json["pending"] == 1
    sweep_for_weeks(folder_url)
    store.put(ref.key, backup)
    assert check(folder_url, repair=True) == []
    assert exported(client_on(folder_url))[:-1] == whole


def test_a_repair_gives_up_lost_documents_and_their_file_brings_them_back(folder_url, key):
    store, ref, whole = open_store(folder_url), segments_of(folder_url)[0], exported(client_on(folder_url))
    store.put(ref.key, store.get(ref.key)[: -3 * pages.PAGE_BYTES])
    assert check(folder_url, repair=True) == [ref.key]
    client = client_on(folder_url)
    summary = client.get(C).json
    assert (summary["documents"], summary["damaged"]) == (len(exported(client)), [])
    assert client.post(f"{C}/train").json["documents"] == summary["documents"]
    upload(client, f"{C}/documents", as_csv(list(rows(300))[2:]))
    assert len(exported(client)) == len(whole)


@pytest.mark.parametrize("in_head", [0, 200])
def test_losing_a_segment_brings_no_older_text_back(folder_url, monkeypatch, in_head):
    monkeypatch.setattr(segment_objects, "_SUPERSEDED_IN_HEAD", in_head)
    fill(folder_url)
    whole = exported(client_on(folder_url))
    open_store(folder_url).delete([segments_of(folder_url)[-1].key])
    assert exported(client_on(folder_url)) == [line for line in whole if '"edited"' not in line]


@pytest.mark.parametrize("object", ["heads/c", "segment", "job"])
def test_a_damaged_classifier_affects_no_other_and_can_be_deleted(folder_url, key, object):
    store = open_store(folder_url)
    [job] = [entry.key for entry in store.list("tmp/c/") if "/jobs/" in entry.key]
    store.put({"segment": segments_of(folder_url)[0].key, "job": job}.get(object, object), b"rubbish")
    client = client_on(folder_url)
    client.get(f"{C}/documents")
    assert [bool(each["damaged"]) for each in client.get("/classifiers").json] == [object != "job", False]
    for kind in ("text/html", "application/xml"):
        assert client.get("/classifiers", headers={"Accept": kind}).status_code == 200
    assert client.post(f"{OTHER}/classify", json=TEXT).status_code == 200
    assert client.delete(C).status_code == 200
    assert [each["id"] for each in client.get("/classifiers").json] == ["other"]
    assert list(store.list("data/c/")) == []
    assert client.post("/classifiers", json={"id": "c"}).status_code == 201


def test_a_lost_head_keeps_its_data_and_is_rebuilt_whole(store_url, monkeypatch):
    key = fill(store_url)
    whole = state_of(client_on(store_url))
    open_store(store_url).delete(["heads/c"])
    sweep_for_weeks(store_url)
    client = client_on(store_url)
    assert client.get("/classifiers").json[0]["state"] == "damaged"
    assert client.post("/classifiers", json={"id": "c"}).status_code == 409

    monkeypatch.setenv("SORTWELL_STORE", store_url)
    found = CliRunner().invoke(main, ["check"])
    assert (found.exit_code, "heads/c" in found.output) == (1, True)
    repaired = CliRunner().invoke(main, ["check", "--repair", "--json"])
    assert (repaired.exit_code, json.loads(repaired.output)[0]["repaired"]) == (0, True)
    client = client_on(store_url)
    assert state_of(client) == whole
    assert client.post(f"{C}/classify", json=TEXT, headers={"Authorization": f"Bearer {key}"}).json["ranking"]


def test_a_rebuilt_head_keeps_the_pin_and_not_a_revoked_key(folder_url, key):
    client = client_on(folder_url)
    number = client.get(C).json["model"]["number"]
    client.put(f"{C}/pin", json={"model": number})
    client.delete(client.get(f"{C}/keys").json[0]["href"])
    open_store(folder_url).delete(["heads/c"])
    check(folder_url, repair=True)
    client = client_on(folder_url)
    assert (client.post(f"{C}/classify", json=TEXT).json["model"], client.get(f"{C}/keys").json) == (
        number,
        [],
    )


def test_without_its_copy_a_head_is_rebuilt_from_the_segments(folder_url, key):
    whole = exported(client_on(folder_url))
    open_store(folder_url).delete(["heads/c", "copies/c"])
    sweep_for_weeks(folder_url)
    check(folder_url, repair=True)
    assert [line.replace('"billing"', '"money"') for line in exported(client_on(folder_url))] == whole


def test_a_correction_writes_only_a_segment_and_the_head(folder_url, key):
    installation = installation_on(folder_url)
    next_client(installation).post(f"{C}/documents", json={"text": "one more", "category": "money"})
    assert [name for name, _ in installation.catalog.store.calls if name in ("put", "swap")] == [
        "put",
        "swap",
    ]


@pytest.fixture
def format_1(folder_url):
    """The id of a classifier in the store that the first release made."""
    zipfile.ZipFile(Path(__file__).parents[1] / "formats" / "1.zip").extractall(folder_url)
    return client_on(folder_url).get("/classifiers").json[0]["id"].lower()


def test_a_lost_head_of_format_1_is_rebuilt_from_its_segments(folder_url, format_1):
    def documents():
        return client_on(folder_url).get(f"/classifiers/{format_1}/export?format=jsonl").text.splitlines()

    whole = documents()
    assert check(folder_url) == []
    # Unpacking has lost the times. The segments that were merged away came between the first and the last.
    first, *_, last = open_classifier(installation_on(folder_url).catalog, format_1).head.segments
    for ref, moment in [(first, 0), (last, time.time() + 1)]:
        os.utime(Path(folder_url, "objects", f"{ref.key}.bin"), (moment, moment))
    open_store(folder_url).delete([f"heads/{format_1}"])
    sweep_for_weeks(folder_url)
    assert check(folder_url, repair=True) == [f"heads/{format_1}"]
    assert documents() == whole


@pytest.mark.parametrize("marker", ["kept", "gone"])
def test_what_format_1_deleted_is_erased(folder_url, format_1, marker):
    store, head = open_store(folder_url), f"heads/{format_1}"
    if marker == "kept":
        store.put(head, store.get(head).replace(b'"deleted":false', b'"deleted":true'))
    else:  # as its clean-up left things between two runs
        store.delete([head])
        store.put("cleanup/condemned", json.dumps({each.key: 0 for each in store.list("data/")}).encode())
    assert check(folder_url, repair=True) == []
    sweep_for_weeks(folder_url)
    assert [entry.key for entry in store.list("") if f"/{format_1}" in entry.key] == []


def test_a_preview_that_was_left_is_deleted_after_a_week(folder_url):
    upload(client_on(folder_url), "/classifiers", as_csv(rows(9)), headers={"Accept": "text/html"})
    assert client_on(folder_url).get("/classifiers/rows").status_code == 200
    sweep_for_weeks(folder_url)
    assert [entry.key for entry in open_store(folder_url).list("") if "/rows" in entry.key] == []
