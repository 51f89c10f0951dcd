"""Finds where a column of unlabelled scores parts into low and high ones."""

import numpy as np

from ..arrays import Floats, sigmoid

_ROUNDS = 20
_FARTHEST = 2.0  # from 0; where scores form one heap, the boundary would wander off


def boundaries(odds: Floats) -> Floats:
    """For each column of guessed log odds, the value that is as likely to be high as low.

    It fits two normal distributions of one variance, by expectation maximisation from the guesses.
    """
    is_high, found = sigmoid(odds), np.zeros(odds.shape[1], np.float32)
    for _ in range(_ROUNDS):
        highs, lows = is_high.sum(axis=0) + 1e-3, (1 - is_high).sum(axis=0) + 1e-3
        high, low = (is_high * odds).sum(axis=0) / highs, ((1 - is_high) * odds).sum(axis=0) / lows
        variance = (is_high * (odds - high) ** 2 + (1 - is_high) * (odds - low) ** 2).mean(axis=0)
        slope = np.maximum(high - low, 1e-3) / (variance + 1e-3)
        found = (high + low) / 2 - np.log(highs / lows) / slope
        is_high = sigmoid(slope * (odds - found))
    return found.clip(-_FARTHEST, _FARTHEST)
