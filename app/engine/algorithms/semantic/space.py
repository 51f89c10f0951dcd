"""The space in which texts are compared: an encoder's embeddings, centred on everyday sentences."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from ...arrays import Floats, Ints, unit_rows
from ...encoders import Encode
from ...encoders.quantisation import quantise
from ...text.background import BACKGROUND


class Space(Struct, frozen=True):
    """Without centring, some encoders find all texts more than 70% alike."""

    encoder: str
    centre: Floats | None  # (views, dimensions)

    @classmethod
    def of(cls, encoder: str, encode: Encode) -> "Space":
        return cls(encoder, encode(encoder, BACKGROUND).mean(axis=0, dtype=np.float64).astype(np.float32))

    def embed(self, texts: Sequence[str], encode: Encode) -> Ints:
        """(texts, views, dimensions) quantised unit vectors."""
        embeddings = encode(self.encoder, texts)
        return quantise(embeddings if self.centre is None else unit_rows(embeddings - self.centre))
