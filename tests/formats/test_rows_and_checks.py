"""Piles, spot checks and jobs of formats 1 and 2 open whole. Never write these files anew.

The JSON files hold a file of texts, their true categories, and what the releases said. In both stores,
`sorted` has sorted that file, and was killed while it sorted it once more. In 1-rows.zip, the file is also
its pile. 2-rows.zip has the exports too, and in it each classifier has a spot check of 60 draws:

sorted     of the sorted file, whose unsure rows then went to Review
piled      of the file as a pile
emptied    of a pile, and then all documents were deleted
added      of a pile of which a quarter is praise, and then that category was added
unmerged   while shipping was merged into billing, and then that was undone
merged     one before that merge and one after it
"""

import csv
import gzip
import io
import json
import math
import shutil
import time
from collections import Counter
from pathlib import Path
from unittest import mock

import pytest

from app.errors import Invalid, Unwritable
from app.records.limits import DAY
from app.repository.integrity import verify_store
from app.service.manifests import read_manifest
from tests.resilience.support import client_of, installation_on
from tests.support.calls import upload

HERE = Path(__file__).parent
THEN = {format: json.loads((HERE / f"{format}-rows.json").read_text()) for format in (1, 2)}
TRUTH = THEN[2]["truth"]
SORTED = "/classifiers/sorted"


class Old:
    def __init__(self, folder, format):
        shutil.unpack_archive(HERE / f"{format}-rows.zip", folder)
        self.folder, self.then = folder, THEN[format]
        self.texts = [row["text"] for row in rows_of(self.then["file"])]
        self.restart()

    def restart(self):
        self.installation = installation_on(self.folder)
        self.client = client_of(self.installation)

    def opened(self, id, how):
        """The URL of a classifier, which is opened in one of the `WAYS`."""
        if how == "export":
            exported = Path(self.folder, "exports", f"{id}.sortwell").read_bytes()
            return upload(self.client, "/classifiers", exported, "copy.sortwell").location
        url = f"/classifiers/{id}"
        if how == "exported anew":
            exported = self.client.get(f"{url}/export?format=sortwell").data
            return upload(self.client, "/classifiers", exported, "copy.sortwell").location
        if how == "a month later":
            assert self.client.put(url, json={"name": "Changed"}).status_code == 200
            for days in (30, 31):
                self.installation.sweep(time.time() + days * DAY)
            self.restart()
            assert self.damage() == []
        return url

    def drop_file(self, url, **options):
        options = {"text_column": "text", "category_column": ""} | options
        reply = upload(self.client, f"{url}/files", self.then["file"], **options)
        assert reply.status_code == 201, reply.text
        return reply.json

    def damage(self):
        return verify_store(self.installation.catalog, repair=False)


WAYS = pytest.mark.parametrize("how", ["store", "export", "exported anew", "a month later"])


@pytest.fixture
def old(folder_url):
    return Old(folder_url, 2)


@pytest.fixture(params=[1, 2])
def either(folder_url, request):
    return Old(folder_url, request.param)


def rows_of(sheet):
    return list(csv.DictReader(io.StringIO(sheet.removeprefix("\ufeff"))))


def estimates(shares):
    return {each["id"]: each["estimate"] for each in shares["categories"]}


def assert_holds_truth(shares, texts):
    true = Counter(TRUTH[text] for text in texts)
    assert (shares["documents"], estimates(shares).keys()) == (len(texts), true.keys())
    for name, estimate in estimates(shares).items():
        assert estimate["low"] <= true[name] / len(texts) <= estimate["high"]
        assert estimate["high"] - estimate["low"] < 0.3


@WAYS
def test_a_check_of_the_pile_goes_on_correcting_its_shares(old, how):
    shares = old.client.get(f"{old.opened('piled', how)}/results").json
    assert_holds_truth(shares, set(old.texts))
    for name, then in old.then["piled"].items():
        assert estimates(shares)[name] == pytest.approx(then, abs=0.03)


@WAYS
def test_a_check_of_a_sorted_file_corrects_that_file_once_it_is_kept(old, how):
    url = old.opened("sorted", how)
    [check] = old.client.get(f"{url}/checks").json
    assert check["answered"] == check["size"] < old.then["check"]["size"]  # each text is there once
    assert check["accuracy"] == pytest.approx(old.then["check"]["accuracy"], abs=0.04)
    old.drop_file(url)
    assert_holds_truth(old.client.get(f"{url}/results").json, old.texts)


def test_a_check_of_a_sorted_file_says_nothing_of_a_part_of_it_in_the_pile(old):
    """All that it drew is in the pile too, so that is no sample of the part."""
    part = [{"text": text} for text in set(old.texts) if TRUTH[text] == "bugs"]
    old.client.post(f"{SORTED}/documents", json=part)
    assert not any(estimates(old.client.get(f"{SORTED}/results").json).values())


@WAYS
@pytest.mark.parametrize("id", ["added", "unmerged"])
def test_a_check_from_before_a_category_came_is_outdated_until_it_is_answered_again(old, id, how):
    url = old.opened(id, how)
    shares = old.client.get(f"{url}/results").json
    assert not any(estimates(shares).values())
    check = f"{url}/checks/{shares['outdated_check']}"
    assert old.client.get(check).json["outdated"] == 60
    documents = old.client.get(check).json["documents"]
    answers = [{"id": each["id"], "categories": [TRUTH[each["text"]]]} for each in documents]
    old.client.put(check, json={"answers": answers})
    texts = [each["text"] for each in old.client.get(f"{url}/documents?limit=1000").json]
    assert_holds_truth(old.client.get(f"{url}/results").json, [text for text in texts if text in TRUTH])


def test_undo_brings_back_a_check_with_its_frame(old):
    url = "/classifiers/emptied"
    old.client.delete(old.client.get(f"{url}/changes").json[0]["href"])
    assert_holds_truth(
        old.client.get(f"{old.opened('emptied', 'a month later')}/results").json, set(old.texts)
    )


@pytest.mark.parametrize("swept", [False, True])
def test_undoing_a_merge_outdates_only_what_was_answered_during_it(old, swept):
    if swept:
        with mock.patch("app.repository.cleanup.KEEP_SECONDS", math.inf):
            old.installation.sweep()
    url = "/classifiers/merged"
    [merge] = [each for each in old.client.get(f"{url}/changes").json if each["kind"] == "merge"]
    old.client.delete(merge["href"])
    assert [each["outdated"] for each in old.client.get(f"{url}/checks").json] == [60, 0]


def test_a_check_whose_sorted_file_has_expired_keeps_its_figures(old):
    [tally] = Path(old.folder).rglob(f"{old.then['job']}/tally.bin")
    tally.unlink()
    assert old.damage() == []
    [check] = old.client.get(f"{old.opened('sorted', 'exported anew')}/checks").json
    assert check["accuracy"] == pytest.approx(old.then["check"]["accuracy"], abs=0.04)


@pytest.mark.parametrize("options", [{}, {"field_column": "shop"}])
def test_a_pile_is_rows_and_its_file_doubles_none(either, options):
    url = "/classifiers/piled" if "piled" in either.then else SORTED

    def rows():
        return either.client.get(f"{url}/results").json["documents"]

    assert rows() == len(set(either.texts))
    file = either.drop_file(url, **options)
    assert rows() == len(either.texts)
    if "piled" in either.then and not options:
        assert_holds_truth(either.client.get(f"{url}/results").json, either.texts)
    assert either.client.delete(f"{url}/imports/{file['id']}").status_code < 300
    assert rows() == len(set(either.texts))


@pytest.mark.parametrize("job", ["job", "unfinished"])
def test_a_sorted_file_downloads_with_later_labels(either, job):
    client, url = either.client, f"{SORTED}/jobs/{either.then[job]}"
    client.post(f"{SORTED}/documents", json={"text": either.texts[-1], "category": "new"})
    classifier = either.installation.catalog.read("sorted")
    assert either.installation.trainer(classifier).jobs.wait_for(either.then[job], 30).state == "done"
    rows = rows_of(client.get(f"{url}/result").text)
    assert [row["text"] for row in rows] == either.texts
    assert (rows[-1]["category"], rows[-1]["verdict"]) == ("new", "yours")
    today = client.post(f"{SORTED}/classify", json=[{"text": text} for text in either.texts]).json
    assert [row["category"] for row in rows] == ["".join(each["categories"]) for each in today]


def test_a_key_downloads_what_it_had_sorted_and_nothing_else(old):
    key = {"Authorization": f"Bearer {old.then['key']}"}
    own, other = (
        old.client.get(f"{SORTED}/jobs/{old.then[job]}/result", headers=key) for job in ("job of key", "job")
    )
    assert [row["text"] for row in rows_of(own.text)] == old.texts
    assert "yours" not in own.text
    assert other.status_code == 404


def test_a_sorted_file_shows_its_results(old):
    url = f"{SORTED}/jobs/{old.then['job']}/results"
    assert_holds_truth(old.client.get(url).json, old.texts)
    groups = old.client.get(f"{url}?by=shop").json["breakdown"]["groups"]
    assert sorted(each["documents"] for each in groups) == [70, 140]


def test_no_job_counts_as_damage(either):
    assert either.damage() == []
    for record in Path(either.folder).rglob("jobs/*.bin"):
        job = either.client.get(f"/classifiers/{record.parts[-4]}/jobs/{record.stem}").json
        assert job["state"] in ("done", "running"), job
    assert either.client.get(f"{SORTED}/jobs", headers={"Accept": "text/html"}).status_code == 200


def test_the_split_is_not_compared_with_one_of_format_2(old):
    assert old.client.get("/classifiers/piled/split").json["moved"] is None


def test_a_label_that_was_confirmed_in_format_1_stays_confirmed(folder_url):
    old = Old(folder_url, 1)
    for how in ("store", "exported anew", "a month later"):
        doubted = old.client.get(f"{old.opened('sorted', how)}/review/suspects").text
        assert ("freeze doubted" in doubted, "freeze confirmed" in doubted) == (True, False)


def test_a_store_that_takes_no_writes_shows_the_same_figures(old):
    def read_only(number, name, call):
        if name in ("put", "swap", "delete"):
            raise Unwritable("The store takes no writes.")
        return call()

    shares = client_of(installation_on(old.folder, read_only)).get("/classifiers/piled/results").json
    assert estimates(shares) == estimates(old.client.get("/classifiers/piled/results").json)
    assert_holds_truth(shares, set(old.texts))


@pytest.mark.parametrize("part", ["memory", "checks", "baselines", "model", "taxonomy"])
def test_a_spoilt_export_is_refused_or_opened_but_never_crashes(old, part):
    exported = gzip.decompress(Path(old.folder, "exports", "sorted.sortwell").read_bytes())
    manifest = json.loads(exported.partition(b"\n")[0])["sortwell"]

    def spoilt(value):
        yield from (None, "AAAA", -1, [], {}, 10**400)
        if isinstance(value, dict):
            for name in list(value)[:8]:
                yield from (value | {name: each} for each in spoilt(value[name]))
        elif isinstance(value, list) and value:
            yield from ([each, *value[1:]] for each in spoilt(value[0]))

    refused = 0
    for each in spoilt(manifest[part]):
        try:
            read_manifest(manifest | {part: each})
        except Invalid:
            refused += 1
    assert refused
