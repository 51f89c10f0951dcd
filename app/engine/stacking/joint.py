"""A linear model of a row's tokens and keys together, since counts miss how the keys overlap."""

import numpy as np
from msgspec import Struct

from ..arrays import Floats, Ints, Keys, scrambled, softmax
from ..fitting.dataset import Dataset
from ..fitting.sgd import Schedule, fit_weights
from ..parallel import in_parallel
from ..rows import Rows
from ..text.tf_idf import inverse_document_frequencies, unit_tf_idf
from .keys import NO_KEY

_SCHEDULE = Schedule(passes=8, rate=12.0, margin=6.0)
_TOKEN_EMPHASIS = 0.6  # beside a key; a text has many more tokens than keys
_SAY = 0.3  # the weight of its scores, beside the log likelihoods that it revises
_MOST_WEIGHTS = 1_000_000  # features times categories; the rarest features are dropped
_MOST_ENTRIES = 1_000_000  # tokens and keys of all the rows. More would take many seconds to cross-validate
_PARTS = 5  # that are held out in turn


class Features(Struct, frozen=True):
    """Numbers the tokens and keys that the model knows."""

    known: Keys  # rising
    idf: Floats

    def of(self, counts: Rows, keys: Keys) -> Rows:
        owners, names = _entries(counts, keys)
        places = self.known.searchsorted(names).clip(max=len(self.known) - 1)
        columns = np.where(self.known[places] == names, places, -1)
        return unit_tf_idf(Rows.tally(owners, columns, counts.height, len(self.known)), self.idf)


class Joint(Struct, frozen=True):
    features: Features
    weights: Floats  # (features, categories)
    bias: Floats

    def revise(self, likelihoods: Floats, counts: Rows, keys: Keys) -> Floats:
        """It may choose another category or raise doubt, but it makes no answer surer.

        It learns pairs of a text and a field by heart, and those change over the months.
        """
        scores = self.features.of(counts, keys).times(self.weights) + self.bias
        blended = softmax(np.log(likelihoods + 1e-9) + _SAY * scores)
        reordered = np.empty_like(likelihoods)
        np.put_along_axis(reordered, blended.argsort(axis=1), np.sort(likelihoods, axis=1), axis=1)
        return np.where((blended.max(axis=1) < likelihoods.max(axis=1))[:, None], blended, reordered)


class JointFitter:
    """Holds what the fits of all held-out parts share."""

    def __init__(self, dataset: Dataset, keys: Keys, repeats: Floats) -> None:
        self._dataset, self._keys, self._repeats = dataset, keys, repeats
        self._features = _choose_features(dataset.counts, keys, _MOST_WEIGHTS // dataset.labels.width)
        self._rows = self._features.of(dataset.counts, keys)

    @staticmethod
    def suits(dataset: Dataset, keys: Keys) -> bool:
        return not dataset.multi_label and len(dataset.counts.columns) + keys.size <= _MOST_ENTRIES

    def fit(self, votes: Floats) -> Joint:
        """Each row counts with so many votes."""
        weights = fit_weights(self._rows, self._dataset.labels, False, _SCHEDULE, np.sqrt(votes))
        return Joint(self._features, *weights)

    def revise(self, rows: Ints, likelihoods: Floats, groups: Ints) -> Floats:
        """Each row by a model that has learnt no row of its group. Group -1 is never held out."""
        parts = np.where(groups < 0, -1, groups % _PARTS)
        revised = likelihoods.copy()

        def revise_part(part: int) -> None:
            places = np.flatnonzero(parts[rows] == part)
            joint, own = self.fit(self._repeats * (parts != part)), rows[places]
            counts = self._dataset.counts.take(own)
            revised[places] = joint.revise(likelihoods[places], counts, self._keys[:, own])

        in_parallel(revise_part, np.unique(parts[rows]).tolist())
        return revised


def _choose_features(counts: Rows, keys: Keys, room: int) -> Features:
    owners, names = _entries(counts, keys)
    distinct, columns = np.unique(names, return_inverse=True)
    idf = inverse_document_frequencies(Rows.tally(owners, columns, counts.height, len(distinct)))
    commonest = np.sort(idf.argsort(kind="stable")[:room])
    idf[distinct < counts.width] *= _TOKEN_EMPHASIS
    return Features(distinct[commonest], idf[commonest])


def _entries(counts: Rows, keys: Keys) -> tuple[Ints, Keys]:
    """The row and the name of every token and key. A key's name also tells its view."""
    views, rows = np.nonzero(keys != NO_KEY)
    names = scrambled(keys[views, rows]) + views.astype(np.uint64)
    return np.append(counts.owners, rows), np.append(counts.columns.astype(np.uint64), names)
