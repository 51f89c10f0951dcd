"""Whatever the bytes, reading ends in a result or a clear error."""

import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import SortwellError
from app.ingest.documents.html import html_text
from app.ingest.reading import read
from app.ingest.sources import bytes_source
from app.records.imports import ReadOptions
from tests.ingest.support import (
    PAIRS,
    as_csv,
    as_docx,
    as_jsonl,
    as_ods,
    as_pdf,
    as_xls,
    as_xlsx,
    as_zip,
    load,
    ods_rows,
    whole,
)

NAMES = st.sampled_from(["a.csv", "a.tsv", "a.txt", "a.json", "a.jsonl", "a.eml", "a.html", "pasted"])
PIECES = [*",;\t|\"'\n\r\\ []{}:é01\0", "text", "label", "some words", "__label__a ", "sep=", "sortwell_id,"]
SCRAPS = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
KEYS = st.sampled_from(["text", "label", "labels", "id", "tokens", "sortwell", "data", "columns", "", "x"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | SCRAPS | st.just("\ud800"),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
)
OPTIONS = st.builds(
    ReadOptions,
    header=st.none() | st.booleans(),
    multi_label=st.none() | st.booleans(),
    text_columns=st.sampled_from([None, None, ("1",), ("text",)]),
    category_columns=st.sampled_from([None, None, (), ("1",), ("2",)]),
    id_column=st.sampled_from([None, None, "1"]),
)
SAMPLES = {
    "a.xlsx": as_xlsx(Data=PAIRS),
    "a.xls": as_xls(PAIRS),
    "a.ods": as_ods(ods_rows(PAIRS)),
    "a.docx": as_docx("<w:p><w:r><w:t>Late bill</w:t></w:r></w:p>"),
    "a.pdf": as_pdf("Late bill"),
    "a.zip": as_zip({"a/é.txt": "one", "b/2.csv": as_csv(PAIRS)}),
    "a.csv.gz": gzip.compress(as_csv(PAIRS).encode(), mtime=0),
    "a.eml": b"Subject: =?utf-8?q?Hi?=\nContent-Type: text/plain; charset=utf-8\n\nLate bill",
}


def check(name, data, options=ReadOptions()):  # noqa: B008
    for purpose in ("teach", "sort"):
        try:
            results = [
                whole(reading) for reading in read([bytes_source(name, data)], options, purpose=purpose)
            ]
        except SortwellError as error:
            message = error.detail
        else:
            message = "."
            for result in results:
                "".join([*result.texts, *result.counts, *result.layout.columns]).encode()
                assert all(len(cells) >= len(result.layout.columns) for cells in result.cells)
        assert message.endswith(".")


@settings(max_examples=300)
@given(NAMES, SCRAPS.map(str.encode) | st.binary(max_size=60), OPTIONS)
def test_any_bytes(name, data, options):
    check(name, data, options)


@settings(max_examples=150)
@given(st.lists(VALUES, max_size=4), OPTIONS)
def test_any_json(values, options):
    check("a.jsonl", as_jsonl(values).encode(), options)
    check("a.json", json.dumps(values).encode(), options)
    check("a.json", json.dumps(values[0] if values else {}, indent=1).encode(), options)


@pytest.mark.parametrize("name", SAMPLES)
@given(changes=st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 255)), min_size=1, max_size=4))
def test_any_damage(name, changes):
    data = bytearray(SAMPLES[name])
    for place, byte in changes:
        data[-place % len(data)] = byte
    check(name, bytes(data))


@given(st.lists(st.sampled_from([*"<>![]-&#;/x9 ", "CDATA[", "script", "9" * 5000])).map("".join))
def test_any_html(html):
    assert "  " not in html_text(html)


TEXTS = st.lists(st.sampled_from([*",;\t|\"'\n\\é", "word ", "more words "]), max_size=8).map("".join)


@settings(max_examples=200)
@given(st.lists(TEXTS, min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_well_formed_csv_is_read_exactly(texts, separator):
    rows = [(f"{text}x", "ab"[i % 2]) for i, text in enumerate(texts)]
    assert load("a.csv", as_csv([("text", "label"), *rows], delimiter=separator)).pairs == rows
