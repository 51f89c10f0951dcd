"""The model-written examples of tones. They help a model learn, and never count in a figure."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from ...records.tones import Tone
from .. import tuned
from ..algorithms.semantic.space import Space
from ..arrays import Floats
from ..encoders import Encode
from ..encoders.quantisation import dequantise
from ..fitting.ridge import Regression

# The tones that one passage can have, in the order of the file's columns and of a model's scores.
PLAIN_TONES: tuple[Tone, ...] = ("positive", "negative", "neutral")

SAMPLE = 200  # of a classifier's texts, which show well enough what kind they are


class Shipped(NamedTuple):
    """Each line has one text of each plain tone, so that weighting the lines favours no tone."""

    nearness: Floats  # (lines,) to the classifier's own texts, in standard deviations
    regression: Regression  # with a column for each plain tone
    salience: Floats  # (dimensions, 2) from neutral towards positive, and towards negative

    @classmethod
    def near(cls, texts: Sequence[str], space: Space, encode: Encode) -> "Shipped":
        """`texts` are in a random order."""
        vectors = dequantise(space.embed(shipped_texts(), encode)[:, 0])
        own = dequantise(space.embed(texts[:SAMPLE], encode)[:, 0]).sum(axis=0)
        similarities = (vectors @ own).reshape(-1, len(PLAIN_TONES)).mean(axis=1)
        nearness = (similarities - similarities.mean()) / (np.std(similarities) + 1e-9)
        weights = np.outer(np.exp(tuned.TONE_FOCUS * nearness), (1, 1, tuned.TONE_NEUTRAL_WEIGHT)).ravel()
        targets = np.tile(np.eye(len(PLAIN_TONES), dtype=np.float32), (len(nearness), 1))
        regression = Regression(vectors, targets, weights / weights.mean())
        slopes, _ = regression.solve()
        return cls(nearness, regression, slopes[:, :2] - slopes[:, 2:])


def shipped_texts() -> list[str]:
    """They are in English. A multilingual encoder did no better with translations beside them."""
    return [text for line in read_lines("examples.txt") for text in line]


@cache
def read_lines(name: str) -> list[list[str]]:
    lines = files(__package__).joinpath(name).read_text("utf-8").splitlines()
    return [line.split(" | ") for line in lines if line and not line.startswith("#")]
