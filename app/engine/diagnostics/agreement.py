"""How well answers agree beyond chance: Krippendorff's alpha and Cohen's kappa, with their ranges.

Both are 1 - observed disagreement / the disagreement that chance would give. Two answers disagree by the
number of categories that only one of them has. With one category a text that gives the usual nominal
coefficients. With several it pools the categories' own, as De Vries and others (2008) do for kappa.
"""

from collections.abc import Callable, Hashable, Sequence, Set
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .prevalence import wilson_interval

Codings = Sequence[Set[Hashable]]  # that people have given to one text

_NOTHING = 1e-9


class Agreement(NamedTuple):
    """1 is perfect and 0 is chance. There is no value if all answers are the same, or if there are none."""

    value: float | None
    low: float = -1
    high: float = 1


def krippendorff_alpha(texts: Sequence[Codings]) -> Agreement:
    """Among people. A text with a single answer says nothing."""
    texts = [answers for answers in texts if len(answers) > 1]
    people = np.array([len(answers) for answers in texts], float)[:, None]
    [chosen] = _counts(texts)

    def disagreements(within: Floats, answers: Floats, totals: Floats) -> tuple[Floats, Floats]:
        between = 2 * totals * (answers - totals) / (answers - 1)
        return (within / answers)[:, 0], (between / answers).sum(axis=1)

    within = (2 * chosen * (people - chosen) / (people - 1)).sum(axis=1, keepdims=True)
    return _agreement(disagreements, within, people, chosen)


def cohen_kappa(model: Codings, texts: Sequence[Codings]) -> Agreement:
    """Between a model and people. Where they gave a text several answers, each has an equal part of it."""
    people = np.array([len(answers) for answers in texts], float)[:, None]
    given, chosen = _counts([[answer] for answer in model], texts)
    chosen /= people

    def disagreements(apart: Floats, size: Floats, ours: Floats, theirs: Floats) -> tuple[Floats, Floats]:
        return (apart / size)[:, 0], _apart(ours / size, theirs / size)[:, 0]

    return _agreement(disagreements, _apart(given, chosen), np.ones_like(people), given, chosen)


def _apart(one: Floats, other: Floats) -> Floats:
    """(rows, 1) from two arrays of (rows, categories) that say how likely each category is to be chosen."""
    apart: Floats = (one * (1 - other) + other * (1 - one)).sum(axis=1, keepdims=True)
    return apart


def _counts(*sides: Sequence[Codings]) -> Floats:
    """(sides, texts, categories): how many of a text's answers have each category that occurs."""
    columns: dict[Hashable, int] = {}
    cells = [
        (side, text, columns.setdefault(category, len(columns)))
        for side, texts in enumerate(sides)
        for text, answers in enumerate(texts)
        for answer in answers
        for category in answer
    ]
    counts = np.zeros((len(sides), len(sides[0]), len(columns)))
    np.add.at(counts, tuple(np.array(cells, int).reshape(-1, 3).T), 1)
    return counts


def _agreement(disagreements: Callable[..., tuple[Floats, Floats]], *parts: Floats) -> Agreement:
    """`parts` have a row for each text. `disagreements` gives the observed and the expected from their sums.

    The range treats (1 - value) / 2 as a share. It is Wilson's interval for the number of texts at which a
    share would vary as much as the jackknife shows (Korn and Graubard, 1998).
    """
    texts = len(parts[0])
    if texts < 2:
        return Agreement(None)
    sums = [each.sum(axis=0, keepdims=True) for each in parts]
    [observed], [expected] = disagreements(*sums)
    if expected < _NOTHING:
        return Agreement(None)
    share = observed / expected / 2
    seen, by_chance = disagreements(*(total - each for total, each in zip(sums, parts, strict=True)))
    variance = (texts - 1) * (seen / np.maximum(by_chance, _NOTHING) / 2).var()

    # The jackknife sees no variance in a sample without a disagreement. But one more would raise the share
    # by 1 / (texts * expected), so the sample is worth no more texts than that.
    worth = min(texts * expected, share * (1 - share) / variance if variance > _NOTHING else np.inf)
    least, most = wilson_interval(np.array(share * worth), np.array(worth))
    return Agreement(float(1 - 2 * share), float(1 - 2 * most), float(1 - 2 * least))
