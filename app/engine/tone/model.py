"""Gives a tone to a text and to each of its categories, from the tones of their passages."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from ...records.results import Result
from ...records.tones import Tone
from ..algorithms.semantic.heads import LinearHead
from ..algorithms.semantic.space import Space
from ..arrays import Floats
from ..encoders import Encode
from .reading import Reading
from .shipped import PLAIN_TONES

# A passage praises or blames by as much as that tone leads the others. Passages are mixed if the lesser of
# the two sums comes to so much, and to such a share of the greater.
_LEAST_LEAD, _LEAST_SHARE = 0.15, 0.3


class ToneModel(Struct, frozen=True):
    space: Space
    head: LinearHead  # its scores of `PLAIN_TONES` sum to 1

    def add_tones(self, readings: Sequence[Reading], results: Sequence[Result], encode: Encode) -> None:
        pieces = [piece for reading in readings for piece in reading.pieces]
        left = self.head.scores(self.space.embed(pieces, encode))
        for reading, result in zip(readings, results, strict=True):
            scores, left = np.split(left, [len(reading.pieces)])
            result.tone = _tone_of(reading, None, scores)
            result.tones = {name: _tone_of(reading, name, scores) for name in result.categories}


def _tone_of(reading: Reading, category: str | None, scores: Floats) -> Tone:
    """`scores` are those of the reading's pieces."""
    if not reading.pieces:
        return "neutral"
    positive, negative, neutral = scores[reading.places(category)].T
    praise, blame = positive - np.maximum(negative, neutral), negative - np.maximum(positive, neutral)
    lesser, greater = sorted(lead.clip(min=0).sum() for lead in (praise, blame))
    if lesser >= max(_LEAST_LEAD, _LEAST_SHARE * greater):
        return "mixed"
    return PLAIN_TONES[int(reading.blend(category, scores).argmax())]
