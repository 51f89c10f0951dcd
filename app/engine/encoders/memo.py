"""Encodes each text once in one piece of work, and tells how far that has come."""

from collections.abc import Callable, Sequence

import numpy as np

from . import Embeddings, Encode

_TEXTS_PER_STEP = 2_000  # between two reports of progress


class EmbeddingMemo:
    def __init__(self, encode: Encode, on_step: Callable[[int], None] = lambda encoded: None) -> None:
        """`on_step` hears how many texts an encoder has read so far."""
        self._encode, self._on_step = encode, on_step
        self._known: dict[str, dict[str, Embeddings]] = {}

    def __call__(self, encoder: str, texts: Sequence[str]) -> Embeddings:
        known = self._known.setdefault(encoder, {})
        missing = list(dict.fromkeys(text for text in texts if text not in known))
        for start in range(0, len(missing), _TEXTS_PER_STEP):
            step = missing[start : start + _TEXTS_PER_STEP]
            known.update(zip(step, self._encode(encoder, step), strict=True))
            self._on_step(len(known))
        return np.array([known[text] for text in texts]) if texts else self._encode(encoder, [])
