"""Linear discriminant analysis, with each category's name as a prior on where its texts lie.

    text = shared + own[category] + noise        own[category] ≈ strength · name[category]

A name counts as much as a few examples, so it decides while there are none and fades as they come.
"""

from typing import NamedTuple

import numpy as np

from ... import tuned
from ...arrays import Floats, unit_rows
from ...rows import Rows
from .heads import LinearHead

_MOST_NAME_EXAMPLES = 12  # that a name is worth
# No category counts for more than so many times the examples of a small one, or it would draw all texts.
_MOST_IMBALANCE = 4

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

    @classmethod
    def of(cls, vectors: Floats) -> "Names":
        is_named = vectors.any(axis=1, keepdims=True)
        contrasts = unit_rows(vectors - vectors.sum(axis=0) / max(int(is_named.sum()), 2) / 2) * is_named
        return cls(vectors, contrasts)

    def blank(self) -> "Names":
        return Names(np.zeros_like(self.vectors), np.zeros_like(self.vectors))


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
    means, by_name = moments.means, tuned.DISCRIMINANT_NAME_STRENGTH * names.contrasts
    counts = _capped(moments.counts)[:, None]
    worth = min(
        tuned.DISCRIMINANT_NAME_EXAMPLES + tuned.DISCRIMINANT_BREADTH / len(counts), _MOST_NAME_EXAMPLES
    )
    # However many examples a category has, its mean says only so much of the rest, as its name is a bit off.
    evidence = counts * worth / (counts + worth)
    shared = (evidence * (means - by_name)).sum(axis=0) / (float(evidence.sum()) + 0.3)
    return shared, (counts * (means - shared) + worth * by_name) / (counts + worth)


def _capped(counts: Floats) -> Floats:
    capped: Floats = np.minimum(counts, 1 + _MOST_IMBALANCE * np.quantile(counts, 0.25, method="lower"))
    return capped


def _noise(moments: Moments) -> Floats:
    """The covariance within categories, with a mean variance of 1, shrunk towards having no direction."""
    within = moments.scatter - moments.sums.T @ moments.means
    dimensions, freedom = len(within), float(np.maximum(moments.counts - 1, 0).sum())
    shrinkage = max(tuned.DISCRIMINANT_SHRINKAGE, dimensions / (dimensions + freedom))
    covariance: Floats = within * np.float32((1 - shrinkage) * dimensions / max(within.trace(), 1.0))
    covariance[np.diag_indices(dimensions)] += shrinkage
    return covariance
