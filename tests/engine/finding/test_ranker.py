"""The ranker solves the regression that it states."""

import numpy as np

from app.engine.finding.ranker import Constants, Features, rank, words_of
from tests.support.piles import TRUTH


def test_it_orders_as_an_independent_ridge_regression_does():
    from sklearn.linear_model import Ridge

    random, texts = np.random.default_rng(0), [*TRUTH, "a cat purrs"]
    features = Features(words_of(texts), random.normal(size=(len(texts), 8)).astype(np.float32) / 3)
    unread = np.arange(len(TRUTH)) >= 30
    wanted = np.array([kind == "cats" for kind in TRUTH.values()]) & ~unread
    constants = Constants(
        meaning=np.median(features.words.lengths).item(), penalty=2, description=1, presumed=10
    )

    columns = np.hstack([features.words.to_dense(), features.meaning]) * 0.5**0.5
    columns = np.hstack([columns, np.ones((len(texts), 1))])
    rows = np.append(np.arange(40), len(TRUTH))
    signs = np.where(np.append(wanted, True)[rows], 1, -1)
    weights = np.where(signs > 0, 1, (signs > 0).sum() / (signs < 0).sum())
    scores = Ridge(2, fit_intercept=False).fit(columns[rows], signs, weights).predict(columns)
    order = rank(features, wanted, unread, constants)
    assert sorted(order) == list(range(30, len(TRUTH)))
    assert np.diff(scores[order]).max() < 1e-3


def test_a_description_that_shares_no_word_still_gives_every_text():
    texts = ["one text", "another text", "völlig anders"]
    features = Features(words_of(texts), np.zeros((3, 0), np.float32))
    assert sorted(rank(features, np.zeros(2, bool), np.ones(2, bool))) == [0, 1]
