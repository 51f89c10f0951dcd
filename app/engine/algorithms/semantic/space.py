"""The space in which texts are compared: an encoder's embeddings, centred on everyday sentences."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from ...arrays import Floats, Ints, unit_rows
from ...encoders import Encode
from ...encoders.quantisation import quantise
from ...text.background import BACKGROUND
from ...text.passages import Passages, passage_batches
from .salience import in_context, is_mixed, pool_salient

MIXED = 0.3  # the further dimension of a mixed text: about the most that is left whole by quantising


class Space(Struct, frozen=True):
    """Without centring, some encoders find all texts more than 70% alike."""

    encoder: str
    centre: Floats | None  # (views, dimensions)
    # For categories that are tones. An embedding then leans to the passages that show most feeling, and has a
    # further dimension that says whether they are mixed, which no weighted sum of the others could tell.
    salience: Floats | None = None

    @classmethod
    def of(cls, encoder: str, encode: Encode) -> "Space":
        return cls(encoder, encode(encoder, BACKGROUND).mean(axis=0, dtype=np.float64).astype(np.float32))

    def embed(self, texts: Sequence[str], encode: Encode) -> Ints:
        """(texts, views, dimensions) quantised unit vectors."""
        vectors = self._centred(texts, encode)
        if self.salience is None:
            return quantise(vectors)
        pooled = np.zeros((*vectors.shape[:2], vectors.shape[2] + 1), np.float32)
        for rows in passage_batches(texts):
            passages = Passages.of(texts[rows])
            each = np.split(self._centred(passages.texts, encode), passages.starts[1:-1])
            for row, (whole, own) in enumerate(zip(vectors[rows], each, strict=True), rows.start):
                pooled[row, :, :-1] = unit_rows(pool_salient(whole, own, self.salience))
                pooled[row, :, -1] = MIXED * is_mixed(in_context(whole, own)[:, 0] @ self.salience)
        return quantise(pooled)

    def _centred(self, texts: Sequence[str], encode: Encode) -> Floats:
        embeddings = encode(self.encoder, texts)
        return embeddings if self.centre is None else unit_rows(embeddings - self.centre)
