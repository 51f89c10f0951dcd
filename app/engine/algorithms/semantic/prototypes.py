"""Linear discriminant analysis, with each category's name as a prior on where its texts lie.

    text = shared + own[category] + noise        own[category] ≈ strength · name[category]

A name counts as much as a few examples, so it decides while there are none and fades as they come. The
constants were chosen on the training files of sixteen sets, with 0 to 30 examples a category.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, unit_rows
from ...rows import Rows
from .heads import LinearHead

# A name's worth in examples. Few categories are broad ones, of which a single example says little.
_FEWEST_NAME_EXAMPLES, _MOST_NAME_EXAMPLES, _BREADTH = 4, 12, 50
# How far texts lie along their name's direction, and the examples that it takes to move that belief halfway.
_USUAL_STRENGTH, _STRENGTH_EXAMPLES = 0.3, 30
# Likewise, the examples that it takes to believe that all texts lean towards some of the names.
_LEAN_EXAMPLES = 12
# No category counts for more than so many times the examples of a small one, or it would draw all texts.
_MOST_IMBALANCE = 4
_LEAST_SHRINKAGE = 0.5  # of the covariance; 1 lost 2 to 4 points on intents, and 0.2 gained nothing

# It makes scores into about true likelihoods, where nothing can be held out to fit that.
INVERSE_TEMPERATURE = 55.0


class Moments(NamedTuple):
    """All that a discriminant needs of some weighted texts. Those of two sets of texts add up."""

    counts: Floats  # (categories,)
    sums: Floats  # (categories, dimensions)
    scatter: Floats  # (dimensions, dimensions)

    @classmethod
    def of(cls, vectors: Floats, labels: Rows) -> "Moments":
        """From (texts, dimensions) vectors. A text with several categories counts for each."""
        members = labels.transposed()
        sums, filled = np.zeros((labels.width, vectors.shape[1]), np.float32), members.lengths.nonzero()[0]
        sums[filled] = np.add.reduceat(vectors[members.columns], members.starts[filled])
        weighted = vectors * np.sqrt(labels.lengths, dtype=np.float32)[:, None]
        return cls(members.lengths.astype(np.float32), sums, weighted.T @ weighted)

    @property
    def means(self) -> Floats:
        """Zeros for a category with no texts."""
        counts = self.counts[:, None]
        means: Floats = np.divide(self.sums, counts, out=np.zeros_like(self.sums), where=counts > 1e-3)
        return means

    def plus(self, other: "Moments", times: float = 1) -> "Moments":
        return Moments(*(own + times * added for own, added in zip(self, other, strict=True)))


class Names(NamedTuple):
    """(categories, dimensions) unit vectors, or zeros for a category whose name says nothing."""

    vectors: Floats
    contrasts: Floats  # with half of what all the names share taken off
    basis: Floats  # (rank, dimensions) of the contrasts

    @classmethod
    def of(cls, vectors: Floats) -> "Names":
        is_named = vectors.any(axis=1, keepdims=True)
        contrasts = unit_rows(vectors - vectors.sum(axis=0) / max(int(is_named.sum()), 2) / 2) * is_named
        lengths, directions = np.linalg.eigh(contrasts.T @ contrasts)
        return cls(vectors, contrasts, directions.T[lengths > 1e-4])

    def blank(self) -> "Names":
        return Names(np.zeros_like(self.vectors), np.zeros_like(self.vectors), self.basis[:0])


def fit_discriminant(moments: Moments, names: Names, view: int = 0, *, by_angle: bool = False) -> LinearHead:
    """`by_angle` ignores how far out each category lies, which wrong guesses distort."""
    shared, own = _locate(moments, names)
    weights = np.linalg.solve(_noise(moments), own.T).astype(np.float32)  # (dimensions, categories)
    distances = (own * weights.T).sum(axis=1)  # squared, from the shared point
    if by_angle:
        weights /= np.sqrt(distances) + 1e-9
        return LinearHead(weights, -(shared @ weights), view)
    return LinearHead(weights, -(shared @ weights) - distances / 2, view)


def _locate(moments: Moments, names: Names) -> tuple[Floats, Floats]:
    """What all texts share, and (categories, dimensions) what is each category's own."""
    means, contrasts = moments.means, names.contrasts
    small = np.quantile(moments.counts, 0.25, method="lower")
    counts = np.minimum(moments.counts, 1 + _MOST_IMBALANCE * small)[:, None]
    worth = min(_FEWEST_NAME_EXAMPLES + _BREADTH / len(counts), _MOST_NAME_EXAMPLES)
    # However many examples a category has, its mean says only so much of the rest, as its name is a bit off.
    evidence = counts * worth / (counts + worth)
    total = float(evidence.sum())

    shared = np.zeros(means.shape[1], np.float32)
    for _ in range(3):  # each of the two estimates rests on the other
        seen = float((evidence * (means - shared) * contrasts).sum()) + _STRENGTH_EXAMPLES * _USUAL_STRENGTH
        strength = max(seen / (float((evidence * contrasts**2).sum()) + _STRENGTH_EXAMPLES), 0)
        shared = (evidence * (means - strength * contrasts)).sum(axis=0) / (total + 0.3)
        shared -= names.basis @ shared @ names.basis * (_LEAN_EXAMPLES / (total + _LEAN_EXAMPLES))
    return shared, (counts * (means - shared) + worth * strength * contrasts) / (counts + worth)


def _noise(moments: Moments) -> Floats:
    """The covariance within categories, with a mean variance of 1, shrunk towards having no direction."""
    within = moments.scatter - moments.sums.T @ moments.means
    dimensions, freedom = len(within), float(np.maximum(moments.counts - 1, 0).sum())
    shrinkage = max(_LEAST_SHRINKAGE, dimensions / (dimensions + freedom))
    covariance: Floats = within * np.float32((1 - shrinkage) * dimensions / max(within.trace(), 1.0))
    covariance[np.diag_indices(dimensions)] += shrinkage
    return covariance
