"""Embeddings as small whole numbers.

Their products are exact in any order of summing, so a result does not depend on its batch.
"""

import numpy as np

from ..arrays import Floats, Ints

_STEPS = 400  # in a length of 1; few parts of a unit vector reach a third of that


def quantise(vectors: Floats) -> Ints:
    return np.rint(vectors * _STEPS).clip(-127, 127).astype(np.int8)


def dequantise(vectors: Ints) -> Floats:
    return vectors * np.float32(1 / _STEPS)


def cosines(vectors: Ints | Floats, others: Ints | Floats) -> Floats:
    """(vectors, others) from two sets of quantised vectors, which may have been made floats already."""
    products: Floats = vectors.astype(np.float32, copy=False) @ others.astype(np.float32, copy=False).T
    products *= 1 / _STEPS**2
    return products
