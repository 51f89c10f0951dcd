"""A store that shares its place with other programs' objects leaves them as they are, and works."""

import io
import json
import time
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from app.aws_lambda.function import Function
from app.cli import main
from app.config import Config
from app.records.limits import DAY
from app.repository.sealing import put_file
from app.service.encoders.files import store_key
from app.service.installation import Installation
from app.stores import open_store
from tests.aws.cloud import context
from tests.aws.events import PASSWORD, Caller
from tests.aws.scripts import rows
from tests.resilience.support import client_of, installation_on
from tests.support.serving import EXAMPLE
from tests.support.tour import tour

HEX = "0123456789abcdef"
KEYS = [
    *("data/events/part-00000", "replies/march", "backups/db", "data/scans/cube", "encoders/mine"),
    *("heads/x", "heads/a/b", "copies/x", "copies/y", "data/x/readme", "data/a/b/segments/c", "tmp/x"),
    *("access/sessions", "access/guesses/00", "access/log", "cleanup/swept", "cleanup/condemned"),
    *(f"replies/{HEX}", f"replies/{HEX}-{HEX}", f"data/z/{HEX}-{HEX}/models/{HEX}"),
    *(
        f"{area}/{id}/{name}"
        for area in ("data", "tmp")
        for id in ("tour", "c", "events", "shop", "pets")
        for name in ("notes", "old/segments/a", f"{HEX}/segments/{HEX}", f"{HEX}/uploads/{HEX}-bytes")
    ),
]
CONTENTS = [b"theirs", b"", b'{"format": 9}', b"[1]", b"\xc1\xc1 no seal", b"\x96\xc4\x00x\x01" * 2000]
FILES = ["reserve", "lock", "unfinished/x.draft", f"unfinished/{HEX}01234567.draft", "objects/data/file"]


def content(number):
    return CONTENTS[number % len(CONTENTS)]


class Folder:
    def __init__(self, url):
        self.url, self._root = url, Path(url)

    def share(self):
        for number, name in enumerate([*FILES, *(f"objects/{key}.bin" for key in KEYS)]):
            (self._root / name).parent.mkdir(parents=True, exist_ok=True)
            (self._root / name).write_bytes(content(number))
        for name in ("objects/empty", "objects/data/events/empty", "objects/heads/w.bin"):
            (self._root / name).mkdir()

    def holdings(self):
        return {
            (
                path.relative_to(self._root).as_posix(),
                path.is_file() and (path.read_bytes(), *path.stat()[:2]),
            )
            for path in self._root.rglob("*")
        }


class Bucket:
    def __init__(self, s3, name):
        self.url, self._s3, self._at = f"s3://{name}", s3, {"Bucket": name}

    def share(self):
        """Each has an old version and an unfinished upload. Some that Sortwell will use have been deleted."""
        for number, key in enumerate(KEYS):
            for body in (b"older", content(number)):
                self._s3.put_object(**self._at, Key=key, Body=body)
            self._s3.create_multipart_upload(**self._at, Key=key)
        for key in ("heads/tour", "copies/c", "data/gone/a", f"data/gone/{HEX}/segments/{HEX}"):
            self._s3.put_object(**self._at, Key=key, Body=b"deleted")
            self._s3.delete_object(**self._at, Key=key)

    def holdings(self):
        versions = {
            (each["Key"], each["VersionId"], each.get("ETag"), each["LastModified"])
            for page in self._s3.get_paginator("list_object_versions").paginate(**self._at)
            for each in page.get("Versions", []) + page.get("DeleteMarkers", [])
        }
        uploads = self._s3.list_multipart_uploads(**self._at).get("Uploads", ())
        return versions | {(each["Key"], each["UploadId"]) for each in uploads}


@pytest.fixture(params=["folder", "bucket", "versioned bucket"])
def place(request, folder_url):
    if request.param == "folder":
        return Folder(folder_url)
    name, s3 = request.getfixturevalue("s3_bucket"), request.getfixturevalue("s3_client")
    if request.param == "versioned bucket":
        s3.put_bucket_versioning(Bucket=name, VersioningConfiguration={"Status": "Enabled"})
    return Bucket(s3, name)


def shared(place):
    place.share()
    return place.holdings()


def sortwell(place, *arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), env={"SORTWELL_STORE": place.url})
    assert result.exit_code == 0, result.output
    return result.stdout


def sweep_for_weeks(installation):
    """As a server does each hour."""
    for day in (1, 2, 8, 9, 14):
        installation.sweep(time.time() + day * DAY)


def classifiers_objects(holdings):
    names = (name.removeprefix("objects/") for name, *_ in holdings)
    return [name for name in names if name.startswith(("heads/", "copies/", "data/", "tmp/", "replies/"))]


def test_foreign_objects_outlast_every_command_and_nothing_of_ours_does(place, hub, tmp_path, caplog):
    theirs = shared(place)
    installation = Installation(Config(store=place.url, password=PASSWORD))
    client, owner = client_of(installation), {"Authorization": f"Bearer {PASSWORD}"}
    tour(
        lambda method, url, **body: client.open(url, method=method, headers=owner, **body),
        open_store(place.url),
    )
    sortwell(place, "encoders", "fetch", "e5", "--to-store")
    sortwell(place, "train", "c", EXAMPLE)
    sortwell(place, "classify", "c", EXAMPLE, "--output", tmp_path / "sorted.csv")
    sortwell(place, "cleanup")
    assert sortwell(place, "check", "--repair") == "No damage was found.\n"
    assert [line.partition(":")[0] for line in sortwell(place, "list").splitlines()] == ["c"]
    for id in ("x", "y", "events", "a", "w"):
        assert client.delete(f"/classifiers/{id}", headers=owner).status_code == 404
    assert client.delete("/classifiers/c", headers=owner).status_code == 200
    sweep_for_weeks(installation)

    left = place.holdings()
    assert theirs - left == set()
    assert classifiers_objects(left - theirs) == []
    assert open_store(place.url).get(store_key("e5"))
    assert "passed over" not in caplog.text


def test_foreign_objects_outlast_the_lambda_functions(s3_bucket, s3_client, hub):
    s3_client.put_bucket_versioning(Bucket=s3_bucket, VersioningConfiguration={"Status": "Enabled"})
    place = Bucket(s3_client, s3_bucket)
    theirs = shared(place)
    function = Function({"SORTWELL_STORE": place.url, "SORTWELL_PASSWORD": PASSWORD})
    call = Caller(lambda event: function(event, context()))
    for _ in range(2):  # the second takes the place of the first one's marker, before anything is erased
        call("POST", "/classifiers", json={"id": "c", "algorithm": "linear", "example": True})
        large = call("POST", "/classifiers/c/classify", json=[{"text": "", "id": "x" * 200}] * 20_000)
        assert (large.status_code, call("DELETE", "/classifiers/c").status_code) == (303, 200)
    function({"task": "sweep"}, context())
    sweep_for_weeks(function.installation)
    left = place.holdings()
    assert (theirs - left, classifiers_objects(left - theirs)) == (set(), [])


@pytest.mark.parametrize("id", ["x", "y"])
def test_an_id_whose_key_is_taken_is_refused_and_a_name_gets_the_next(place, id):
    theirs, client = shared(place), client_of(installation_on(place.url))
    refused = client.post("/classifiers", json={"id": id})
    assert (refused.status_code, "not Sortwell's" in refused.json["detail"]) == (409, True)
    trained = CliRunner().invoke(main, ["train", id, str(EXAMPLE)], env={"SORTWELL_STORE": place.url})
    assert "not Sortwell's" in trained.stderr
    assert client.post("/classifiers", json={"name": id}).json["id"] == f"{id}-2"
    assert theirs <= place.holdings()


@pytest.mark.parametrize("made_again", [False, True])
@pytest.mark.parametrize(("file", "id"), [("1.zip", "pets"), ("2-shop.zip", "shop")])
def test_an_earlier_format_opens_and_is_cleaned_beside_them(place, encoders, file, id, made_again):
    theirs, store = shared(place), open_store(place.url)
    with zipfile.ZipFile(Path(__file__).parents[1] / "formats" / file) as archive:
        for name in archive.namelist():
            if name.endswith(".bin"):
                store.put(name.removeprefix("objects/").removesuffix(".bin"), archive.read(name))
    documents = json.loads(store.get(f"heads/{id}"))["documents"]
    client, url = client_of(installation_on(place.url)), f"/classifiers/{id}"
    assert len(client.get(f"{url}/export?format=jsonl").text.splitlines()) == documents
    assert sortwell(place, "check", "--repair") == "No damage was found.\n"

    client.application.config["MAY_ERASE"] = not made_again
    assert client.delete(url).status_code == 200
    if made_again:  # so that no head names the old folder any more
        client.post("/classifiers", json={"id": id, "algorithm": "linear"})
        client.delete(url)
    sweep_for_weeks(installation_on(place.url))
    left = place.holdings()
    assert (theirs - left, classifiers_objects(left - theirs)) == (set(), [])


def test_a_person_s_own_copies_of_a_classifier_are_left_alone(folder_url):
    installation = installation_on(folder_url)
    client, store = client_of(installation), open_store(folder_url)
    client.post("/classifiers", json={"id": "c", "algorithm": "linear"})
    client.post("/classifiers/c/documents", json=[{"text": text, "category": name} for text, name in rows(9)])
    copies = {entry.key.replace("/c", "/backup", 1): store.get(entry.key) for entry in store.list("")}
    for key, data in copies.items():
        store.put(key, data)
    client.delete("/classifiers/c")
    sweep_for_weeks(installation)
    assert client.get("/classifiers").json == []
    assert {key: store.get(key) for key in copies} == copies


def test_an_object_in_the_place_of_a_head_s_copy_is_named_and_left_alone(folder_url):
    installation = installation_on(folder_url)
    client, store = client_of(installation), open_store(folder_url)
    client.post("/classifiers", json={"id": "c", "algorithm": "linear"})
    store.put("copies/c", b"theirs")
    client.put("/classifiers/c", json={"name": "Changed"})
    sweep_for_weeks(installation)
    [finding] = client.delete("/classifiers/c/damage").json
    assert (finding["object"], finding["repaired"]) == ("copies/c", False)
    client.delete("/classifiers/c")
    assert store.get("copies/c") == b"theirs"


def test_an_upload_that_format_2_left_without_a_head_is_erased(folder_url):
    store, upload = open_store(folder_url), f"tmp/preview/{HEX}/uploads/{HEX}"
    put_file(store, f"{upload}-bytes", io.BytesIO(b"a person's file"))
    sweep_for_weeks(installation_on(folder_url))
    assert list(store.list("tmp/")) == []
