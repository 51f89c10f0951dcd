"""The bound on what is missed holds at every look."""

import numpy as np
import pytest

from app.engine.finding.stopping import Draws, missed_at_most, more_to_read


def bound(hits, read):
    return missed_at_most(Draws.of_one_pile(hits[:read], len(hits)), len(hits) - read)


@pytest.mark.parametrize("wanted", [1, 5, 40])
def test_in_a_random_order_it_is_ever_too_low_in_at_most_five_runs_of_a_hundred(wanted):
    """The bound is lowest just before each find."""
    random, size, runs = np.random.default_rng(wanted), 400, 300
    orders = (random.permutation(size) < wanted for _ in range(runs))
    wrong = sum(any(bound(hits, at) < hits[at:].sum() for at in np.flatnonzero(hits)) for hits in orders)
    assert wrong <= 0.05 * runs


def test_a_good_order_stops_long_before_the_end_and_when_it_was_foretold():
    hits = np.arange(2000) < 100
    needed = more_to_read(Draws.of_one_pile(hits[:150], 2000), 1850, allowed=11)
    assert bound(hits, 150 + needed) == 11 < bound(hits, 149 + needed)
    assert needed < 750


def test_a_late_find_takes_back_what_the_draws_had_shown():
    hits = np.arange(1000) < 50
    hits[700] = True
    assert bound(hits, 700) < 5 < bound(hits, 701)
