"""A spot check's intervals hold the true share, wherever that lies and wherever the person stops."""

import random

import pytest

from app.service.checks.figures import estimate


@pytest.mark.parametrize("answered", [5, 20, 100])
@pytest.mark.parametrize("truth", [0.0, 0.002, 0.03, 0.3, 0.5, 0.77, 0.95, 0.998, 1.0])
def test_at_least_90_of_100_intervals_hold_the_truth(truth, answered):
    chance = random.Random(0)
    pile = [row < truth * 2000 for row in range(2000)]
    found = [estimate(sum(chance.sample(pile, answered)), answered) for _ in range(100)]
    assert sum(each.low <= truth <= each.high for each in found) >= 90


def test_it_is_the_wilson_interval_with_continuity_correction():
    for hits, total, bounds in ((81, 263, (0.2535, 0.3682)), (0, 20, (0, 0.2005)), (1, 29, (0.0018, 0.1963))):
        found = estimate(hits, total)
        assert (found.low, found.high) == bounds
