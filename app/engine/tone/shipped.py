"""The model-written examples of tones. They help a model learn, and never count in a figure."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from ...records.tones import Tone
from ..algorithms.semantic.space import Space
from ..arrays import Floats
from ..encoders import ENCODERS, Encode
from ..encoders.quantisation import dequantise

# The tones that one passage can have, in the order of the files' columns and of a model's scores.
PLAIN_TONES: tuple[Tone, ...] = ("positive", "negative", "neutral")

_SAMPLE = 500  # of a classifier's texts, which show well enough what kind they are


class Shipped(NamedTuple):
    """Each line has one text of each plain tone, so that weighting the lines favours no tone."""

    lines: list[list[str]]
    vectors: Floats  # (lines, tones, dimensions)
    nearness: Floats  # (lines,) to the classifier's own texts, in standard deviations

    @classmethod
    def near(cls, texts: Sequence[str], space: Space, encode: Encode) -> "Shipped":
        """Those in the languages that the encoder reads. `texts` are in a random order."""
        lines = shipped_lines(multilingual=ENCODERS[space.encoder].multilingual)
        vectors = dequantise(space.embed([text for line in lines for text in line], encode)[:, 0])
        vectors = vectors.reshape(len(lines), len(PLAIN_TONES), -1)
        own = dequantise(space.embed(texts[:_SAMPLE], encode)[:, 0]).sum(axis=0)
        similarities = vectors.mean(axis=1) @ own
        return cls(lines, vectors, (similarities - similarities.mean()) / (np.std(similarities) + 1e-9))


def shipped_lines(*, multilingual: bool) -> list[list[str]]:
    return read_lines("english.txt") + (read_lines("other_languages.txt") if multilingual else [])


@cache
def read_lines(name: str) -> list[list[str]]:
    lines = files(__package__).joinpath(name).read_text("utf-8").splitlines()
    return [line.split(" | ") for line in lines if line and not line.startswith("#")]
