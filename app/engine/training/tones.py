"""Adds a tone model to a trained model, whatever its algorithm."""

from contextlib import suppress
from dataclasses import replace

import msgspec
import numpy as np

from ...errors import Unavailable
from ..algorithms.semantic.space import Space
from ..encoders import Encode
from ..examples import Examples
from ..model import Model
from ..tone.fitting import ToneExample, fit_tones
from .conclusion import Trained
from .encoder_choice import choose_encoder
from .preparation import Prepared

_MOST_CHARACTERS = 1_000_000  # of the examples whose tones are learnt, which is about a minute of encoding


def with_tone_model(trained: Trained, examples: Examples, prepared: Prepared, encode: Encode) -> Trained:
    """Without an encoder it gives no tones. Whoever supplies `encode` says why, and trains again."""
    model, dataset = trained.model, prepared.dataset
    with suppress(Unavailable):
        space = Space.of(model.encoder or choose_encoder(dataset, encode).encoder, encode)
        toned = _tone_examples(examples.take(prepared.origins.tolist()), model, encode)
        tone = fit_tones(toned, [*dataset.pile, *dataset.texts], space, encode)
        return replace(trained, model=msgspec.structs.replace(model, tone=tone))
    return trained


def _tone_examples(examples: Examples, model: Model, encode: Encode) -> list[ToneExample]:
    """A person gives the tone of a topic, and the model finds the passages that speak of that topic."""
    rows = [row for row, tones in enumerate(examples.tones or ()) if tones]
    sizes = np.cumsum([len(examples.texts[row]) for row in rows])
    toned = examples.take(rows[: sizes.searchsorted(_MOST_CHARACTERS) + 1])
    topics = toned.categories if model.multi_label else [()] * len(toned.texts)
    readings = model.readings(toned.texts, model.mentions(toned.texts, topics, encode))
    return list(map(ToneExample, readings, toned.tones or ()))
