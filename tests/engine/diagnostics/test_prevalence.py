"""Corrected shares, by simulation and at the edges."""

import numpy as np
import pytest

from app.engine.diagnostics.prevalence import Sample, Unchecked, estimate_counts
from benchmarks.shares import CASES, simulate


@pytest.mark.parametrize("case", CASES, ids=str)
def test_every_categorys_range_holds_the_truth_and_is_narrower_than_from_the_sample_alone(case):
    outcome = simulate(case, checks=500)
    assert outcome.least_held >= 0.9
    assert outcome.width < outcome.width_alone


def sample(given, true):
    return Sample(np.eye(3, dtype=bool)[given], np.eye(3, dtype=bool)[true], np.ones(len(given)))


def test_a_pile_that_is_checked_whole_is_counted_exactly():
    counts = estimate_counts(sample([0, 0, 1], [0, 2, 2]), Unchecked(np.zeros(3), np.ones(0)), exclusive=True)
    assert np.array(counts).tolist() == [[1, 0, 2]] * 3


def test_a_category_that_the_sample_missed_keeps_an_open_range():
    drawn = [0, 1] * 50
    value, low, high = estimate_counts(
        sample(drawn, drawn), Unchecked(np.array([445.0, 445, 10]), np.ones(900)), exclusive=True
    )
    assert value.tolist() == pytest.approx([495, 495, 10])
    assert low[2] == pytest.approx(0, abs=1e-9)
    assert 30 < high[2] < 60
