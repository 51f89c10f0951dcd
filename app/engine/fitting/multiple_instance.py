"""Multiple-instance learning: a text has a category if a passage of it has, and only texts have labels."""

import numpy as np

from .. import tuned
from ..arrays import Floats, Ints, sigmoid, starts_of

_SHARPNESS = 2.0  # of the soft maximum; it lets the next best passages learn a little too
# Among many passages some score high by chance, so the odds of a text fall as it grows beyond this many.
_USUAL_PASSAGES, _LENGTH_PENALTY = 15, 1.25
_STEPS = 40


def pool(odds: Floats, lengths: Ints) -> tuple[Floats, Floats]:
    """From the log odds of (passages, categories), those of the texts, and each passage's share in them."""
    starts = starts_of(lengths)[:-1]
    best = np.maximum.reduceat(odds, starts)
    weights = np.exp(_SHARPNESS * (odds - best.repeat(lengths, axis=0)))
    totals = np.add.reduceat(weights, starts)
    by_chance = _LENGTH_PENALTY * np.log(np.maximum(lengths / _USUAL_PASSAGES, 1), dtype=np.float32)
    return best + np.log(totals) / _SHARPNESS - by_chance[:, None], weights / totals.repeat(lengths, axis=0)


def fit_corrections(
    vectors: Floats, prior: Floats, lengths: Ints, truth: Floats, is_known: Floats
) -> tuple[Floats, Floats]:
    """Weights and biases that, added to the passages' `prior` log odds, best give their texts' labels.

    It is a penalised logistic regression on the pooled odds, fitted by Nesterov's accelerated gradient.
    `vectors` is (passages, dimensions) and centred. `truth` and `is_known` are (texts, categories).
    """
    features = np.hstack([vectors, np.ones((len(vectors), 1), np.float32)])
    penalties = np.array(
        [tuned.PASSAGES_WEIGHT_PENALTY] * vectors.shape[1] + [tuned.PASSAGES_BIAS_PENALTY], np.float32
    )[:, None]
    # A step is the inverse of the most that the loss can curve, with each text as its passages' average.
    weighted = features / np.sqrt(lengths.repeat(lengths), dtype=np.float32)[:, None]
    step = np.linalg.inv(weighted.T @ weighted / 2 + np.diagflat(penalties))

    point = ahead = np.zeros((features.shape[1], truth.shape[1]), np.float32)
    for done in range(_STEPS):
        odds, shares = pool(prior + features @ ahead, lengths)
        errors = ((sigmoid(odds) - truth) * is_known).repeat(lengths, axis=0) * shares
        point, before = ahead - step @ (features.T @ errors + penalties * ahead), point
        ahead = point + done / (done + 3) * (point - before)
    return point[:-1], point[-1]
