"""BAR against its paper: section 2.3, Table 1 and the definition pair by pair. Then the default rule."""

import itertools
import math
import random
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.engine.algorithms.bar.rule import Source, mutual_information, pair_threshold, surprise_limit
from tests.support.papers import learn

X = ["001110", "001011", "101000", "010011", "000111"]
# y: Λ(x, y) for each row x of X, and whether y is accepted
TABLE_1 = {
    "001110": ([8.7, 7.5, 12.1, 10.1, 8.7], True),
    "001011": ([7.5, 6.4, 10.9, 8.9, 7.5], True),
    "000111": ([8.7, 7.5, 12.1, 10.1, 8.7], True),
    "000010": ([8.7, 7.5, 12.1, 10.1, 8.7], True),
    "000011": ([8.1, 6.9, 11.5, 9.5, 8.1], True),
    "001010": ([8.1, 6.9, 11.5, 9.5, 8.1], True),
    "001111": ([8.1, 6.9, 11.5, 9.5, 8.1], True),
    "101000": ([12.1, 10.9, 15.5, 13.5, 12.1], False),
    "010011": ([10.1, 8.9, 13.5, 11.5, 10.1], False),
}
TOPICS = {
    "sport": ["The striker scored a late goal", "Our team won the football match"],
    "food": ["Bake the bread in a hot oven", "Add salt and pepper to the soup"],
    "money": ["The bank raised interest rates", "Shares fell on the stock market"],
}


def surprises(vectors):
    def bits(rows):
        return np.array([[digit == "1" for digit in row] for row in rows])

    source = Source.of(bits(X).mean(axis=0), 0)
    return np.where(bits(vectors), source.present, source.absent).sum(axis=1)


def every_vector(length):
    return ["".join(digits) for digits in itertools.product("01", repeat=length)]


def accepted_by_sortwell(rows, alpha, epsilon):
    """The vectors that a category of these rows accepts, when each is written out as a text."""

    def text(vector):
        return " ".join(f"w{at}" for at, digit in enumerate(vector) if digit == "1") + "."

    length = len(rows[0])
    examples = {"source": map(text, rows), "other": [text("1" * length)]}
    model = learn(
        examples, algorithm="bar", strict=True, alpha=alpha, epsilon=epsilon, vocabulary_size=length
    )
    vectors = every_vector(length)
    results = model.classify([text(vector) for vector in vectors], None)
    return {vector for vector, result in zip(vectors, results, strict=True) if "source" in result.categories}


def accepted_pair_by_pair(rows, alpha, epsilon):
    """Section 2.2 word for word, in exact fractions."""
    gamma = [Fraction(column.count("1"), len(rows)) for column in zip(*rows, strict=True)]
    gamma = [min(max(share, epsilon), 1 - epsilon) for share in gamma]

    def omega(x, y):
        cells = zip(gamma, x, y, strict=True)
        return math.prod({"00": (1 - g) ** 2, "11": g**2}.get(a + b, g * (1 - g)) for g, a, b in cells)

    pairs = sorted((omega(x, y) for x in rows for y in rows), reverse=True)
    least = pairs[math.ceil(alpha * len(pairs)) - 1]
    return {
        y for y in every_vector(len(gamma)) if sum(omega(x, y) >= least for x in rows) >= alpha * len(rows)
    }


def test_section_2_3():
    own = surprises(X)
    assert (own[:, None] + own).mean() == pytest.approx(10.157, abs=5e-4)
    for alpha in (0.4, 0.44):
        assert pair_threshold(np.sort(own), alpha) == pytest.approx(8.9383, abs=5e-5)


def test_table_1():
    for y, (lambdas, _) in TABLE_1.items():
        assert (surprises(X) + surprises([y])).round(1).tolist() == lambdas
    assert accepted_by_sortwell(X, 0.4, 0) == {y for y, (_, accepted) in TABLE_1.items() if accepted}


@given(
    st.lists(st.text("01", min_size=4, max_size=4), min_size=1, max_size=10),
    st.integers(1, 100).map(lambda percent: Fraction(percent, 100)),
    st.sampled_from([Fraction(0), Fraction(1, 100), Fraction(1, 4)]),
)
def test_the_fast_form_is_the_paper_s_definition(rows, alpha, epsilon):
    assert accepted_by_sortwell(rows, float(alpha), float(epsilon)) == accepted_pair_by_pair(
        rows, alpha, epsilon
    )


@given(st.lists(st.floats(0, 500), min_size=1, max_size=60), st.integers(1, 100))
def test_the_threshold_is_a_quantile_of_all_pairs(values, percent):
    own = np.sort(values)
    pairs = np.sort((own[:, None] + own).ravel())
    expected = pairs[math.ceil(Fraction(percent, 100) * len(pairs)) - 1]
    assert pair_threshold(own, percent / 100) == pytest.approx(expected, abs=1e-6)


def test_forty_billion_pairs_are_never_built():
    own = np.linspace(0, 1, 200_001)
    tracemalloc.start()
    try:
        # Half of all pairs sum to 1 or less, and half of the documents are under 0.5.
        assert surprise_limit(own, 0.5) == pytest.approx(0.5, abs=1e-4)
        assert tracemalloc.get_traced_memory()[1] < 10 * own.nbytes
    finally:
        tracemalloc.stop()


def test_mutual_information_in_bits():
    # A token of the category alone, of the others alone, of both evenly, and of half the category.
    bits = mutual_information(np.array([4, 0, 2, 2]), np.array([0, 4, 2, 0]), 4, 4)
    assert bits == pytest.approx([1, 1, 0, 0.311278], abs=1e-6)


def test_two_examples_a_category_are_enough():
    texts = ["what a goal in that match", "put salt in the oven", "banks and their rates", "zzz qqq", " "]
    results = learn(TOPICS, algorithm="bar").classify(texts, None)
    assert [result.categories for result in results] == [["sport"], ["food"], ["money"], [], []]


def test_evidence_names_the_keywords():
    evidence = learn(TOPICS, algorithm="bar").explain("goals and bread", "sport", None)
    assert [found.text for found in evidence if found.weight > 0] == ["goals"]


@pytest.fixture(scope="module")
def scattered():
    """Three categories whose documents each have two of their category's ten keywords."""
    draw = random.Random(0)
    return {
        name: [" ".join(f"{name}{n}" for n in draw.sample(range(10), 2)) + " report" for _ in range(40)]
        for name in "abc"
    }


def test_only_the_published_rule_accepts_a_document_with_no_keyword(scattered):
    [strict] = learn(scattered, algorithm="bar", strict=True, vocabulary_size=10).classify(["report"], None)
    [default] = learn(scattered, algorithm="bar", vocabulary_size=10).classify(["report"], None)
    assert sorted(strict.categories) == ["a", "b", "c"]
    assert (default.verdict, default.reason) == ("none", "no_match")


def test_a_tiny_category_does_not_accept_for_a_word_that_it_never_had():
    examples = {"tiny": ["goal"], "large": [f"bank n{'x' * number}" for number in range(30)]}
    [result] = learn(examples, algorithm="bar").classify(["nx nxx nxxx"], None)
    assert "tiny" not in result.categories


def test_the_default_rule_keeps_the_published_test(scattered):
    every_keyword = " ".join(f"a{n}" for n in range(10))
    results = learn(scattered, algorithm="bar").classify(["a1 a2 report", every_keyword], None)
    assert [result.categories for result in results] == [["a"], []]


@pytest.mark.parametrize("strict", [False, True])
def test_examples_with_no_words_give_a_model_that_is_never_sure(strict):
    model = learn({"a": ["!", "?"], "b": ["..."]}, algorithm="bar", strict=strict)
    assert model.classify(["anything"], None)[0].verdict != "sure"
