"""The model-written examples of tones. They help a model learn, and never count in a figure."""

from functools import cache
from importlib.resources import files

from ...records.tones import Tone
from ..encoders import ENCODERS

# The tones that one passage can have, in the order of the files' columns and of a model's scores.
PLAIN_TONES: tuple[Tone, ...] = ("positive", "negative", "neutral")


def shipped_texts(encoder: str) -> list[str]:
    """Those in the languages that this encoder reads. Their tones are `PLAIN_TONES`, over and over."""
    return [*_read("english.txt"), *(_read("other_languages.txt") if ENCODERS[encoder].multilingual else ())]


@cache
def _read(name: str) -> tuple[str, ...]:
    lines = files(__package__).joinpath(name).read_text("utf-8").splitlines()
    return tuple(text for line in lines if line and not line.startswith("#") for text in line.split(" | "))
