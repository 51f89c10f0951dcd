"""Gives a tone to a text and to each of its categories, from the tones of their passages."""

from collections.abc import Sequence

from msgspec import Struct

from ...records.results import Result
from ...records.tones import Tone, combined
from ..algorithms.semantic.heads import LinearHead
from ..algorithms.semantic.salience import in_context, is_mixed, pool_salient
from ..algorithms.semantic.space import Space
from ..arrays import Floats
from ..encoders import Encode
from ..encoders.quantisation import quantise
from .reading import Reading, embed_readings
from .shipped import PLAIN_TONES


class ToneModel(Struct, frozen=True):
    space: Space
    salience: Floats  # as `pool_salient` takes it
    head: LinearHead  # its scores of `PLAIN_TONES` sum to 1

    def add_tones(self, readings: Sequence[Reading], results: Sequence[Result], encode: Encode) -> None:
        embedded = embed_readings(readings, self.space, encode)
        for reading, pieces, result in zip(readings, embedded, results, strict=True):
            result.tones = {name: self._tone_of(reading, pieces, name) for name in result.categories}
            is_divided = combined(result.tones.values()) == "mixed"
            result.tone = "mixed" if is_divided else self._tone_of(reading, pieces, None)

    def _tone_of(self, reading: Reading, pieces: Floats, category: str | None) -> Tone:
        """`pieces` are the reading's embeddings."""
        if not reading.pieces:
            return "neutral"
        scores = self.head.scores(quantise(in_context(pieces[0], pieces[reading.places(category)])))
        if is_mixed(scores[:, :2] - scores[:, 2:]):
            return "mixed"
        pooled = pool_salient(pieces[0], pieces[reading.with_sequels(category)], self.salience)
        return PLAIN_TONES[int(self.head.scores(quantise(pooled[None])).argmax())]
