"""Links each text to the texts that are most like it."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Ints, batches
from ..parallel import in_parallel

_CHUNK_SIMILARITIES = 4_000_000  # bounds memory


class NeighbourGraph:
    def __init__(self, texts: int, count: int, similarities_of: Callable[[slice], Floats]) -> None:
        """`similarities_of` compares some of the texts with all of them."""
        from scipy.sparse import csr_array

        def nearest(rows: slice) -> Ints:
            similarities = similarities_of(rows)
            similarities[np.arange(len(similarities)), np.arange(texts)[rows]] = -np.inf
            return np.sort(similarities.argpartition(-count, axis=1)[:, -count:], axis=1)

        chunks = batches(np.full(texts, texts), _CHUNK_SIMILARITIES)
        self.neighbours = np.concatenate(in_parallel(nearest, chunks))  # (texts, count)
        shares = np.full(self.neighbours.size, 1 / count, np.float32)
        starts = np.arange(texts + 1) * count
        self._links = csr_array((shares, self.neighbours.ravel(), starts), (texts, texts))

    def link_both_ways(self) -> None:
        """A text also hears from those that count it among their nearest, and twice if that is mutual."""
        links = self._links + self._links.T
        self._links = links.multiply(1 / links.sum(axis=1)[:, None]).tocsr()

    def smooth(self, values: Floats) -> Floats:
        """Half of each text's own values, and half of its neighbours'."""
        smoothed: Floats = (values + self._links @ values) / 2
        return smoothed
