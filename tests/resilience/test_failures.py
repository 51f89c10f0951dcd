"""A failure at any store call leaves the old state or the new, and the next request works."""

import errno
import io
import shutil
import signal
import tempfile
import time
from collections import Counter

import pytest

from app.records.limits import DAY
from app.repository import models
from app.service.classifiers import open_classifier
from app.stores import folder, open_store
from app.web.views import imports
from tests.aws.scripts import C, as_csv, rows
from tests.resilience import operations
from tests.resilience.support import failing, installation_on, let_leases_run_out, next_client, processes
from tests.support.missing import sized

KINDS = ["error", "outage", "lost reply", "resent", "full disk", "killed before", "killed after"]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    url = str(tmp_path_factory.mktemp("prepared"))
    operations.prepare(installation_on(url))
    return url


def state_of(client):
    """The documents, once it is clear that the counts and a model agree with them."""
    listed = client.get(f"{C}/documents?limit=500")
    if listed.status_code == 404:
        assert client.post("/classifiers", json={"id": "c"}).json["documents"] == 0
        return None
    documents = [(each["text"], each["category"] and each["category"]["id"]) for each in listed.json]
    counts = Counter(name for _, name in documents if name)
    assert {each["id"]: each["documents"] for each in client.get(f"{C}/categories").json} == counts
    answer = client.post(f"{C}/classify", json={"text": "courier parcel"}).json
    assert (answer["categories"], answer["pending"]) == (["shipping"], 0)
    assert client.get(f"{C}/report").json["documents"] == counts.total()
    return sorted(documents, key=str)


def undisturbed_run(operation, fresh_copy):
    """The state before, the calls to the store, and the state after."""
    old = state_of(next_client(installation_on(fresh_copy())))
    undisturbed = installation_on(fresh_copy())
    assert operation(undisturbed)
    calls = list(undisturbed.catalog.store.calls)
    return old, calls, state_of(next_client(undisturbed))


def check_each_call(operation, kind, fresh_copy, undisturbed):
    old, calls, new = undisturbed
    # A read that succeeds changes nothing, so only its own failure is a case apart.
    spared = () if kind in ("error", "outage") else ("get", "list", "stream")
    cases = [at for at, (name, _) in enumerate(calls) if not name.startswith(spared)]
    # In the quick form the kinds take turns, and each meets at least one call.
    step = min(sized(10, 1), len(cases))
    for at in cases[KINDS.index(kind) % step :: step]:
        url = fresh_copy()
        if kind.startswith("killed"):
            process = processes().Process(target=operations.attempt, args=(operation, url, kind, at))
            process.start()
            process.join()
            assert process.exitcode == -signal.SIGKILL
            acknowledged, installation = False, installation_on(url)
        else:
            installation = installation_on(url, failing(kind, at))
            acknowledged = operation(installation)
            installation.catalog.store = open_store(url)  # the same process goes on, with what it has cached
        assert acknowledged or kind != "resent", calls[at]
        let_leases_run_out(installation.catalog.store)
        client = next_client(installation)
        if operation is operations.clean_up:
            installation.sweep(time.time() + 3 * DAY)
        assert state_of(client) in ([new] if acknowledged else [old, new]), calls[at]
        for id in [
            entry.key.split("/jobs/")[1]
            for entry in installation.catalog.store.list("tmp/")
            if "/jobs/" in entry.key
        ]:
            if new is not None and id != "train":
                assert client.get(f"{C}/jobs/{id}").json["state"] == "done", calls[at]
                assert state_of(client) == new, calls[at]


@pytest.fixture(scope="module", params=operations.OPERATIONS)
def on_a_folder(request, prepared, tmp_path_factory):
    copies = tmp_path_factory.mktemp("copies")

    def fresh_copy():
        return str(shutil.copytree(prepared, tempfile.mkdtemp(dir=copies), dirs_exist_ok=True))

    return request.param, fresh_copy, undisturbed_run(request.param, fresh_copy)


@pytest.mark.parametrize("kind", KINDS)
def test_on_a_folder(on_a_folder, kind):
    operation, fresh_copy, undisturbed = on_a_folder
    check_each_call(operation, kind, fresh_copy, undisturbed)


@pytest.mark.parametrize(
    "operation", [operations.import_as_job, operations.train, operations.delete_classifier]
)
def test_lost_replies_on_s3(operation, prepared, s3_url):
    source, copies = open_store(prepared), iter(range(1000))

    def fresh_copy():
        url = f"{s3_url}/{next(copies)}"
        target = open_store(url)
        for entry in [entry for area in ("heads/", "data/", "tmp/") for entry in source.list(area)]:
            target.put(entry.key, source.get(entry.key))
        return url

    check_each_call(operation, "lost reply", fresh_copy, undisturbed_run(operation, fresh_copy))


@pytest.mark.parametrize("full", [(folder, "_sync"), (tempfile, "TemporaryFile")], ids=["store", "temporary"])
@pytest.mark.parametrize("count", [1, 2])
def test_a_full_disk_is_named(folder_url, monkeypatch, full, count):
    def no_space(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    def upload():
        sheets = [(io.BytesIO(as_csv(rows(10, seed=n + 1))), f"{n}.csv") for n in range(count)]
        return client.post(f"{C}/documents", data={"file": sheets})

    operations.prepare(installation_on(folder_url))
    client = next_client(installation_on(folder_url))
    monkeypatch.setattr(imports, "_SMALL_BYTES", 0)
    before = state_of(client)
    with monkeypatch.context() as patch:
        patch.setattr(*full, no_space)
        reply = upload()
    assert (reply.status_code, "is full" in reply.json["detail"]) == (503, True)
    assert state_of(client) == before
    assert upload().json["added"] == 10 * count


DAMAGE = {
    "missing": None,
    "empty": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "one bit": lambda data: data[:-40] + bytes([data[-40] ^ 0x80]) + data[-39:],
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("part", models.PARTS)
def test_a_damaged_model_is_rebuilt(folder_url, part, damage):
    def observed(client):
        report = client.get(f"{C}/report").json
        answer = client.post(f"{C}/classify?explain=1", json={"text": "courier parcel"}).json
        return report["accuracy"], answer["ranking"], answer["similar"]

    installation = installation_on(folder_url)
    operations.prepare(installation)
    before = observed(next_client(installation))
    store, lost = installation.catalog.store, open_classifier(installation.catalog, "c").head.latest
    key = f"{lost.key}-{part}"
    if DAMAGE[damage]:
        store.put(key, DAMAGE[damage](store.get(key)))
    else:
        store.delete([key])
    fresh = installation_on(folder_url)
    assert observed(next_client(fresh)) == before
    assert open_classifier(fresh.catalog, "c").head.latest.number > lost.number
