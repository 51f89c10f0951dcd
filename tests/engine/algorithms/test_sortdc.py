"""SortDC's formula and tokenizer."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.engine.token_counts import count_tokens
from app.records.settings import Settings
from tests.support.papers import learn

BY_HAND = {"sport": ["goal goal match", "match team"], "money": ["bank goal", "bank team team"]}


def likelihoods(model, text, tokens=None):
    [result] = model.classify([text], None, tokens=[tokens], top=0)
    return {ranked.id: ranked.likelihood for ranked in result.ranking}


def test_a_case_worked_by_hand():
    # Sport has 2/3 of "goal", 1/3 of "team" and none of "bank". Four of the words are known:
    # (2 · 2/3 + 1/3 + 0) / 4 = 5/12.
    model = learn(BY_HAND, algorithm="sortdc")
    expected = {"sport": 5 / 12, "money": 7 / 12}
    assert likelihoods(model, "Goal, goal! Team bank unheard") == pytest.approx(expected, abs=1e-9)
    assert likelihoods(model, "team", {"goal": 2, "bank": 1}) == pytest.approx(expected, abs=1e-9)


def test_evidence_is_for_and_against():
    evidence = learn(BY_HAND, algorithm="sortdc").explain("match the bank", "sport", None)
    assert [(found.text, found.weight > 0) for found in evidence] == [("match", True), ("bank", False)]


texts = st.lists(st.sampled_from(["aa", "bb", "cc", "dd", "ee", "!"]), min_size=1, max_size=6).map(" ".join)


@given(st.dictionaries(st.sampled_from("wxyz"), st.lists(texts, min_size=1, max_size=4), min_size=2), texts)
def test_likelihoods_are_the_formula_s(examples, text):
    seen = {name: Counter(" ".join(own).replace("!", "").split()) for name, own in examples.items()}
    everywhere = sum(seen.values(), Counter())
    known = [word for word in text.split() if word in everywhere]
    model = learn(examples, algorithm="sortdc")
    if known:
        expected = {
            name: sum(own[t] / everywhere[t] for t in known) / len(known) for name, own in seen.items()
        }
        assert likelihoods(model, text) == pytest.approx(expected, abs=1e-8)
    else:
        assert model.classify([text], None)[0].reason == "unrecognised"


@pytest.mark.parametrize(
    ("settings", "tokens"),
    [
        ({}, {"the": 1, "cafes": 2, "opened": 1}),
        ({"stemming": True, "lang": "english", "stopwords": ("The",)}, {"cafe": 2, "open": 1}),
        ({"words_min_length": 4, "tokens_max_length": 5}, {"cafes": 2, "opene": 1}),
        ({"words": False, "ngrams_chars": 5}, {"cafes": 2, "opene": 1, "pened": 1}),
        ({"words": False, "ngrams_words": 4}, {"the cafes opened 2": 1, "cafes opened 2 cafes": 1}),
    ],
)
def test_tokens_are_sortdc_s(settings, tokens):
    assert count_tokens("The Cafés opened 2 cafes.", Settings(algorithm="sortdc", **settings)) == tokens
