"""How many texts truly belong to each category, from a model's answers to all and a person's to a sample.

For each category the texts form two strata: those that the model gave it, and the others. The sample
shows how much of each stratum truly belongs. This is the post-stratified form of prediction-powered
inference. It holds however wrong the model is, provided that the model has not learnt from the sample.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats
from ..decisions.thresholds import wilson_bound

_Z = 1.96
# A category with only a text or two in the sample borrows this many texts' worth of the others' precision.
_BORROWED_TEXTS = 2.0


class Sample(NamedTuple):
    given: Flags  # (texts, categories) by the model
    true: Flags  # (texts, categories) by a person
    weights: Floats  # (texts,) how many rows each stands for


class Unchecked(NamedTuple):
    """The rest of the population from which the sample was drawn, each text with the same chance."""

    given: Floats  # (categories,) the weight of the texts that the model gave each
    weights: Floats  # (texts,)


class Counts(NamedTuple):
    """(categories,) each. The true count lies from `low` to `high` 95 times in 100."""

    value: Floats
    low: Floats
    high: Floats


def estimate_counts(sample: Sample, unchecked: Unchecked, *, exclusive: bool) -> Counts:
    """The weight of each category in the whole population. If they are `exclusive`, the values add up."""
    seen = sample.weights @ sample.true
    if not len(unchecked.weights):
        return Counts(seen, seen, seen)
    rest = unchecked.weights.sum()
    sizes = np.stack([unchecked.given, rest - unchecked.given])  # (stratum, categories)
    within = np.stack([sample.given, ~sample.given])  # (stratum, texts, categories)
    checked, weighed = within.sum(axis=1), sample.weights @ within
    rates = (sample.weights @ (within & sample.true)) / np.maximum(weighed, 1e-12)

    # Both the sample and the rest differ from their stratum by chance, and more so if weights are uneven.
    everyone = np.concatenate([sample.weights, unchecked.weights])
    unevenness = np.square(everyone).mean() / everyone.mean() ** 2
    left = np.maximum(sizes / unchecked.weights.mean(), 1)
    lows, highs = _bounds(rates, checked * left / (checked + left) / unevenness)

    # The strata's margins add like independent errors (Zou and Donner's MOVER).
    middle = (sizes * rates).sum(axis=0)
    low = middle - np.hypot(*(sizes * (rates - lows)))
    high = middle + np.hypot(*(sizes * (highs - rates)))

    precision = (checked[0] @ rates[0]) / max(checked[0].sum(), 1)
    steadied = (checked[0] * rates[0] + _BORROWED_TEXTS * precision) / (checked[0] + _BORROWED_TEXTS)
    value = sizes[0] * steadied + sizes[1] * rates[1]
    if exclusive and value.any():
        value *= rest / value.sum()
    return Counts(seen + value, seen + np.minimum(low, value), seen + np.maximum(high, value))


def _bounds(rates: Floats, texts: Floats) -> tuple[Floats, Floats]:
    """Wilson's interval of a rate that was seen in so many texts. With none, the rate can be anything.

    It is too short towards 0 after a hit or two, and likewise towards 1. That end moves by half a text.
    """
    hits = rates * texts
    fewer = np.maximum(hits - 0.5 * (rates <= 0.5), 0)
    more = np.minimum(hits + 0.5 * (rates >= 0.5), texts)
    return wilson_bound(fewer, texts, -_Z), wilson_bound(more, texts, _Z)
