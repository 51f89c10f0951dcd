"""The arithmetic of the BAR paper, without its L² pairs.

By equation 9 the pair's Λ(x, y) is s(x) + s(y), where s(x) = −Σ log₂ p(xₜ) is the surprise of one vector.
"""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints

TIE = 1e-6  # bits; the paper accepts a tie, which rounding must not break
_IMPOSSIBLE = 1e5  # bits, for a probability of 0: beyond any threshold, yet finite


class Source(NamedTuple):
    """What each keyword adds to a document's surprise, in bits."""

    absent: Floats
    present: Floats

    @classmethod
    def of(cls, gamma: Floats, epsilon: float) -> "Source":
        """From equation 8's γ, the share of the documents that have each keyword."""
        gamma = gamma.clip(epsilon, 1 - epsilon)
        with np.errstate(divide="ignore"):
            return cls(*np.minimum(-np.log2([1 - gamma, gamma]), _IMPOSSIBLE))


def pair_threshold(surprises: Floats, alpha: float) -> float:
    """Equation 12's Λ_α, from the rising surprises of a category's L documents, by bisection."""
    wanted = _share_of(alpha, len(surprises) ** 2)
    low, high = 2 * surprises[0], 2 * surprises[-1]
    while high - low > TIE / 10 and wanted < len(surprises) ** 2:
        partners = surprises.searchsorted((low + high) / 2 - surprises, "right")
        # Each bound moves on to the nearest pair, which ends the search in about log L² steps.
        if partners.sum() >= wanted:
            high = (surprises + surprises[partners - 1])[partners > 0].max()
        else:
            low = (surprises + surprises.take(partners, mode="clip"))[partners < len(surprises)].min()
    return float(high)


def surprise_limit(surprises: Floats, alpha: float) -> float:
    """The greatest s(y) for which a share α of the category's documents x have Λ(x, y) ≤ Λ_α."""
    rising = np.sort(surprises)
    return pair_threshold(rising, alpha) - float(rising[_share_of(alpha, len(rising)) - 1]) + TIE


def mutual_information(inside: Ints, outside: Ints, own: int, others: int) -> Floats:
    """Between each token and a category, from how many of its `own` and of the `others` documents have it."""

    def spread(having: Ints, total: int) -> Floats:
        """`total` times the entropy of having the token."""
        counts = np.array([having, total - having])
        bits: Floats = -(counts * np.log2(np.maximum(counts, 1) / max(total, 1))).sum(axis=0)
        return bits

    everyone = own + others
    return (spread(inside + outside, everyone) - spread(inside, own) - spread(outside, others)) / everyone


def _share_of(alpha: float, count: int) -> int:
    """The fewest items that make up this share. In floating point 0.28 * 25 is a little over 7."""
    return max(1, math.ceil(alpha * count * (1 - 1e-12)))
