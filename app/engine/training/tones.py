"""Adds a tone model to a trained model, whatever its algorithm."""

from contextlib import suppress
from dataclasses import replace

import msgspec

from ...errors import Unavailable
from ..encoders import Encode
from ..tone.fitting import fit_tones
from .conclusion import Trained
from .encoder_choice import choose_encoder
from .preparation import Prepared


def with_tone_model(trained: Trained, prepared: Prepared, encode: Encode) -> Trained:
    """Without an encoder it gives no tones. Whoever supplies `encode` says why, and trains again."""
    with suppress(Unavailable):
        encoder = trained.model.encoder or choose_encoder(prepared.dataset, encode).encoder
        model = msgspec.structs.replace(trained.model, tone=fit_tones(encoder, encode))
        return replace(trained, model=model)
    return trained
