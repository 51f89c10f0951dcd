"""Fits a tone model: a ridge regression on the embeddings of examples."""

import numpy as np

from ..algorithms.semantic.heads import LinearHead
from ..algorithms.semantic.space import Space
from ..encoders import Encode
from ..encoders.quantisation import dequantise
from .model import ToneModel
from .shipped import PLAIN_TONES, shipped_texts

_PENALTY = 4.0


def fit_tones(encoder: str, encode: Encode) -> ToneModel:
    space = Space.of(encoder, encode)
    vectors = dequantise(space.embed(shipped_texts(encoder), encode)[:, 0])
    targets = np.eye(len(PLAIN_TONES), dtype=np.float32)[np.arange(len(vectors)) % len(PLAIN_TONES)]
    centred = vectors - vectors.mean(axis=0)
    scatter = centred.T @ centred + _PENALTY * np.eye(centred.shape[1], dtype=np.float32)
    weights = np.linalg.solve(scatter, centred.T @ targets)
    return ToneModel(space, LinearHead(weights, targets.mean(axis=0) - vectors.mean(axis=0) @ weights))
