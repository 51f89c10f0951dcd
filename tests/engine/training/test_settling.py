"""When a spot check stops the words from settling texts."""

import numpy as np
import pytest

from app.engine.scope.features import ScopeFeature
from app.engine.scope.fitting import CheckedRows
from app.engine.training.settling import forbids_settling


@pytest.mark.parametrize(
    ("wrong", "nones", "forbids"), [(0, 0, False), (2, 1, False), (20, 0, True), (0, 3, True)]
)
def test_words_settle_no_text_once_a_check_finds_them_wrong_or_finds_near_misses(wrong, nones, forbids):
    check = CheckedRows(
        np.zeros((100, len(ScopeFeature))), np.arange(100) >= wrong, np.zeros((nones, len(ScopeFeature)))
    )
    assert forbids_settling(check, np.ones(100 + nones, bool)) == forbids
