"""How a text speaks of its subject, or of one of its topics."""

from typing import Literal, get_args

Tone = Literal["positive", "negative", "neutral", "mixed"]  # `mixed` both praises and blames
TONES: tuple[Tone, ...] = get_args(Tone)
