"""Recognises categories that are themselves tones, and finds shipped examples that show what they mean."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from ...records.tones import TONES, Tone
from ..algorithms.semantic.names import mean_the_rest
from ..algorithms.semantic.space import Space
from ..encoders import Encode
from ..fitting.dataset import Dataset
from ..text.normalisation import normaliser_for
from .shipped import PLAIN_TONES, Shipped, read_lines

_TYPICAL_LINES = 80  # 40 did as well on training files, and 160 worse on news
_QUALIFIERS = re.compile(r"sentiment|tone|feedback|reviews?|comments?|very|extremely|somewhat|slightly|\d+")


def named_tones(categories: Sequence[str]) -> dict[str, Tone]:
    """The tone of each, if all but `Other` are tones. A `Complaint` among subjects is a subject too."""
    tones: dict[str, Tone] = {}
    for name, is_rest in zip(categories, mean_the_rest(categories), strict=True):
        if tone := next(_tones_called(name), None):
            tones[name] = tone
        elif not is_rest:
            return {}
    return tones if len(set(tones.values())) > 1 else {}


def with_typical_tones(dataset: Dataset, encode: Encode) -> Dataset:
    """If its categories are tones, each gets the shipped examples that are most like its texts."""
    if not (tones := named_tones(dataset.categories)):
        return dataset
    assert dataset.encoder is not None
    texts = [*dataset.pile, *dataset.texts]
    shipped = Shipped.near(texts, Space.of(dataset.encoder, encode), encode)
    nearest = np.argsort(-shipped.nearness, kind="stable")[: _TYPICAL_LINES if texts else None]
    lines = [dict(zip(PLAIN_TONES, shipped.lines[line], strict=True)) for line in nearest.tolist()]
    for line in lines:
        line["mixed"] = f"{line['positive']} But {line['negative']}"
    typical = {name: [line[tone] for line in lines] for name, tone in tones.items()}
    return dataset._replace(typical={**dataset.typical, **typical})


def _tones_called(name: str) -> Iterator[Tone]:
    letters = _letters(name)
    for line in read_lines("names.txt"):
        for tone, column in zip(TONES, line, strict=False):
            for word in column.split():
                if letters.startswith(_letters(word)) if word.endswith("*") else letters == _letters(word):
                    yield tone


def _letters(name: str) -> str:
    """In one spelling, and without numbers or words such as "very"."""
    words = normaliser_for(keep_accents=False, keep_symbols=False).spaced(name).decode().split()
    return "".join(word for word in words if not _QUALIFIERS.fullmatch(word))
