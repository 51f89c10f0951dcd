"""Fits a tone model to the shipped examples, and to the tones that people gave."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...records.tones import Tone
from ..algorithms.semantic.heads import LinearHead
from ..algorithms.semantic.salience import pool_salient
from ..algorithms.semantic.space import Space
from ..encoders import Encode
from .model import ToneModel
from .reading import Reading, embed_readings
from .shipped import Shipped

_TARGETS: dict[Tone, Sequence[float]] = {
    "positive": (1, 0, 0),
    "negative": (0, 1, 0),
    "neutral": (0, 0, 1),
    "mixed": (0.5, 0.5, 0),
}


class ToneExample(NamedTuple):
    reading: Reading
    tones: Mapping[str, Tone]  # as a person gave them, by category


def fit_tones(
    examples: Sequence[ToneExample], texts: Sequence[str], space: Space, encode: Encode
) -> ToneModel:
    """`texts` show what kind of text it will be asked about."""
    _, regression, salience = Shipped.near(texts, space, encode)
    embedded = embed_readings([each.reading for each in examples], space, encode)
    vectors, targets = [], []
    for (reading, tones), pieces in zip(examples, embedded, strict=True):
        for category in sorted(tones) if reading.pieces else ():
            vectors.append(pool_salient(pieces[0], pieces[reading.with_sequels(category)], salience)[0])
            targets.append(_TARGETS[tones[category]])
    if vectors:
        regression = regression.plus(np.array(vectors), np.array(targets))
    return ToneModel(space, salience, LinearHead(*regression.solve()))
