"""Recognises categories that are themselves tones, and gives them the shipped examples."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from ...records.tones import TONES, Tone
from ..algorithms.semantic.names import mean_the_rest, readable_name
from ..algorithms.semantic.space import MIXED, Space
from ..encoders import Encode
from ..fitting.dataset import Dataset
from ..fitting.ridge import Regression
from ..text.normalisation import normaliser_for
from .shipped import PLAIN_TONES, SAMPLE, Shipped, read_lines

_TYPICAL_LINES = 80  # 40 did as well on training files, and 160 worse on news
_ENOUGH_EXAMPLES = 300  # of each; shipped ones then add too little for the time that passages take
_MIXED_WEIGHT = 0.5
_QUALIFIERS = re.compile(
    r"sentim(ent|iento|ento)|tone|feedback|reviews?|comments?|opinion|avis|bewertung|\d+"
    r"|very|extremely|somewhat|slightly|muy|muito|molto|tres|sehr|eher|plutot|очень"
)


def named_tones(categories: Sequence[str]) -> dict[str, Tone]:
    """The tone of each, if all but `Other` are tones. A `Complaint` among subjects is a subject too."""
    tones: dict[str, Tone] = {}
    for name, is_rest in zip(categories, mean_the_rest(categories), strict=True):
        if tone := next(_tones_called(name), None):
            tones[name] = tone
        elif not is_rest:
            return {}
    return tones if len(set(tones.values())) > 1 else {}


def learns_shipped_tones(dataset: Dataset) -> bool:
    return bool(named_tones(dataset.categories)) and dataset.labels.column_counts().min() < _ENOUGH_EXAMPLES


def with_shipped_tones(dataset: Dataset, encode: Encode) -> Dataset:
    """The shipped examples then stand beside people's own, and take the place of learning from the pile."""
    assert dataset.encoder is not None
    tones, space = named_tones(dataset.categories), Space.of(dataset.encoder, encode)
    texts = [*dataset.pile, *dataset.texts]
    nearness, regression, salience = Shipped.near(texts, space, encode)
    lines, nearest = read_lines("examples.txt"), np.argsort(-nearness, kind="stable")
    typical = {
        name: [lines[line][PLAIN_TONES.index(tone)] for line in nearest[: _TYPICAL_LINES if texts else None]]
        for name, tone in tones.items()
        if tone in PLAIN_TONES
    }
    dataset = dataset._replace(typical={**dataset.typical, **typical})
    if dataset.multi_label:
        return dataset
    shipped = _for_categories(regression, [tones.get(name) for name in dataset.categories])
    return dataset._replace(shipped=shipped, salience=salience, pile=dataset.pile[:SAMPLE])


def _for_categories(regression: Regression, tones: list[Tone | None]) -> Regression:
    """With a column for each category, and with the dimension that tells a mixed text."""
    # A plain tone that no category is named after belongs to `Other`, if there is one.
    columns = [[each == (tone if tone in tones else None) for each in tones] for tone in PLAIN_TONES]
    vectors, targets, weights = regression
    plain = Regression(np.insert(vectors, vectors.shape[1], 0, axis=1), targets @ np.array(columns), weights)
    if "mixed" not in tones:
        return plain
    # A mixed text may lean to any tone, so each example also stands for one.
    mixed = np.insert(vectors, vectors.shape[1], MIXED, axis=1)
    return plain.plus(mixed, np.tile([each == "mixed" for each in tones], (len(mixed), 1)), _MIXED_WEIGHT)


def _tones_called(name: str) -> Iterator[Tone]:
    """An open ending covers no second word, since `Positive > Food` names a subject too."""
    words = [letters for word in readable_name(name).split() if (letters := _letters(word))]
    letters = "".join(words)
    for line in read_lines("names.txt"):
        for tone, column in zip(TONES, line, strict=False):
            for word in column.split():
                is_open = word.endswith("*") and len(words) == 1
                if letters.startswith(_letters(word)) if is_open else letters == _letters(word):
                    yield tone


def _letters(name: str) -> str:
    """In one spelling, and without numbers or words such as "very"."""
    words = normaliser_for(keep_accents=False, keep_symbols=False).spaced(name).decode().split()
    return "".join(word for word in words if not _QUALIFIERS.fullmatch(word))
