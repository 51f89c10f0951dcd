"""A ridge regression on embeddings, to which people's examples can be added beside shipped ones."""

from typing import NamedTuple

import numpy as np

from .. import tuned
from ..arrays import Floats

_PERSON_WEIGHT = 10.0  # beside 1 for the average shipped example; about five then overturn what those say


class Regression(NamedTuple):
    vectors: Floats  # (examples, dimensions)
    targets: Floats  # (examples, columns)
    weights: Floats  # (examples,)

    def plus(self, vectors: Floats, targets: Floats, weight: float = _PERSON_WEIGHT) -> "Regression":
        added = vectors, targets, np.full(len(vectors), weight)
        return Regression(*(np.concatenate(both) for both in zip(self, added, strict=True)))

    def solve(self) -> tuple[Floats, Floats]:
        """The (dimensions, columns) slopes, and each column's bias."""
        centre, usual = (
            np.average(each, axis=0, weights=self.weights) for each in (self.vectors, self.targets)
        )
        centred = self.vectors - centre
        weighted = centred.T * self.weights
        penalty = tuned.TONE_PENALTY * np.eye(len(centre))
        slopes = np.linalg.solve(weighted @ centred + penalty, weighted @ self.targets)
        return slopes.astype(np.float32), (usual - centre @ slopes).astype(np.float32)
