"""Chooses the thresholds of verdicts from held-out answers."""

import numpy as np

from .arrays import Flags, Floats, Ints
from .rows import Rows
from .verdicts import Answers, Opinions, Thresholds

NEVER = 2.0  # a threshold that no likelihood reaches
_COIN_FLIP = 0.6  # no lower likelihood is sure
_SAFETY = 1.0  # standard errors by which held-out answers must beat the target
_CLEARLY = 2.0  # standard errors by which a category must miss it to get a threshold of its own
_REFUSED_SHARE = 0.012  # of documents that do have a category, so many may be told that they fit none


def wilson_bound(right: Floats | Ints, total: Floats | Ints, errors: float) -> Floats:
    """The share that lies this many standard errors above right / total, or below for a negative number."""
    spread = errors * np.sqrt(right * (total - right) / np.maximum(total, 1) + errors**2 / 4)
    bound: Floats = (right + errors**2 / 2 + spread) / (total + errors**2)
    return bound


def is_true(truth: Rows, rows: Ints, categories: Ints) -> Flags:
    """Whether each of these documents has the category beside it."""
    return np.isin(rows * truth.width + categories, truth.owners * truth.width + truth.columns)


def choose_thresholds(held: Opinions, truth: Rows, multi_label: bool) -> Thresholds:
    return Thresholds(
        _match_threshold(held.fit), _give_thresholds(held.likelihoods, truth) if multi_label else None
    )


def _match_threshold(fits: Floats) -> float:
    place = int(len(fits) * _REFUSED_SHARE) - 1
    return float(np.sort(fits)[place]) if place >= 0 else -1e30


def _give_thresholds(likelihoods: Floats, truth: Rows) -> Floats:
    """The cut with the best F1 over all categories."""
    cuts = np.linspace(0.5, 0.1, 17)
    is_best = likelihoods == likelihoods.max(axis=1, keepdims=True)
    rows, categories = ((likelihoods >= cuts[-1]) | is_best).nonzero()
    given = np.where(is_best[rows, categories], 1, likelihoods[rows, categories]) >= cuts[:, None]
    f1 = (given & is_true(truth, rows, categories)).sum(axis=1) / (given.sum(axis=1) + len(truth.columns) + 1)
    return np.full(truth.width, cuts[f1.argmax()], np.float32)


def sure_thresholds(held: Answers, truth: Rows, targets: list[float]) -> Floats:
    """(targets, categories) the likelihood from which an answer is right as often as each target asks."""
    given = held.given
    owners = given.owners
    weakest = np.ones(given.height, np.float32)
    np.minimum.at(weakest, owners, given.values)
    # One entry for each category given, from the surest document to the least sure.
    order = (-weakest[owners]).argsort(kind="stable")
    confidence, categories = weakest[owners[order]], given.columns[order]
    right = is_true(truth, owners[order], categories)

    thresholds = np.empty((len(targets), given.width), np.float32)
    for row, target in zip(thresholds, targets, strict=True):
        row[:] = common = _lowest_confidence(confidence, right, target)
        sure = confidence >= common
        totals = np.bincount(categories[sure], minlength=given.width)
        hits = np.bincount(categories[sure & right], minlength=given.width)
        for category in (wilson_bound(hits, totals, _CLEARLY) < target).nonzero()[0]:
            own = sure & (categories == category)
            row[category] = _lowest_confidence(confidence[own], right[own], target)
    thresholds[:, truth.column_counts() == 0] = NEVER
    return thresholds


def _lowest_confidence(confidence: Floats, right: Flags, target: float) -> float:
    """Given answers by falling confidence, how far down they still meet the target."""
    meets = wilson_bound(right.cumsum(), np.arange(1, len(right) + 1), -_SAFETY) >= target
    meets[:-1] &= confidence[1:] < confidence[:-1]  # a threshold cannot part equal confidences
    if not meets.any():
        return NEVER
    lowest = float(confidence[meets][-1])
    # Where even the least sure answers were right, a likelihood as high as the target speaks for itself.
    return max(min(lowest, target) if meets[-1] else lowest, _COIN_FLIP)
