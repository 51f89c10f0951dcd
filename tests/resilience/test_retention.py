"""What is deleted is gone from the store once the retention period is over, old versions included."""

import io
import time
from pathlib import Path

import pytest

from app.records.limits import DAY, GRACE_SECONDS, RETENTION_SECONDS
from app.repository import cleanup
from app.repository.fingerprints import as_array, text_keys
from app.service.classifiers import open_classifier
from app.stores.keys import signed
from app.web.views import imports
from tests.aws.scripts import C, as_csv, rows
from tests.resilience.support import client_of, installation_on

SECRET = "xylophonist qwertzuiop parcel"


@pytest.fixture(params=["folder", "s3"])
def place(request, folder_url):
    """A store's address, and a function that gives every (name, content) that the medium holds."""
    if request.param == "folder":
        return folder_url, lambda: [
            (str(p), p.read_bytes()) for p in Path(folder_url).rglob("*") if p.is_file()
        ]
    bucket, s3 = request.getfixturevalue("s3_bucket"), request.getfixturevalue("s3_client")
    s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})

    def everything():
        listed = s3.list_object_versions(Bucket=bucket)
        assert not listed["IsTruncated"]
        return [(marker["Key"], b"") for marker in listed.get("DeleteMarkers", ())] + [
            (
                each["Key"],
                s3.get_object(Bucket=bucket, Key=each["Key"], VersionId=each["VersionId"])["Body"].read(),
            )
            for each in listed["Versions"]
        ]

    return f"s3://{bucket}", everything


@pytest.fixture
def used(place, monkeypatch):
    """The secret has been uploaded, learnt, replaced, sorted and sent as a large reply."""
    monkeypatch.setattr(imports, "_SMALL_BYTES", 0)
    installation = installation_on(place[0])
    client, sheet = client_of(installation), as_csv([(SECRET, "shipping"), *rows(90)])
    client.post("/classifiers", json={"id": "c", "algorithm": "semantic"})
    assert client.post(f"{C}/documents", data={"file": (io.BytesIO(sheet), "rows.csv")}).status_code == 201
    assert client.post(f"{C}/classify", data={"file": (io.BytesIO(sheet), "rows.csv")}).status_code == 200
    [document] = client.get(f"{C}/documents?q=xylophonist").json
    client.post(f"{C}/documents", json=[{"id": document["id"], "text": SECRET, "category": "billing"}])
    client.post(f"{C}/train")
    installation.catalog.store.put(cleanup.REPLIES + signed("0"), SECRET.encode())
    return installation, client, document["href"]


def sweep_daily(installation):
    for day in range(1, RETENTION_SECONDS // DAY + 1):
        installation.sweep(time.time() + day * DAY)


def test_a_deleted_classifier_leaves_no_object(place, used):
    installation, client, _ = used
    incarnation = open_classifier(installation.catalog, "c").head.incarnation
    client.post("/classifiers", json={"id": "other", "algorithm": "linear", "example": True})
    client.delete(C)
    sweep_daily(installation)
    left = place[1]()
    assert [name for name, data in left if "heads/c" in name or incarnation in name + str(data)] == []
    assert len(client_of(installation_on(place[0])).get("/classifiers/other/documents?limit=500").json) == 100


def test_deleted_text_is_in_no_object(place, used):
    def holders():
        traces = (b"xylophon", as_array(text_keys([SECRET])).tobytes())  # its vector is kept under its key
        return [name for name, data in place[1]() if any(trace in data for trace in traces)]

    installation, client, document = used
    first_models = [model.key for model in open_classifier(installation.catalog, "c").head.models]
    client.delete(document)
    for kind in ("segments", "changes", "vectors", "uploads", "batches", "replies"):
        assert any(f"{kind}/" in name for name in holders()), kind
    sweep_daily(installation)
    assert holders() == []
    assert [name for name, _ in place[1]() if any(key in name for key in first_models)] == []
    assert client_of(installation_on(place[0])).get(f"{C}/report").json["documents"] == 90


def test_a_reader_with_an_old_head_keeps_its_objects_for_the_grace_period(folder_url):
    installation = installation_on(folder_url)
    client, later = client_of(installation), time.time() + 30 * DAY
    client.post("/classifiers", json={"id": "c", "algorithm": "linear", "example": True})
    [segment] = open_classifier(installation.catalog, "c").head.segments
    client.delete(f"{C}/documents")
    for moment, kept in [(0, True), (GRACE_SECONDS - 1, True), (GRACE_SECONDS, False)]:
        installation.sweep(later + moment)
        assert (segment.key in [entry.key for entry in installation.catalog.store.list("data/")]) == kept


def test_a_damaged_classifier_is_spared_and_does_not_stop_the_clean_up(folder_url):
    installation = installation_on(folder_url)
    client, store = client_of(installation), installation.catalog.store
    for id in ("damaged", "deleted"):
        client.post("/classifiers", json={"id": id, "algorithm": "linear", "example": True})
    client.delete("/classifiers/deleted")
    client.delete(client.get("/classifiers/damaged/documents").json[0]["href"])  # which calls for compaction
    segment = open_classifier(installation.catalog, "damaged").head.segments[0]
    store.put(segment.key, store.get(segment.key, 0, segment.preamble).ljust(segment.size, b"x"))
    kept = {entry.key for entry in store.list("data/damaged/") if "/segments/" in entry.key}
    sweep_daily(installation_on(folder_url))
    assert {entry.key for entry in store.list("data/")} == kept
