"""Chooses the thresholds of verdicts from held-out answers."""

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..rows import Rows
from .verdicts import Answers, Opinions, Thresholds

NEVER = 2.0  # a threshold that no likelihood reaches
_ALWAYS = -1e30  # one that every fit reaches
_FEWEST_EXAMPLES = 3  # of a category whose answers can be sure
_COIN_FLIP = 0.5  # no lower likelihood is sure
_SAFETY = 1.0  # standard errors by which held-out answers must beat the target
_SMALL_SAMPLE = 400  # with so many held-out documents, likelihoods may promise only half the errors allowed
_FEW_JUDGED = 150
_RARE_BELOW = 30  # examples
_TAIL, _SHORTEST_TAIL = 5, 8  # the lowest fifth of the fits, if that is so many
_REFUSED_SHARE = 0.007  # of documents that do have a category, so many may be told that they fit none


def wilson_bound(right: Floats | Ints, total: Floats | Ints, errors: float) -> Floats:
    """The share that lies this many standard errors above right / total, or below for a negative number."""
    spread = errors * np.sqrt(right * (total - right) / np.maximum(total, 1) + errors**2 / 4)
    bound: Floats = (right + errors**2 / 2 + spread) / (total + errors**2)
    return bound


def choose_thresholds(
    held: Opinions, truth: Rows, sizes: Ints, multi_label: bool, by_meaning: bool
) -> Thresholds:
    give_from = _give_thresholds(held.likelihoods, truth, sizes) if multi_label else None
    return Thresholds(_match_threshold(held, truth, by_meaning), give_from)


def _match_threshold(held: Opinions, truth: Rows, by_meaning: bool) -> float:
    """A fit that few documents with a category fall below."""
    order = held.fit.argsort(kind="stable")[: int(np.isfinite(held.fit).sum()) // _TAIL]
    expected = truth.height * _REFUSED_SHARE
    refused = order[: max(int(expected) - 1, 0)]
    if not by_meaning:
        # A low score from words may only mean a close contest, so refuse no further than guessing fails.
        right = truth.has(refused, held.likelihoods[refused].argmax(axis=1))
        refused = refused[(right.cumsum() < 0.5 * np.arange(1, len(refused) + 1)) & (truth.width > 2)]
    elif not len(refused) and len(order) >= _SHORTEST_TAIL:
        # Too few documents reach that far down, so follow the tail of their fits as an exponential one.
        tail = held.fit[order]
        return float(min(tail[0], tail[-1] - (tail[-1] - tail[:-1]).mean() * np.log(len(tail) / expected)))
    return float(held.fit[refused[-1]]) if len(refused) else _ALWAYS


def _give_thresholds(likelihoods: Floats, truth: Rows, sizes: Ints) -> Floats:
    """The cut with the best F1 over all categories, lowered for rare ones to give them a fair chance."""
    cuts = np.linspace(0.5, 0.1, 17)
    is_best = likelihoods == likelihoods.max(axis=1, keepdims=True)
    rows, categories = ((likelihoods >= cuts[-1]) | is_best).nonzero()
    given = np.where(is_best[rows, categories], 1, likelihoods[rows, categories]) >= cuts[:, None]
    f1 = (given & truth.has(rows, categories)).sum(axis=1) / (given.sum(axis=1) + len(truth.columns) + 1)
    thresholds: Floats = cuts[f1.argmax()] * np.clip(sizes / _RARE_BELOW, 0.1, 1) ** 0.4
    return thresholds.astype(np.float32)


def sure_thresholds(held: Answers, truth: Rows, sizes: Ints, targets: list[float]) -> Floats:
    """(targets, categories) the likelihood from which an answer is right as often as each target asks."""
    given = held.given
    owners = given.owners
    weakest = np.ones(given.height, np.float32)
    np.minimum.at(weakest, owners, given.values)
    # One entry for each category given, from the surest document to the least sure.
    order = (-weakest[owners]).argsort(kind="stable")
    order = order[~held.torn[owners[order]]]
    confidence, categories = weakest[owners[order]], given.columns[order]
    right = truth.has(owners[order], categories)

    # Among many categories some miss the target by chance, so more standard errors make a clear miss.
    clearly = 0.6 + np.sqrt(2 * np.log(given.width))
    thresholds = np.empty((len(targets), given.width), np.float32)
    for row, target in zip(thresholds, targets, strict=True):
        row[:] = common = _lowest_confidence(confidence, right, target, truth.height)
        sure = confidence >= common
        totals = np.bincount(categories[sure], minlength=given.width)
        hits = np.bincount(categories[sure & right], minlength=given.width)
        for category in (wilson_bound(hits, totals, clearly) < target).nonzero()[0]:
            # Its threshold rises until the miss is no longer clear, and never means twice the errors allowed.
            slack = min(clearly * np.sqrt(target * (1 - target) / totals[category]), 1 - target)
            own = sure & (categories == category)
            row[category] = max(
                common, _lowest_confidence(confidence[own], right[own], target - slack, truth.height)
            )
    thresholds[:, sizes < _FEWEST_EXAMPLES] = NEVER
    return thresholds


def _lowest_confidence(confidence: Floats, right: Flags, target: float, judged: int) -> float:
    """Given answers by falling confidence, how far down they still meet the target."""
    # A few held-out answers say little about doubtful texts, so with few the floor is near the target.
    floor = _COIN_FLIP + (target - _COIN_FLIP) * _FEW_JUDGED / (_FEW_JUDGED + judged)
    totals = np.arange(1, len(right) + 1)
    meets = wilson_bound(right.cumsum(), totals, -_SAFETY) >= target
    if len(right) and meets[-1]:
        # Even the least sure answers pass, so a likelihood as high as the target speaks for itself.
        return max(min(float(confidence[-1]), target), floor)
    # Among many cuts some pass by luck, so the likelihoods must promise as much, and more in a small sample.
    meets &= (1 - confidence).cumsum() / totals <= (1 - target) * judged / (judged + _SMALL_SAMPLE)
    meets[:-1] &= confidence[1:] < confidence[:-1]  # a threshold cannot part equal confidences
    return max(float(confidence[meets][-1]), floor) if meets.any() else NEVER
