"""How many rows truly belong to each category, from a model's answers to all and a person's to a sample.

For each category the rows form two strata: those that the model gave it, and the others. The sample shows
how often each stratum is mistaken. This is the post-stratified form of prediction-powered inference. It
holds however wrong the model is, provided that the model has not learnt from the sample.

Arrays of shape (2, categories) have the stratum that was given the category first.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..decisions.thresholds import wilson_bound

Z = 1.96
# A category with only a text or two in the sample borrows this many texts' worth of the others' mistakes.
_BORROWED_BY_CATEGORY = 2.0
# A subgroup of rows, such as a month, borrows this many from all rows.
_BORROWED_BY_SUBGROUP = 10.0
# Where a subgroup's own sample shows no mistake, its mistakes are at most this many times as frequent as all
# rows' may be. By Markov's inequality few subgroups can exceed that.
_WORST_SUBGROUP = 3.0

Answer = frozenset[int]  # its categories, among which "none" has a number too


class Pool(NamedTuple):
    """Texts that got one answer from the model and one from a person, if any."""

    given: Answer
    true: Answer | None
    weight: float  # their rows or, in a sample, how many draws they are worth
    squares: float  # the sum of each text's weight squared


class Rates(NamedTuple):
    """(2, categories) each: how often a stratum is mistaken, and how often it may be."""

    value: Floats
    high: Floats


class Counts(NamedTuple):
    """(categories,) each. The true count lies from `low` to `high` 95 times in 100."""

    value: Floats
    low: Floats
    high: Floats


def estimate_counts(
    sample: Sequence[Pool], rest: Sequence[Pool], categories: int, whole: Rates | None = None
) -> tuple[Counts, Rates]:
    """The count of each category among those of the `rest` that nobody has labelled.

    The `rest` are the texts that the check could have drawn and did not. Their labels were not given at
    random, so they only set limits. For a subgroup, `whole` holds the rates of all rows.
    """
    drawn, wrong = _strata(sample, categories), _mistakes(sample, categories)
    sizes, found = _strata(rest, categories), _mistakes(rest, categories)
    unknown = _strata([each for each in rest if each.true is None], categories)
    rates = _ratio(wrong, drawn)

    # Both the sample and the rest differ from their stratum by chance, and more so if weights are uneven.
    sampled = np.minimum(drawn, _ratio(drawn**2, _strata(sample, categories, squares=True)))
    left = _ratio(sizes**2, _strata(rest, categories, squares=True))
    lows, highs = _bounds(rates, _ratio(sampled * left, sampled + left))
    if whole is None:
        usual = np.stack([np.full(categories, _ratio(wrong[0].sum(), drawn[0].sum())), rates[1]])
        likely = _shrunk(rates, sampled, usual, _BORROWED_BY_CATEGORY)
    else:
        likely = _shrunk(rates, sampled, whole.value, _BORROWED_BY_SUBGROUP)
        highs = np.where(wrong > 0, highs, np.minimum(highs, _WORST_SUBGROUP * whole.high))

    def remaining(mistakes: Floats) -> Floats:
        """The mistakes that nobody has found yet."""
        return np.clip(mistakes - found, 0, unknown)

    def count(too_many: Floats, too_few: Floats) -> Floats:
        """From the mistakes in the two strata."""
        counts: Floats = unknown[0] - too_many + too_few
        return counts

    def both(one: Floats, other: Floats) -> Floats:
        """Margins add like independent errors (Zou and Donner's MOVER), unless one rests on no sample."""
        return np.where((sampled >= 1).all(axis=0), np.hypot(one, other), one + other)

    middle, fewest, most = (remaining(sizes * each) for each in (rates, lows, highs))
    below, above = sizes * (rates - lows), sizes * (highs - rates)
    low = np.maximum(count(*middle) - both(above[0], below[1]), count(most[0], fewest[1]))
    high = np.minimum(count(*middle) + both(below[0], above[1]), count(fewest[0], most[1]))
    value = count(*remaining(sizes * likely + _mistakes(_surplus(sample, rest), categories)))
    return Counts(value, low, high), Rates(likely, highs)


def wilson_interval(hits: Floats, total: Floats) -> tuple[Floats, Floats]:
    """The continuity correction of half a text keeps its coverage at 95% for shares near 0 and 1 too."""
    low = np.where(hits > 0, wilson_bound(np.maximum(hits - 0.5, 0), total, -Z), 0)
    high = np.where(hits < total, wilson_bound(np.minimum(hits + 0.5, total), total, Z), 1)
    return low, high


def difference_interval(one: Counts, rows: int, other: Counts, other_rows: int) -> Counts:
    """How far one subgroup's shares lie above another's (Newcombe's method).

    It allows for the doubt in each estimate, and for the chance by which these rows came and no others.
    """

    def margins(counts: Counts, total: int) -> Counts:
        lucky, unlucky = wilson_interval(counts.value.clip(0, total), np.array(float(total)))
        share, low, high = (each / total for each in counts)
        return Counts(share, np.hypot(share - low, share - lucky), np.hypot(high - share, unlucky - share))

    ours, theirs = margins(one, rows), margins(other, other_rows)
    gap = ours.value - theirs.value
    low, high = gap - np.hypot(ours.low, theirs.high), gap + np.hypot(ours.high, theirs.low)
    return Counts(gap, low.clip(-1), high.clip(max=1))


def _surplus(sample: Sequence[Pool], rest: Sequence[Pool]) -> Iterable[Pool]:
    """For each pair of a given and a true answer, what people have found beyond the sample's estimate."""
    scale = sum(each.weight for each in rest) / max(sum(each.weight for each in sample), 1e-12)
    surplus: Counter[tuple[Answer, Answer | None]] = Counter()
    for pools, factor in ((rest, 1.0), (sample, -scale)):
        for each in pools:
            surplus[each.given, each.true] += factor * each.weight  # type: ignore[assignment]
    return (Pool(given, true, rows, 0) for (given, true), rows in surplus.items() if rows > 0)


def _strata(pools: Iterable[Pool], categories: int, *, squares: bool = False) -> Floats:
    given, total = np.zeros(categories), 0.0
    for each in pools:
        weight = each.squares if squares else each.weight
        total += weight
        for category in each.given:
            given[category] += weight
    return np.stack([given, np.maximum(total - given, 0)])


def _mistakes(pools: Iterable[Pool], categories: int) -> Floats:
    mistakes = np.zeros((2, categories))
    for given, true, weight, _ in pools:
        for category in () if true is None else given ^ true:
            mistakes[0 if category in given else 1, category] += weight
    return mistakes


def _ratio(above: Floats, below: Floats) -> Floats:
    """0 where there is nothing to divide by."""
    return np.where(below > 1e-9, above / np.maximum(below, 1e-9), 0)


def _shrunk(rates: Floats, texts: Floats, towards: Floats, borrowed: float) -> Floats:
    shrunk: Floats = (texts * rates + borrowed * towards) / (texts + borrowed)
    return shrunk


def _bounds(rates: Floats, texts: Floats) -> tuple[Floats, Floats]:
    """Wilson's interval of a rate that was seen in so many texts. With none, the rate can be anything.

    It is too short towards 0 after a hit or two, and likewise towards 1. That end moves by half a text.
    """
    rates = rates.clip(0, 1)
    hits = rates * texts
    fewer = np.maximum(hits - 0.5 * (rates <= 0.5), 0)
    more = np.minimum(hits + 0.5 * (rates >= 0.5), texts)
    return wilson_bound(fewer, texts, -Z), wilson_bound(more, texts, Z)
