"""The parts that a `semantic` model blends, and how each is fitted."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ... import tuned
from ...arrays import Floats, Ints
from ...encoders import Encode
from ...encoders.quantisation import dequantise
from ...fitting.dataset import Dataset
from ...fitting.folds import held_out_parts, rows_outside, stratified_sample
from ...fitting.sgd import Schedule, fit_weights
from ...rows import Rows
from .. import linear
from .heads import LinearHead, NearestNeighbours, score_all
from .names import embed_names, typical_passages, with_typical_texts
from .prototypes import INVERSE_TEMPERATURE, Moments, Names, fit_discriminant
from .self_training import PileGraph, self_train
from .space import Space

_MAX_EXAMPLES = 30_000  # that are encoded and kept in the model, which bounds its size and its time a text
_ENOUGH_HELD_OUT = 15_000  # so many, because a wrong label is found best where it is held out
_SCHEDULE = Schedule(passes=10, rate=14.0, margin=6.0)
_REGRESSION_SCALE = 5 / INVERSE_TEMPERATURE  # makes its scores about as true likelihoods as a discriminant's


class BlendPart(IntEnum):
    """Its place among a blend's scores. Those of the encoder's inner views come before the last."""

    WORDS = 0
    DISCRIMINANT = 1  # from examples, names and the pile
    NAMES = 2  # so that held-out examples can raise or lower the say that names have
    LOGISTIC = 3
    NEIGHBOURS = -1


class Parts(NamedTuple):
    words: linear.Linear
    heads: list[LinearHead]
    neighbours: NearestNeighbours


class PartFitter:
    """Holds what the fits of all folds share."""

    def __init__(self, dataset: Dataset, space: Space, encode: Encode) -> None:
        self.dataset = dataset
        self.encoded = stratified_sample(dataset.labels, _MAX_EXAMPLES)
        names = embed_names(dataset.categories, dataset.descriptions, space, encode)
        # Each name counts as an example, which tells "very positive" from "positive".
        self._shipped = dataset.shipped and dataset.shipped.plus(names, np.diag(names.any(axis=1)))
        typical = [dataset.typical.get(name, ()) for name in dataset.categories]
        if dataset.multi_label and any(typical):
            typical = [*typical_passages(names, typical, space, encode)]
        self.names = Names.of(with_typical_texts(names, typical, space, encode))
        self._embeddings = space.embed([dataset.texts[row] for row in self.encoded.tolist()], encode)
        # Self-training gives a text one category, so where texts have several it is left to their passages.
        pile = dataset.pile if dataset.labels.lengths.max(initial=0) <= 1 else ()
        self._graph = (
            PileGraph(space.embed(pile, encode), dataset.labels.width) if pile and not self._shipped else None
        )
        self._moments = self._moments_of(self.encoded)

    def expected_weights(self) -> list[float]:
        """In the order of `score`."""
        first = tuned.BLEND_WORDS, tuned.BLEND_DISCRIMINANT, tuned.BLEND_NAMES, tuned.BLEND_LOGISTIC
        return [*first, *(tuned.BLEND_INNER_VIEW for _ in self._moments[1:]), tuned.BLEND_NEIGHBOURS]

    def folds(self) -> list[Ints]:
        """The encoded rows to hold out in turn."""
        parts = held_out_parts(self.dataset, _ENOUGH_HELD_OUT)
        parts = [np.intersect1d(rows, self.encoded) for rows in parts]
        return [rows for rows in parts if 0 < len(rows) < len(self.encoded)]

    def embeddings_of(self, rows: Ints) -> Ints:
        return self._embeddings[self.encoded.searchsorted(rows)]

    def fit_without(self, held: Ints) -> Parts:
        dataset, names = self.dataset, self.names
        taught = rows_outside(dataset.folds, held)
        left_out = self._moments_of(np.setdiff1d(self.encoded, taught))
        sentence, *inner = (whole.plus(part, -1) for whole, part in zip(self._moments, left_out, strict=True))
        kept = np.intersect1d(self.encoded, taught)
        vectors, labels = self.embeddings_of(kept)[:, 0], dataset.labels.take(kept)
        heads = [
            self._fit_leading(sentence, vectors, labels),
            LinearHead(names.contrasts.T, -(names.contrasts @ sentence.means.mean(axis=0))),
            _fit_logistic(dequantise(vectors), labels, dataset.multi_label, dataset.unknowns_of(kept)),
            *(fit_discriminant(moments, names.blank(), view) for view, moments in enumerate(inner, 1)),
        ]
        return Parts(linear.fit(dataset.take(taught)), heads, NearestNeighbours(vectors, labels.transposed()))

    def score(self, parts: Parts, rows: Ints) -> list[Floats]:
        embeddings = self.embeddings_of(rows)
        by_meaning = score_all(parts.heads, parts.neighbours, embeddings)
        return [parts.words.scores(self.dataset.counts.take(rows)), *by_meaning]

    def _fit_leading(self, moments: Moments, vectors: Ints, labels: Rows) -> LinearHead:
        """The head that answers alone while examples are few."""
        if self._shipped:
            weights, bias = self._shipped.plus(dequantise(vectors), labels.to_dense()).solve()
            return LinearHead(_REGRESSION_SCALE * weights, _REGRESSION_SCALE * bias)
        if self._graph:
            return self_train(self._graph, moments, self.names)
        return fit_discriminant(moments, self.names)

    def _moments_of(self, rows: Ints) -> list[Moments]:
        """One for each of the encoder's views."""
        views = dequantise(self.embeddings_of(rows)).swapaxes(0, 1)
        return [Moments.of(vectors, self.dataset.labels.take(rows)) for vectors in views]


def _fit_logistic(vectors: Floats, labels: Rows, multi_label: bool, unknowns: Rows | None) -> LinearHead:
    centre = vectors.sum(axis=0) / max(len(vectors), 1)
    weights, bias = fit_weights(vectors - centre, labels, multi_label, _SCHEDULE, unknowns=unknowns)
    return LinearHead(weights, bias - centre @ weights)
