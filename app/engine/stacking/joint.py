"""A linear model of a row's tokens and keys together. Counts miss how the keys overlap.

The constants were chosen on a month of a council's card payments, split by date. It gained two points there.
"""

import numpy as np
from msgspec import Struct

from ..arrays import Floats, Ints, Keys, scrambled, softmax
from ..fitting.dataset import Dataset
from ..fitting.sgd import Schedule, fit_weights
from ..rows import Rows
from ..text.tf_idf import inverse_document_frequencies, unit_tf_idf
from .keys import NO_KEY

_SCHEDULE = Schedule(passes=8, rate=12.0, margin=6.0)
_TOKEN_EMPHASIS = 0.6  # beside a key; a text has many more tokens than keys
_SAY = 0.3  # the weight of its scores, beside the log likelihoods that it revises
_MOST_WEIGHTS = 1_000_000  # features times categories; the rarest features are dropped
_MOST_ENTRIES = 5_000_000  # tokens and keys of all the rows. More would take many seconds to learn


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


def fit_joint(dataset: Dataset, keys: Keys, repeats: Floats) -> Joint | None:
    """None for a large set, and with several categories a row."""
    counts, labels = dataset.counts, dataset.labels
    if dataset.multi_label or len(counts.columns) + keys.size > _MOST_ENTRIES:
        return None
    features = _choose_features(counts, keys, _MOST_WEIGHTS // labels.width)
    return Joint(
        features, *fit_weights(features.of(counts, keys), labels, False, _SCHEDULE, np.sqrt(repeats))
    )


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
