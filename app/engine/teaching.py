"""Orders uncategorised texts by how much labelling them would teach."""

from collections.abc import Sequence

import numpy as np

from .examples import Encode
from .model import Model
from .verdicts import Answers

RANDOM_EVERY = 5


def teaching_order(
    texts: Sequence[str], model: Model | None, encode: Encode, count: int, seed: int
) -> list[int]:
    """Indices of the `count` texts to label next."""
    shuffled: list[int] = np.random.default_rng(seed).permutation(len(texts)).tolist()
    if model is None or not texts:
        return shuffled[:count]
    likelihoods = Answers.join(list(model.answer(texts, encode, None, 2))).likelihoods
    by_doubt = (likelihoods[:, 0] - likelihoods[:, 1]).argsort(kind="stable").tolist()
    chosen: dict[int, None] = {}
    for place in range(1, min(count, len(texts)) + 1):
        source = by_doubt if place % RANDOM_EVERY else shuffled
        chosen[next(row for row in source if row not in chosen)] = None
    return list(chosen)
