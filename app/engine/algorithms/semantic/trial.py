"""A cheap look at whether an encoder understands a task."""

import numpy as np

from ...encoders import Encode
from ...fitting.dataset import Dataset
from ...fitting.folds import held_out_parts
from .parts import BlendPart, PartFitter
from .space import Space


def error_ratio(sample: Dataset, encode: Encode) -> float:
    """The held-out errors of a model on the encoder's embeddings alone, beside those of one on words."""
    assert sample.encoder is not None
    fitter = PartFitter(sample, Space.of(sample.encoder, encode), encode)
    errors = np.ones(2)
    for held in held_out_parts(sample):
        scores, truth = fitter.score(fitter.fit_without(held), held), sample.labels.take(held)
        for place, part in enumerate((BlendPart.LOGISTIC, BlendPart.WORDS)):
            errors[place] += len(held) * (1 - truth.share_at(scores[part].argmax(axis=1)))
    return float(errors[0] / errors[1])
