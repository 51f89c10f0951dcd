"""The ways to score an embedding: by a linear model, and by its nearest examples."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct

from ...arrays import Floats, Ints, batches
from ...encoders.quantisation import cosines, dequantise
from ...parallel import in_parallel
from ...rows import Rows

_FOCUS = 35  # how far the nearest examples outweigh the next nearest; 25 to 50 did alike on held-out intents
_CHUNK_SIMILARITIES = 2_000_000  # bounds memory


class LinearHead(Struct, frozen=True):
    weights: Floats  # (dimensions, categories)
    bias: Floats  # (categories,)
    view: int = 0

    def scores(self, embeddings: Ints) -> Floats:
        """Summed in double precision and then rounded, so that the size of the batch changes nothing."""
        vectors = dequantise(embeddings[:, self.view]).astype(np.float64)
        scores: Floats = (vectors @ self.weights + self.bias).astype(np.float32)
        return scores


class NearestNeighbours(Struct, frozen=True, dict=True):
    examples: Ints  # (examples, dimensions), quantised
    members: Rows  # (categories, examples)

    @cached_property
    def _examples(self) -> Floats:
        return self.examples.astype(np.float32)

    def similarities(self, embeddings: Ints) -> Floats:
        """(texts, examples)"""
        return cosines(embeddings[:, 0], self._examples)

    def scores(self, embeddings: Ints) -> Floats:
        """(texts, categories) a soft maximum of the similarities to each category's examples."""
        chunks = batches(np.full(len(embeddings), len(self.members.columns)), _CHUNK_SIMILARITIES)
        return np.concatenate(in_parallel(lambda rows: self._soft_maxima(embeddings[rows]), chunks))

    def _soft_maxima(self, embeddings: Ints) -> Floats:
        votes = self.similarities(embeddings).take(self.members.columns, axis=1)
        votes *= _FOCUS
        np.exp(votes, out=votes)
        totals = np.ones((len(embeddings), self.members.height), np.float32)
        filled = self.members.lengths.nonzero()[0]
        totals[:, filled] += np.add.reduceat(votes, self.members.starts[filled], axis=1)
        return np.log(totals) / np.float32(_FOCUS)


def score_all(heads: Sequence[LinearHead], neighbours: NearestNeighbours, embeddings: Ints) -> list[Floats]:
    return [*(head.scores(embeddings) for head in heads), neighbours.scores(embeddings)]
