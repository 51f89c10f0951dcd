"""Several categories a text, learnt passage by passage."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.engine.examples import Examples
from app.engine.fitting.mixture import boundaries
from app.engine.fitting.multiple_instance import fit_corrections
from app.engine.model_file import dump_model, load_model
from app.engine.text.passages import split_passages
from app.records.limits import PASSAGES
from tests.engine.corpora import MESSAGES, learn

BILL, PARCEL, FILLER = "Please refund the invoice.", "The courier lost my parcel.", "We met on a Monday. "
PAIRS = [
    f"{a}. {b}." for a, b in zip(MESSAGES["billing"] * 2, MESSAGES["bug"] + MESSAGES["shipping"], strict=True)
]


@pytest.fixture(scope="module")
def model(encode):
    names = dict.fromkeys(MESSAGES, "")
    return learn(Examples([], []), encode, "auto", names, PAIRS, multi_label=True, encoder="minilm").model


def quoted(model, text, encode):
    [result] = model.classify([text], encode)
    return [(each.category, text[each.start : each.end]) for each in result.mentions]


def test_labels_of_whole_texts_teach_which_passage_earned_them():
    chance = np.random.default_rng(0)
    vectors = chance.normal(size=(300, 5)).astype(np.float32)
    is_about = vectors[:, :1] > 1
    truth = is_about.reshape(100, 3).any(axis=1, keepdims=True).astype(np.float32)
    weights, bias = fit_corrections(
        vectors, np.zeros((300, 1), np.float32), np.full(100, 3), truth, np.ones_like(truth)
    )
    assert ((vectors @ weights + bias > 0) == is_about).mean() > 0.93


def test_a_boundary_lies_between_the_heaps_of_scores_whatever_their_sizes():
    chance = np.random.default_rng(0)
    heaps = np.column_stack([np.repeat([-1, 3], [190, 10]), np.repeat([-3, 1], [60, 140])])
    assert boundaries(heaps + chance.normal(0, 0.4, heaps.shape)) == pytest.approx([1, -1], abs=0.25)
    assert np.isfinite(boundaries(np.zeros((30, 2), np.float32))).all()


@pytest.mark.parametrize("pile", [(), PAIRS])
def test_a_topic_is_found_far_beyond_what_the_encoder_reads_of_a_whole_text(encode, pile):
    model = learn(Examples([], []), encode, "auto", dict.fromkeys(MESSAGES, ""), pile, multi_label=True).model
    assert ("shipping", PARCEL) in quoted(model, f"{FILLER * 100}{PARCEL}", encode)


def test_passages_beyond_the_limit_are_not_read(model, encode):
    asked = []
    text = f"{FILLER * PASSAGES}{PARCEL}"
    model.classify([text], lambda name, texts: asked.extend(texts) or encode(name, texts))
    assert set(asked) == {text, FILLER.strip()}


def test_quoted_mail_earns_no_topic(model, encode):
    mail = f"{BILL}\n\nOn 4 March 2024, Jan <jan@example.org> wrote:\n> {PARCEL}"
    assert quoted(model, mail, encode) == [("billing", BILL)]


PIECES = st.sampled_from([BILL, PARCEL, "🙂", ", ", " but ", "\n", "应用崩溃了。", "n/a", " "])


@given(st.lists(st.lists(PIECES, max_size=5).map("".join), min_size=1, max_size=3))
def test_each_category_has_passages_and_neither_the_batch_nor_the_file_changes_them(model, encode, texts):
    results = model.classify(texts, encode)
    assert results[:1] == load_model(dump_model(model)).classify(texts[:1], encode)
    for text, result in zip(texts, results, strict=True):
        assert {each.category for each in result.mentions} == set(result.categories)
        assert {(each.start, each.end) for each in result.mentions} <= set(split_passages(text))
