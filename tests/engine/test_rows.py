"""The sparse matrix, against a dense one."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from app.engine.rows import Rows


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(-1, 7))))
def test_rows_behave_as_a_dense_matrix(pairs):
    dense = np.zeros((6, 9), np.float32)
    for pair in pairs:
        dense[pair] += 1
    dense = dense[:, :8]
    rows = Rows.tally(*np.array(pairs, np.int32).reshape(-1, 2).T, 6, 8)
    weights, wanted = np.arange(24.0).reshape(8, 3), np.arange(8) % 3 > 0
    assert (rows.to_dense() == dense).all()
    assert (rows.times(weights) == dense @ weights).all()
    assert (rows.sums() == dense.sum(axis=1)).all()
    assert (rows.take(np.array([4, 0, 4])).to_dense() == dense[[4, 0, 4]]).all()
    assert (rows.keep_columns(wanted).to_dense() == dense[:, wanted]).all()
    assert (rows.has(np.arange(6)[:, None], np.arange(8)) == (dense > 0)).all()


def test_a_large_product_is_that_of_each_row_alone():
    chance = np.random.default_rng(0)
    values, weights = chance.random((300, 200), np.float32), chance.integers(-30_000, 30_000, (200, 40))
    rows = Rows.from_dense(values, values > 1.1 * chance.random((300, 1)))  # from empty to nearly full
    alone = [rows.part(slice(row, row + 1)).times(weights) for row in range(rows.height)]
    assert (rows.times(weights) == np.concatenate(alone)).all()
