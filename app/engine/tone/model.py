"""Gives a tone to a text and to each of its categories, from the tones of their passages."""

from collections.abc import Sequence

from msgspec import Struct

from ...records.results import Result
from ...records.tones import Tone
from ..algorithms.semantic.heads import LinearHead
from ..algorithms.semantic.space import Space
from ..arrays import Floats
from ..encoders import Encode
from ..text.passages import split_passages
from .shipped import PLAIN_TONES

_CLEAR = 0.6  # the score from which a passage plainly has its tone


class ToneModel(Struct, frozen=True):
    space: Space
    head: LinearHead  # its scores of `PLAIN_TONES` sum to 1

    def add_tones(self, texts: Sequence[str], results: Sequence[Result], encode: Encode) -> None:
        passages = [[text[start:end] for start, end in split_passages(text)] for text in texts]
        scores = self.head.scores(self.space.embed([each for own in passages for each in own], encode))
        for own, result in zip(passages, results, strict=True):
            result.tone, scores = _tone_of(scores[: len(own)]), scores[len(own) :]
            result.tones = dict.fromkeys(result.categories, result.tone)


def _tone_of(scores: Floats) -> Tone:
    if not len(scores):
        return "neutral"
    if (scores[:, :2].max(axis=0) >= _CLEAR).all():
        return "mixed"
    return PLAIN_TONES[int(scores.sum(axis=0).argmax())]
