"""Hierarchical classification: a second predictor learns the groups, and the first chooses within each.

A group has all the examples of its categories, so it is learnt better than their sum would suggest.
"""

from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np
from msgspec import Struct

from ...records.groups import groups_of
from ..arrays import Flags, Floats, Ints, softmax
from ..decisions.calibration import fit_softmax
from ..decisions.verdicts import Predictions
from ..encoders import Encode
from ..encoders.memo import EmbeddingMemo
from ..fitting.dataset import Dataset
from ..rows import Rows
from .protocol import Algorithm, Batch, Fitted, Predictor

P = TypeVar("P", bound=Predictor)

_FEWEST_HELD_OUT = 200  # examples, to tell how far each of the two predictors is to be believed
# The weights of the categories' sum, the groups' predictor and the groups' sizes, and how firmly they stay.
_EXPECTED_WEIGHTS, _FIRMNESS = (0.5, 0.5, 0.0), 5.0
_TINY = 1e-12


class Reweighing(Struct, frozen=True):
    """Gives each branch a new likelihood. A branch is a group, or a category that is in none."""

    branch_of: Ints  # (categories,)
    log_sizes: Floats  # (branches,)
    weights: Floats

    def features(self, of_categories: Floats, of_branches: Floats) -> Floats:
        """(3, documents, branches)"""
        order = self.branch_of.argsort(kind="stable")
        starts = self.branch_of[order].searchsorted(np.arange(len(self.log_sizes)))
        sums = np.add.reduceat(of_categories[:, order] + _TINY, starts, axis=1)
        sizes = np.broadcast_to(self.log_sizes, sums.shape)
        return np.stack([np.log(sums), np.log(of_branches + _TINY), sizes])

    def apply(self, predictions: Predictions, rows: Ints, of_branches: Floats) -> Predictions:
        """Within a branch, the categories keep their proportions."""
        likelihoods = predictions.likelihoods.copy()
        features = self.features(likelihoods[rows], of_branches)
        wanted = softmax((features * self.weights[:, None, None]).sum(axis=0))
        likelihoods[rows] = (likelihoods[rows] + _TINY) * (wanted / np.exp(features[0]))[:, self.branch_of]
        return predictions._replace(likelihoods=likelihoods)


class Hierarchy(Predictor, Generic[P], frozen=True):
    categories: P
    branches: P
    reweighing: Reweighing

    def predict(self, batch: Batch, encode: Encode) -> Predictions:
        """A text that its words settle needs no second opinion. The others are encoded once for both."""
        encode = EmbeddingMemo(encode)
        predictions = self.categories.predict(batch, encode)
        settled = predictions.settled
        rows = np.arange(len(batch.texts)) if settled is None else np.flatnonzero(~settled)
        if not len(rows):
            return predictions
        texts = [batch.texts[row] for row in rows.tolist()]
        unsettled = Batch(texts, batch.counts.take(rows), batch.refusals[rows], np.zeros(len(rows), bool))
        return self.reweighing.apply(predictions, rows, self.branches.predict(unsettled, encode).likelihoods)

    def settle(self, predictions: Predictions, texts: Sequence[str], familiar: Flags) -> Predictions:
        return self.categories.settle(predictions, texts, familiar)

    def word_likelihoods(self, counts: Rows) -> Floats:
        return self.categories.word_likelihoods(counts)

    def contributions(self, counts: Rows, category: int) -> Floats:
        return self.categories.contributions(counts, category)

    def similarities(self, text: str, encode: Encode) -> Floats | None:
        return self.categories.similarities(text, encode)

    @property
    def encoder(self) -> str | None:
        return self.categories.encoder

    @property
    def encodes_passages(self) -> bool:
        return self.categories.encodes_passages


def with_hierarchy(fitted: Fitted, algorithm: Algorithm, dataset: Dataset, encode: Encode) -> Fitted:
    """The same, unless the categories have groups, and enough examples to learn each of those from."""
    groups = groups_of(dataset.categories)
    branches, branch_of = np.unique(
        [groups.get(name, name) for name in dataset.categories], return_inverse=True
    )
    labels = dataset.labels
    applies = algorithm.stacked and not dataset.multi_label and len(fitted.held) >= _FEWEST_HELD_OUT
    if not applies or not 1 < len(branches) < labels.width:
        return fitted
    labels = Rows.tally(labels.owners, branch_of[labels.columns], labels.height, len(branches))
    if not (sizes := labels.column_counts()).all():
        return fitted
    coarse = dataset._replace(
        labels=labels,
        categories=branches.tolist(),
        descriptions=[""] * len(branches),
        pile=[],
        typical={},
        shipped=None,
        unconsidered=None,
    )
    second = algorithm.fit(coarse, encode)

    # Both have the same folds, but of very many examples they need not hold out the same ones.
    shared, ours, theirs = np.intersect1d(fitted.held, second.held, return_indices=True)
    of_branches = second.predictions.likelihoods[theirs]
    expected = np.array(_EXPECTED_WEIGHTS, np.float32)
    unfitted = Reweighing(branch_of, np.log(sizes).astype(np.float32), expected)
    features = unfitted.features(fitted.predictions.likelihoods[ours], of_branches)
    weights = fit_softmax(features, labels.take(shared).to_dense(), _FIRMNESS * np.eye(3), expected)
    reweighing = Reweighing(branch_of, unfitted.log_sizes, weights.astype(np.float32))
    return fitted._replace(
        predictor=Hierarchy(fitted.predictor, second.predictor, reweighing),
        predictions=reweighing.apply(fitted.predictions, ours, of_branches),
    )
