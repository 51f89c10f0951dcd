"""The array routines, against their plain equivalents."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from app.engine.arrays import batches, best_columns, number_distinct


@given(st.integers(0, 5000), st.integers(1, 5000))
def test_equal_keys_and_only_they_share_a_number(count, variety):
    keys = np.random.default_rng(count).integers(0, variety, count).astype(np.uint64) << np.uint64(40)
    numbers, places = number_distinct(keys)
    assert (keys[places][numbers] == keys).all()
    assert len(places) == len(set(keys.tolist()))


@given(st.lists(st.integers(0, 30)), st.integers(1, 50))
def test_batches_cover_everything_once(sizes, limit):
    parts = batches(np.array(sizes, int), limit)
    assert [size for part in parts for size in sizes[part]] == sizes
    assert all(sum(sizes[part]) <= limit + 30 for part in parts)


def test_the_best_columns_are_those_of_a_stable_sort():
    scores = np.random.default_rng(0).integers(0, 20, (200, 60)).astype(float)
    assert (best_columns(scores, 5) == (-scores).argsort(axis=1, kind="stable")[:, :5]).all()
