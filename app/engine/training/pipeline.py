"""Trains a model, and with it makes the report and the audit."""

from collections.abc import Callable, Iterator

from ...records.settings import Settings
from ..algorithms import find_algorithm
from ..encoders import Encode
from ..encoders.memo import EmbeddingMemo
from ..examples import TrainingSet
from ..parallel import single_threaded_blas
from .conclusion import Trained
from .preparation import prepare
from .selection import select_model
from .several import with_several_noted
from .tones import with_tone_model


def train(
    given: TrainingSet,
    settings: Settings,
    encode: Encode,
    progress: Callable[[float], None] = lambda share: None,
) -> Iterator[Trained]:
    """Yields each model as it is ready.

    There must be two categories, and for an algorithm that reads no names, examples of two.
    """
    with single_threaded_blas():
        prepared = prepare(given, settings, find_algorithm(settings.algorithm))
        progress(0.1)
        texts = len(prepared.dataset.texts) + len(prepared.dataset.pile)
        memo = EmbeddingMemo(encode, lambda encoded: progress(0.2 + 0.65 * min(encoded / (texts + 1), 1)))
        for selected in select_model(prepared, memo):
            trained = with_several_noted(selected, prepared, memo)
            yield with_tone_model(trained, given.examples, prepared, memo) if settings.tone else trained
    progress(1.0)
