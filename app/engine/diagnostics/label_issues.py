"""Finds the training documents whose category is probably wrong."""

from typing import NamedTuple

import numpy as np

from ..algorithms.protocol import Fitted, Predictor
from ..arrays import Flags, Floats, Ints, batches
from ..fitting.dataset import Dataset
from ..parallel import in_parallel
from ..rows import Rows
from .audit import LabelIssue

# Lower values would find more wrong labels, and ask a person to look at more sound ones.
_SUSPECT_ODDS = 4  # how much likelier than the given category the suggested one must be,
_SUSPECT_LIKELIHOOD = 0.35  # and its least likelihood
_FAVOUR_QUANTILE = 0.25  # of what learning a row does for its odds; low, so that few sound ones are doubted
_MOST_SUSPECTS = 10_000  # bounds the audit's size
_CHUNK_ENTRIES = 500_000  # of counts and likelihoods; bounds the temporary arrays


class _Rivals(NamedTuple):
    """For each document, the likelihood of its own category, and the likeliest other with its likelihood."""

    own: Floats
    category: Ints
    likelihood: Floats

    @property
    def odds(self) -> Floats:
        return self.likelihood / self.own

    @property
    def is_suspect(self) -> Flags:
        return (self.odds >= _SUSPECT_ODDS) & (self.likelihood >= _SUSPECT_LIKELIHOOD)


def find_label_issues(dataset: Dataset, origins: Ints, fitted: Fitted) -> list[LabelIssue]:
    """Most probably mislabelled first."""
    labels, held = dataset.labels, fitted.held
    rows, rivals = held, _rivals(fitted.predictions.likelihoods, labels.take(held))
    if len(held) < labels.height and rivals.is_suspect.any():
        rows, rivals = np.arange(labels.height), _with_learnt_rows(dataset, fitted.predictor, held, rivals)
    suspects = rivals.is_suspect.nonzero()[0]
    suspects = suspects[(-rivals.odds[suspects]).argsort(kind="stable")[:_MOST_SUSPECTS]]
    columns = origins[rows[suspects]], rivals.category[suspects], rivals.likelihood[suspects]
    return [
        LabelIssue(row, dataset.categories[category], round(likelihood, 4))
        for row, category, likelihood in zip(*(column.tolist() for column in columns), strict=True)
    ]


def _with_learnt_rows(dataset: Dataset, predictor: Predictor, held: Ints, held_rivals: _Rivals) -> _Rivals:
    """Judges the rows that were not held out by the model that learnt them.

    Learning a row favours its category. The held-out suspects show by how much, and that is taken off.
    """
    counts, labels = dataset.counts, dataset.labels

    def judge(rows: slice) -> _Rivals:
        return _rivals(predictor.word_likelihoods(counts.part(rows)), labels.part(rows))

    parts = in_parallel(judge, batches(counts.lengths + labels.width, _CHUNK_ENTRIES))
    learnt = _Rivals(*map(np.concatenate, zip(*parts, strict=True)))
    favour = max(
        float(np.quantile((held_rivals.odds / learnt.odds[held])[held_rivals.is_suspect], _FAVOUR_QUANTILE)),
        1,
    )
    remaining = np.maximum(1 - learnt.own, learnt.likelihood) + learnt.own / favour
    rivals = _Rivals(learnt.own / favour / remaining, learnt.category, learnt.likelihood / remaining)
    for estimated, measured in zip(rivals, held_rivals, strict=True):
        estimated[held] = measured
    return rivals


def _rivals(likelihoods: Floats, truth: Rows) -> _Rivals:
    true = truth.owners, truth.columns
    own = np.full(truth.height, 1e-12, np.float32)
    np.maximum.at(own, true[0], likelihoods[true])
    others = np.maximum(likelihoods, 1e-12)
    others[true] = 0
    return _Rivals(own, others.argmax(axis=1), np.maximum(others.max(axis=1), 1e-12))
