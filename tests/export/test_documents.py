"""Exported documents import again unchanged."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import TooLarge
from app.export.documents import write_documents
from app.ingest.tables.layout.categories import FORMULA_ERRORS
from app.records.documents import Document
from tests.ingest.support import load

FORMATS = ["csv", "xlsx", "jsonl"]
PIECES = [
    *"=+-@'\",;|[]\t\r\n \0\x01\x1f\x7f\ufeff\uffffé😀1a",
    "_x0041_",
    "<r>",
    "</r>",
    "text",
    "null",
    "#N/A",
    "category",
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).filter(str.strip)
NAMES = TEXTS.map(str.strip)


def exported(format, documents, multi_label=False):
    out = io.BytesIO()
    write_documents(out, format, documents, multi_label)
    return out.getvalue()


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("multi_label", [False, True])
@given(data=st.data())
def test_round_trip(format, multi_label, data):
    names = st.lists(NAMES, max_size=3 if multi_label else 1, unique=True).map(tuple)
    documents = data.draw(st.lists(st.builds(Document, TEXTS, names, NAMES), min_size=1, max_size=6))
    result = load(f"export.{format}", exported(format, documents, multi_label))
    assert result.pairs == [(document.text, *document.categories) for document in documents]
    assert (result.layout.doubts, result.problems) == ({}, [])


@pytest.mark.parametrize("format", FORMATS)
def test_awkward_names_come_back_exactly(format):
    names = [
        "Billing / refunds",
        "a",
        "b",
        "a, b",
        "a|b",
        "50%",
        "..",
        "2",
        "null",
        "=SUM(A1)",
        '["a"]',
        "-1",
    ]
    documents = [Document(f"=text {i}", (name,), str(i)) for i, name in enumerate(names)]
    result = load(f"export.{format}", exported(format, documents))
    assert result.documents == [Document(document.text, document.categories) for document in documents]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("multi_label", [False, True])
def test_names_that_other_files_read_as_blank_come_back(format, multi_label):
    names = [(name,) for name in (*sorted(FORMULA_ERRORS), "[]", "NaN", "None", "N/A")]
    names += [("a", "#N/A")] * multi_label
    documents = [Document(f"text {i}", own, str(i)) for i, own in enumerate([*names, ()])]
    assert load(f"export.{format}", exported(format, documents, multi_label)).categories == [*names, ()]


def test_jsonl_keeps_tokens_wherever_they_first_come():
    documents = [Document(f"text number {i}", ("a",)) for i in range(9000)] + [
        Document("", ("b",), None, {"x": 2})
    ]
    assert load("export.jsonl", exported("jsonl", documents)).documents == documents


def test_a_text_too_long_for_excel_is_never_cut():
    assert load("a.xlsx", exported("xlsx", [Document("x" * 32_767)])).texts == ["x" * 32_767]
    with pytest.raises(TooLarge, match=r"Row 2 .* JSONL"):
        exported("xlsx", [Document("x" * 32_768)])
