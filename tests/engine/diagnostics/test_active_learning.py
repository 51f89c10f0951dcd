"""The order in which to label texts."""

import random

from hypothesis import given
from hypothesis import strategies as st

from app.engine.diagnostics.active_learning import labelling_order
from tests.engine.corpora import sentence, topics


@given(
    st.lists(st.sampled_from(["", "refund", "crash", "!", "late parcel"])), st.integers(0, 20), st.booleans()
)
def test_each_text_is_offered_once(linear, texts, count, has_model):
    order = labelling_order(texts, linear.model if has_model else None, None, count, seed=1)
    assert len(set(order)) == len(order) == min(count, len(texts))
    assert set(order) <= set(range(len(texts)))


def test_the_first_sample_is_varied():
    texts = ["refund my invoice"] * 200 + ["the app crashes"] * 10 + ["where is our parcel"] * 10
    assert {texts[row] for row in labelling_order(texts, None, None, 3, seed=0)} == set(texts)


def test_doubtful_texts_come_first_and_every_fifth_is_random(linear):
    chance = random.Random(0)
    clear, torn = (
        topics(300, seed=1).texts,
        [sentence(chance, "billing", "bug", keywords=1) for _ in range(60)],
    )
    order = labelling_order([*clear, *torn], linear.model, None, 20, seed=0)
    is_torn = [row >= len(clear) for row in order]
    assert sum(is_torn[4::5]) <= 1
    assert sum(is_torn) >= 14
