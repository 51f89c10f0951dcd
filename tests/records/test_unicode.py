"""Normalising gives Python's own result, without its quadratic time."""

import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.records.unicode import normalise

FORMS = ["NFC", "NFD", "NFKC", "NFKD"]
ABOVE, BELOW = "\u0301", "\u0316"


@pytest.mark.parametrize("form", FORMS)
@given(st.text(max_size=100) | st.text(f"ae {ABOVE}{BELOW}\u0f73ｶﾞ한\u1112\u1161ﬁ😀", max_size=100))
def test_ordinary_text_is_normalised_as_python_does(form, text):
    assert normalise(form, f"{text} " * 20) == unicodedata.normalize(form, f"{text} " * 20)


def test_no_mark_is_moved_across_a_long_run():
    """Moving marks far is what takes the time."""
    characters = map(chr, range(sys.maxunicode + 1))
    marks = [each for each in characters if unicodedata.combining(unicodedata.normalize("NFKD", each)[0])]
    first_in_order = "\u0334"
    for mark in set(marks) - {first_in_order}:
        assert normalise("NFKD", mark * 200 + first_in_order).index(first_in_order) >= 128


@pytest.mark.parametrize("form", FORMS)
def test_a_long_run_loses_no_mark(form):
    text = "x" + (ABOVE + BELOW) * 20_000
    assert sorted(normalise(form, text)) == sorted(text)
