"""Fits a tone model: a ridge regression on the embeddings of shipped examples and of people's own."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...records.tones import Tone
from ..algorithms.semantic.heads import LinearHead
from ..algorithms.semantic.space import Space
from ..arrays import Floats
from ..encoders import Encode
from ..encoders.quantisation import dequantise
from .model import ToneModel
from .reading import Reading
from .shipped import PLAIN_TONES, Shipped

# These were chosen on the training files of reviews, posts and news in three languages.
_PENALTY = 20.0
_FOCUS = 0.5  # the logarithm of a shipped line's weight, for each standard deviation of its nearness
_TONE_WEIGHTS = (1, 1, 0.8)  # real texts put their feeling less plainly, and would too often seem neutral
_PERSON_WEIGHT = 4.0  # beside 1 for the average shipped example; with 10, the first few tones did harm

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
    shipped = Shipped.near(texts, space, encode)
    weights = np.outer(np.exp(_FOCUS * shipped.nearness), _TONE_WEIGHTS).ravel()
    given = list(_given_tones(examples, space, encode))
    vectors = np.vstack([*shipped.vectors, *(vector for vector, _ in given)])
    tones = [*PLAIN_TONES * len(shipped.lines), *(tone for _, tone in given)]
    weights = np.append(weights / weights.mean(), np.full(len(given), _PERSON_WEIGHT))
    return ToneModel(space, _fit_ridge(vectors, np.array([_TARGETS[tone] for tone in tones]), weights))


def _given_tones(
    examples: Sequence[ToneExample], space: Space, encode: Encode
) -> Iterator[tuple[Floats, Tone]]:
    left = dequantise(
        space.embed([piece for each in examples for piece in each.reading.pieces], encode)[:, 0]
    )
    for reading, tones in examples:
        vectors, left = np.split(left, [len(reading.pieces)])
        for category in sorted(tones) if reading.pieces else ():
            yield reading.blend(category, vectors), tones[category]


def _fit_ridge(vectors: Floats, targets: Floats, weights: Floats) -> LinearHead:
    centre, usual = np.average(vectors, axis=0, weights=weights), np.average(targets, axis=0, weights=weights)
    centred = vectors - centre
    weighted = centred.T * weights
    slopes = np.linalg.solve(weighted @ centred + _PENALTY * np.eye(len(centre)), weighted @ targets)
    return LinearHead(slopes.astype(np.float32), (usual - centre @ slopes).astype(np.float32))
