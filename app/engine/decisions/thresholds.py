"""Chooses the thresholds of verdicts from held-out answers."""

import numpy as np

from ...records.settings import least_sure_likelihood
from .. import tuned
from ..arrays import Flags, Floats, Ints, sigmoid
from ..rows import Rows
from .rarity import MOST_HIDDEN, rarity_of
from .verdicts import Decisions, SureRule

NEVER = 2.0  # a threshold that no likelihood reaches

_FEWEST_EXAMPLES = 3  # of a category whose answers can be sure
# Standard errors by which held-out answers must beat the target. With ten examples a category, none made up
# to 15% more of the answers sure, and those were right up to 2 points less often.
_SAFETY_ERRORS = 1.0
# With so many held-out documents, likelihoods may promise only half the errors allowed. On sets of 50 to 200
# examples, that withheld up to 10% of the answers for 0.3 points of precision.
_SMALL_SAMPLE = 400
_CLEAR_MISS_ERRORS = 0.6  # standard errors beyond the miss that the unluckiest category would have by chance

_GIVING_CUTS = np.linspace(0.5, 0.1, 17)  # ties go to the strictest
# A category is rare with fewer examples than this, or than the mean. Below a least share it is no rarer.
_RARE_BELOW, _LEAST_RARITY = 30, 0.1


def wilson_bound(right: Floats | Ints, total: Floats | Ints, errors: float) -> Floats:
    """The share that lies this many standard errors above right / total, or below for a negative number."""
    spread = errors * np.sqrt(right * (total - right) / np.maximum(total, 1) + errors**2 / 4)
    bound: Floats = (right + errors**2 / 2 + spread) / (total + errors**2)
    return bound


def give_thresholds(likelihoods: Floats, truth: Rows, sizes: Ints) -> Floats:
    """The cut with the best F1 over all categories, lowered for rare ones to give them a fair chance."""
    cuts = _GIVING_CUTS
    is_best = likelihoods == likelihoods.max(axis=1, keepdims=True)
    rows, categories = ((likelihoods >= cuts[-1]) | is_best).nonzero()
    given = np.where(is_best[rows, categories], 1, likelihoods[rows, categories]) >= cuts[:, None]
    right = (given & truth.has(rows, categories)).sum(axis=1)
    half_f1 = right / (given.sum(axis=1) + len(truth.columns) + 1)
    # For true likelihoods the best cut is half the best F1. Among few examples, a lower one wins by luck.
    cut = max(cuts[half_f1.argmax()], half_f1.max())
    usual = max(min(_RARE_BELOW, sizes.max()), sizes.mean(), 1)  # categories are rare only beside larger ones
    rarity = np.clip(sizes / usual, _LEAST_RARITY, 1)
    thresholds: Floats = cut * np.where(sizes > 0, rarity, 1) ** tuned.SEVERAL_RARITY_POWER
    return thresholds.astype(np.float32)


def sure_thresholds(held: Decisions, truth: Rows, sizes: Ints, target: float, *, checked: bool) -> Floats:
    """For each category, the likelihood from which giving it is right as often as the target asks.

    If spot checks have `checked` that, held-out examples serve only to find categories that miss the target.
    """
    given = held.given
    order = (-given.values).argsort(kind="stable")
    order = order[~held.ambiguous[order]]
    confidence, categories = given.values[order], given.columns[order]
    right = truth.has(given.owners[order], categories)
    floor = least_sure_likelihood(target)
    common = floor if checked else max(_lowest_confidence(confidence, right, target, truth.height), floor)
    thresholds = np.full(given.width, common, np.float32)

    sure = confidence >= common
    totals = np.bincount(categories[sure], minlength=given.width)
    hits = np.bincount(categories[sure & right], minlength=given.width)
    # Among many categories some miss the target by chance, so more standard errors make a clear miss.
    clearly = _CLEAR_MISS_ERRORS + np.sqrt(2 * np.log(given.width))
    for category in (wilson_bound(hits, totals, clearly) < target).nonzero()[0]:
        # Its threshold rises until the miss is no longer clear, and never means twice the errors allowed.
        slack = min(clearly * np.sqrt(target * (1 - target) / totals[category]), 1 - target)
        own = sure & (categories == category)
        lowest = _lowest_confidence(confidence[own], right[own], target - slack, truth.height)
        thresholds[category] = max(common, lowest)
    if not checked:
        thresholds[sizes < _FEWEST_EXAMPLES] = NEVER
    return thresholds


def sparing_the_rare(thresholds: Floats, held: Decisions, truth: Rows, sizes: Ints) -> Floats:
    """Raises the common category's threshold until its sure answers hide little of each rare one."""
    if not (rarity := rarity_of(sizes)):
        return thresholds
    given, counts = held.given, truth.column_counts()
    as_common = given.with_values(given.values * (given.columns == rarity.common)).sums().astype(np.float32)

    def may_hide(total: int) -> int:
        """Of so many held-out texts. It is -1 if they are too few to show anything."""
        bounds = wilson_bound(np.arange(total + 1), np.array(total), _SAFETY_ERRORS)
        return int((bounds <= MOST_HIDDEN).sum()) - 1

    least = NEVER if may_hide(counts[rarity.is_rare].sum()) < 0 else thresholds[rarity.common]
    for rare in np.flatnonzero(rarity.is_rare & (counts > 0)):
        falling = np.sort(as_common[truth.owners[truth.columns == rare]])[::-1]
        least = max(least, np.nextafter(falling[max(may_hide(counts[rare]), 0)], np.float32(NEVER)))
    return np.where(np.arange(len(sizes)) == rarity.common, least, thresholds).astype(np.float32)


def whole_threshold(held: Decisions, is_right: Flags, rule: SureRule) -> float:
    """From which a document whose given categories pass the `rule` is wholly right as often as it asks."""
    rows = np.flatnonzero(held.sure(rule))
    rows = rows[(-held.whole[rows]).argsort(kind="stable")]
    lowest = _lowest_confidence(held.whole[rows], is_right[rows], rule.target_precision, len(is_right))
    return max(lowest, least_sure_likelihood(rule.target_precision))


def checked_threshold(odds: Floats, right: Flags, target: float) -> float:
    """From the fitted log odds that checked answers are right, the lowest at which they keep the promise."""
    order = (-odds).argsort(kind="stable")
    likelihoods, totals = sigmoid(odds[order]), np.arange(1, len(order) + 1)
    # The fit and the count each err by themselves, so both must agree.
    meets = (likelihoods.cumsum() / totals >= target) & (right[order].cumsum() / totals >= target)
    # A fit to so few answers is rough, so the last ones stand halfway between the usual floor and the target.
    meets &= likelihoods >= (least_sure_likelihood(target) + target) / 2
    return (
        float(odds[order][meets][-1])
        if meets.any()
        else max(float(np.log(target / (1 - target))), float(odds.max()))
    )


def _lowest_confidence(confidence: Floats, right: Flags, target: float, judged: int) -> float:
    """Given answers by falling confidence, how far down they still meet the target."""
    totals = np.arange(1, len(right) + 1)
    meets = wilson_bound(right.cumsum(), totals, -_SAFETY_ERRORS) >= target
    if len(right) and meets[-1]:
        # Even the least sure answers pass, so a likelihood as high as the target speaks for itself.
        return min(float(confidence[-1]), target)
    # Among many cuts some pass by luck, so the likelihoods must promise as much, and more in a small sample.
    meets &= (1 - confidence).cumsum() / totals <= (1 - target) * judged / (judged + _SMALL_SAMPLE)
    meets[:-1] &= confidence[1:] < confidence[:-1]  # a threshold cannot part equal confidences
    return float(confidence[meets][-1]) if meets.any() else NEVER
