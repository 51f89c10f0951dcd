"""Sure answers for the common category hide at most a tenth of a rare one."""

import numpy as np
import pytest

from app.engine.decisions.rarity import rarity_of
from app.engine.decisions.thresholds import NEVER, sparing_the_rare, sure_thresholds
from app.engine.decisions.verdicts import Predictions, Standing, decide
from app.engine.rows import Rows


def scored(random, sizes):
    """A model that knows only a little: the truth, and true likelihoods."""
    labels = np.repeat(np.arange(len(sizes)), sizes)
    signals = random.normal(size=(len(labels), len(sizes))) + 1.5 * np.eye(len(sizes))[labels]
    odds = np.exp(1.5 * signals) * sizes
    return labels, (odds / odds.sum(axis=1, keepdims=True)).astype(np.float32)


def thresholds_of(random, sizes):
    """Before and after the rare ones are spared."""
    labels, likelihoods = scored(random, sizes)
    zeros = np.zeros(len(labels), np.float32)
    held = decide(Predictions(likelihoods, zeros, zeros.astype(int)), Standing(zeros == 0, zeros), None, 1)
    truth = Rows.from_dense(np.ones_like(likelihoods), np.eye(len(sizes), dtype=bool)[labels])
    before = sure_thresholds(held, truth, sizes, 0.95, checked=False)
    return before, sparing_the_rare(before, held, truth, sizes)


@pytest.mark.parametrize("sizes", [(900, 20), (900, 60), (1500, 300, 25)])
def test_new_texts_of_the_rarest_are_seldom_hidden_and_many_answers_stay_sure(sizes):
    random, sizes = np.random.default_rng(0), np.array(sizes)
    labels, likelihoods = scored(random, sizes * 20)
    before, after = np.array([thresholds_of(random, sizes) for _ in range(20)])[:, :, 0].T
    rarest, common = likelihoods[labels == len(sizes) - 1, :1], likelihoods[labels == 0, :1]
    assert (rarest >= after).mean() <= 0.1 < (rarest >= before).mean()
    assert (common >= after).mean() > 0.25


def test_the_common_category_is_never_sure_until_nine_rare_texts_can_show_that():
    random = np.random.default_rng(0)
    assert thresholds_of(random, np.array([500, 8]))[1][0] == NEVER
    assert thresholds_of(random, np.array([500, 9]))[1][0] < 1


@pytest.mark.parametrize("sizes", [(64, 36), (50, 40, 10), (0, 0)])
def test_nothing_is_rare_unless_one_category_has_most_texts_and_twice_as_many(sizes):
    assert rarity_of(np.array(sizes)) is None
