"""Corrected shares, by simulation and at the edges."""

import numpy as np
import pytest

from app.engine.diagnostics.prevalence import Counts, difference_interval, estimate_counts
from benchmarks.shares import CASES, pools, simulate


@pytest.mark.parametrize("case", CASES, ids=str)
def test_every_categorys_range_holds_the_truth_and_is_narrower_than_from_the_sample_alone(case):
    outcome = simulate(case, checks=300)
    assert outcome.least_held >= 0.9
    assert outcome.width < outcome.width_alone


def test_nothing_is_left_to_estimate_once_all_is_labelled():
    counts, _ = estimate_counts(pools([0, 0, 1], [0, 2, 2]), pools([0, 1], [0, 2]), 3)
    assert not np.any(counts)


def test_a_category_that_the_sample_missed_keeps_an_open_range():
    drawn = [0, 1] * 50
    (value, low, high), _ = estimate_counts(pools(drawn, drawn), pools([0, 1] * 445 + [2] * 10), 3)
    assert value.tolist() == pytest.approx([445, 445, 10])
    assert low[2] == pytest.approx(0, abs=1e-9)
    assert 30 < high[2] < 60


def test_found_mistakes_are_not_added_to_those_that_the_sample_foresaw():
    sample = pools([0] * 100, [0] * 90 + [1] * 10)

    def total(found):
        counts, _ = estimate_counts(sample, pools([0] * found, [1] * found) + pools([0] * (900 - found)), 2)
        return found + counts.value[1]

    assert [total(0), total(40), total(200)] == pytest.approx([90, 90, 200])


def test_a_difference_between_labelled_groups_still_allows_for_chance():
    def gap(one, other, rows):
        ours, theirs = (Counts(*np.full((3, 1), float(each))) for each in (one, other))
        return [each.item() for each in difference_interval(ours, rows, theirs, rows)]

    value, low, high = gap(35, 30, 100)
    assert (value, low < 0 < high) == (pytest.approx(0.05), True)
    assert gap(3500, 3000, 10_000)[1] == pytest.approx(0.037, abs=0.001)
