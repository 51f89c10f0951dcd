"""What a spot check changes in a scope."""

import numpy as np
import pytest

from app.engine.decisions.out_of_scope import Clue
from app.engine.decisions.scope_fitting import Check, Clues, fit_scope


def likely_clues(count, words):
    clues = np.random.default_rng(0).random((count, len(Clue)), np.float32)
    clues[:, Clue.WORDS], clues[:, Clue.ODDS] = words, 5
    return clues


@pytest.mark.parametrize(("wrong", "settles"), [(0, True), (20, False)])
def test_words_settle_no_text_once_a_check_finds_their_likely_answers_wrong(wrong, settles):
    held, none = likely_clues(1000, 0.75), likely_clues(0, 0)
    clues = Clues(held, likely_clues(50, 0.1), none, none, np.zeros(1), None)
    scope, _ = fit_scope(
        clues, Check(held[:100], np.arange(100) >= wrong, none), np.array([500, 500]), [0.95]
    )
    assert (scope.familiar_words_from <= 0.75) == settles
