"""A cheap look at whether an encoder understands a task."""

import numpy as np

from ...encoders import Encode
from ...fitting.dataset import Dataset
from ...fitting.folds import held_out_parts
from .parts import BlendPart, PartFitter
from .space import Space


def error_ratio(sample: Dataset, encode: Encode) -> float:
    """The held-out errors of the best part that reads embeddings, beside those of the words."""
    assert sample.encoder is not None
    fitter = PartFitter(sample, Space.of(sample.encoder, encode), encode)
    errors = np.ones(len(fitter.expected_weights()))
    for held in held_out_parts(sample):
        scores, truth = fitter.score(fitter.fit_without(held), held), sample.labels.take(held)
        errors += [len(held) * (1 - truth.share_at(each.argmax(axis=1))) for each in scores]
    return float(errors[BlendPart.DISCRIMINANT :].min() / errors[BlendPart.WORDS])
