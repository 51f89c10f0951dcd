"""JSON and JSON Lines."""

import gzip
import json

import pytest

from app.errors import Unreadable
from app.ingest.reading import read
from app.ingest.sources import bytes_source
from tests.ingest.support import PAIRS, as_jsonl, load, whole

RECORDS = [{"text": text, "label": name} for text, name in PAIRS]
LINES = as_jsonl(RECORDS)
TEXTS, NAMES = zip(*PAIRS, strict=True)

SHAPES = {
    "lines": LINES,
    "byte-order mark": "\ufeff" + LINES,
    "UTF-16": LINES.encode("utf-16"),
    "gzip": gzip.compress(LINES.encode()),
    "two gzip members": gzip.compress(LINES[:50].encode()) + gzip.compress(LINES[50:].encode()),
    "Windows line ends": LINES.replace("\n", "\r\n"),
    "old Mac line ends": LINES.replace("\n", "\r"),
    "commas after lines": LINES.replace("\n", ",\n"),
    "comment": "// tickets\n" + LINES,
    "array": json.dumps(RECORDS),
    "indented array": json.dumps(RECORDS, indent=2),
    "array with a record a line": "[" + ",\n".join(map(json.dumps, RECORDS)) + "]",
    "wrapped": json.dumps({"count": 4, "results": RECORDS}, indent=1),
    "by column": json.dumps({"text": TEXTS, "label": NAMES}),
    "pandas": json.dumps({"text": dict(enumerate(TEXTS)), "label": dict(enumerate(NAMES))}),
    "pandas split": json.dumps({"columns": ["text", "label"], "data": PAIRS}),
    "by id": json.dumps(dict(enumerate(RECORDS))),
    "pairs": json.dumps(PAIRS),
    "a pair a line": as_jsonl(PAIRS),
    "pairs under a header": json.dumps([("text", "label"), *PAIRS]),
    "lists of one": as_jsonl(
        {"id": i, "text": text, "labels": [name]} for i, (text, name) in enumerate(PAIRS)
    ),
    "SortDC": json.dumps([{"text": text, "category": {"id": name}} for text, name in PAIRS]),
}


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "pasted"])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_documents(shape, name):
    result = load(name, SHAPES[shape])
    assert (result.pairs, result.problems) == (PAIRS, [])
    assert (result.layout.doubts, result.layout.multi_label) == ({}, False)


def test_texts_listed_under_their_categories():
    data = json.dumps({"billing": [TEXTS[0], TEXTS[2]], "bug": [TEXTS[1], TEXTS[3]]})
    assert sorted(load("a.json", data).pairs) == sorted(PAIRS)


def test_bad_lines_are_reported_and_the_rest_go_in():
    data = (
        LINES.encode() + b'\n{"text": "cut\n{"text": null, "label": "a"}\n{"text": "caf\xe9"}\n' + b"[" * 9000
    )
    result = load("a.jsonl", data + b'\n{"text": "last"}\n')
    assert (result.pairs, result.rows) == ([*PAIRS, ("last",)], [1, 2, 3, 4, 10])
    assert list(result.skipped) == [6, 7, 8, 9]
    assert "not in UTF-8" in result.skipped[8]


def test_sorting_keeps_bad_lines_and_late_keys():
    filler = as_jsonl({"text": f"text number {i}"} for i in range(20_000))
    result = load("a.jsonl", filler + 'oops\n{"text": "last", "late": 1}\n', purpose="sort")
    assert result.texts[-2:] == ["", "last"]
    assert result.cells[-2:] == [[None, {"unreadable": "oops"}], ["last", {"late": 1}]]
    assert result.rows == list(range(1, 20_003))


def test_what_python_writes_beyond_json():
    data = as_jsonl([{"text": "cut \ud83d", "label": "a"}, {"text": "no label", "label": float("nan")}])
    assert load("a.jsonl", data).pairs == [("cut \ufffd", "a"), ("no label",)]


def test_labels_stay_as_typed():
    data = as_jsonl({"text": "some text", "label": label} for label in [1, 1.0, True, "007", None, [1, "b"]])
    assert load("a.jsonl", data).categories == [("1",), ("1.0",), ("true",), ("007",), (), ("1", "b")]


def test_html_may_stand_for_text():
    assert load("a.json", '[{"html": "<p>a &amp; b</p>", "category": "x"}]').pairs == [("a & b", "x")]


def test_broken_json_names_the_place():
    with pytest.raises(Unreadable, match=r"a\.json is not valid JSON at line 3"):
        load("a.json", '[\n{"text": "a"},\n{"text" "b"}]')


def test_an_exported_classifier_has_a_manifest_and_keeps_its_ids():
    data = as_jsonl([{"sortwell": {"format": 1}}, {"id": "d1", "text": "hello", "category": "a"}])
    (reading,) = read([bytes_source("c.jsonl.gz", gzip.compress(data.encode()))])
    result = whole(reading)
    assert (reading.manifest, result.rows, result.documents[0].id) == ({"format": 1}, [2], "d1")


@pytest.mark.parametrize("name", ["c.jsonl", "c.sortwell", "c.json"])
def test_an_exported_classifier_may_have_no_documents(name):
    (reading,) = read([bytes_source(name, b'{"sortwell":{"format":1}}\n')])
    assert (reading.manifest, whole(reading).documents) == ({"format": 1}, [])
