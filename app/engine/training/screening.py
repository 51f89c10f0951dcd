"""Tells which of a table's other columns would help, from a quick trial on some of its rows."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...records.settings import Settings
from ..algorithms import QUICKEST, find_algorithm
from ..arrays import Floats
from ..encoders import Embeddings
from ..examples import Examples, TrainingSet
from ..fitting.dataset import Dataset
from ..parallel import single_threaded_blas
from ..stacking.fitting import Stacked, fit_stack
from .preparation import prepare

_FEWEST_ROWS = 10
_LEAST_GAIN = 0.01  # of the squared error
_STANDARD_ERRORS = 2.5  # among a dozen columns, fewer would let one pass by luck


def helpful_columns(examples: Examples, columns: Mapping[str, Sequence[str]]) -> list[str]:
    """Those that each make held-out likelihoods clearly better than the text alone does, the best first."""
    if not columns or len(examples.texts) < _FEWEST_ROWS or len(set(examples.categories)) < 2:
        return []
    algorithm, gains = find_algorithm(QUICKEST), {}
    with single_threaded_blas():
        dataset, origins, *_ = prepare(TrainingSet(examples), Settings(), algorithm)
        _, held, predictions, *_ = algorithm.fit(dataset, _never_encode)
        before = _errors(dataset, fit_stack(dataset, None, held, predictions.likelihoods, trial=True))
        for name, values in columns.items():
            rows = [{name: values[row]} if values[row] else None for row in origins.tolist()]
            gained = before - _errors(
                dataset, fit_stack(dataset, rows, held, predictions.likelihoods, trial=True)
            )
            needed = max(_LEAST_GAIN * before.sum(), _STANDARD_ERRORS * gained.std() * len(gained) ** 0.5)
            if gained.sum() > max(needed, 1):
                gains[name] = gained.sum()
    return sorted(gains, key=lambda name: -gains[name])


def _errors(dataset: Dataset, stacked: Stacked) -> Floats:
    """Of every row, by the other rows of its text or else as a new text. 0 if it was not judged."""
    errors = np.zeros(dataset.labels.height)
    for rows, likelihoods in (stacked.new, stacked.seen):
        errors[rows] = np.square(likelihoods - dataset.labels.take(rows).to_dense()).sum(axis=1)
    return errors


def _never_encode(name: str, texts: Sequence[str]) -> Embeddings:
    raise NotImplementedError
