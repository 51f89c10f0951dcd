"""A linear model of a row's tokens and keys together. Counts miss how the keys overlap.

The constants were chosen on a month of a council's card payments, split by date. It gained two points there.
"""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from ..arrays import Floats, Ints, Keys, scrambled
from ..fitting.dataset import Dataset
from ..fitting.sgd import Schedule, fit_weights
from ..parallel import in_parallel
from ..rows import Rows
from ..text.tf_idf import inverse_document_frequencies, unit_tf_idf
from .keys import NO_KEY

_SCHEDULE = Schedule(passes=8, rate=12.0, margin=6.0)
_TOKEN_EMPHASIS = 0.6  # beside a key; a text has many more tokens than keys
_PARTS = 4  # which are held out in turn
_MOST_WEIGHTS = 1_000_000  # features times categories; the rarest features are dropped
_MOST_ENTRIES = 1_000_000  # tokens and keys of all the rows. More would take many seconds to learn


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

    def scores(self, counts: Rows, keys: Keys) -> Floats:
        return self.features.of(counts, keys).times(self.weights) + self.bias


class FittedJoint(NamedTuple):
    model: Joint
    without_text: Floats  # (rows, categories) scores, each from a model that saw no row of its text
    without_vote: Floats  # and from one that lacked only its own vote


def fit_joint(dataset: Dataset, keys: Keys, repeats: Floats) -> FittedJoint | None:
    """None for a large set."""
    counts, labels = dataset.counts, dataset.labels
    if len(counts.columns) + keys.size > _MOST_ENTRIES:
        return None
    features = _choose_features(counts, keys, _MOST_WEIGHTS // labels.width)
    rows = features.of(counts, keys)

    def fit(votes: Floats) -> Joint:
        kept = np.flatnonzero(votes)
        weights = fit_weights(
            rows.take(kept), labels.take(kept), dataset.multi_label, _SCHEDULE, np.sqrt(votes[kept])
        )
        return Joint(features, *weights)

    def held_out(parts: Ints, withheld: Floats) -> Floats:
        scores = np.zeros((labels.height, labels.width), np.float32)

        def score(part: int) -> None:
            model, own = fit(repeats - withheld * (parts == part)), np.flatnonzero(parts == part)
            scores[own] = rows.take(own).times(model.weights) + model.bias

        in_parallel(score, range(_PARTS))
        return scores

    by_text, by_row = dataset.folds % _PARTS, np.arange(labels.height) % _PARTS
    return FittedJoint(fit(repeats), held_out(by_text, repeats), held_out(by_row, np.ones_like(repeats)))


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
