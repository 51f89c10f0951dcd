"""Typical texts of each category, for a report to quote."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...engine.arrays import Ints
from ...records.documents import NONE_NAME
from ...records.shares import Quote
from .table import Table

_QUOTES, _CHARACTERS = 3, 300
_CANDIDATES, _ALL_CANDIDATES = 60, 6000  # texts that are read for a category, and for all together
_SHINGLE = 4  # characters, which serve in every script
_SHORT = 40  # shingles; a text with fewer says too little to gain by being brief
_ALIKE = 0.5  # two texts that have this share of their shingles in common are one quote


def typical_quotes(table: Table) -> dict[str, list[Quote]]:
    """By category, with NONE_NAME for none. They come from the rows that count, so never a deleted text."""
    candidates = {name: _read(table, texts) for name, texts in _candidates(table).items()}
    shingles = {name: [_shingles(each.text) for each in texts] for name, texts in candidates.items()}
    everywhere = Counter(shingle for texts in shingles.values() for text in texts for shingle in text)
    return {
        name: [texts[at] for at in _most_typical(shingles[name], everywhere)]
        for name, texts in candidates.items()
    }


def _candidates(table: Table) -> dict[str, Ints]:
    """Of each category the commonest texts, then others as if at random. Unsure ones are a last resort."""
    places: dict[str, list[int]] = {}
    for place, answer in enumerate(table.answers):
        for name in [table.names[each] for each in answer.categories] or [NONE_NAME]:
            if answer.standing:
                places.setdefault(name, []).append(place)
    most = min(_CANDIDATES, max(_ALL_CANDIDATES // max(len(places), 1), _QUOTES))
    order = (-table.rows.repeats).argsort(kind="stable")
    answers, is_unsure = table.answer_of[order], table.where(lambda answer: answer.standing == "unsure")
    candidates: dict[str, Ints] = {}
    for name, own in places.items():
        texts = order[np.isin(answers, own)]
        candidates[name] = (texts if is_unsure[texts].all() else texts[~is_unsure[texts]])[:most]
    return candidates


def _read(table: Table, texts: Ints) -> list[Quote]:
    quotes = []
    for text, document in zip(texts.tolist(), table.rows.documents(texts), strict=True):
        answer = table.answers[table.answer_of[text]]
        if document and document.text.strip() and answer.standing:
            quotes.append(Quote(_opening(document.text), answer.standing))
    return quotes


def _opening(text: str) -> str:
    words = " ".join(text[: 10 * _CHARACTERS].split())
    if len(words) <= _CHARACTERS:
        return words
    end = words.rfind(" ", _CHARACTERS // 2, _CHARACTERS)
    return f"{words[: end if end > 0 else _CHARACTERS]} …"


def _shingles(text: str) -> set[str]:
    plain = text.casefold()
    return {plain[at : at + _SHINGLE] for at in range(max(len(plain) - _SHINGLE, 0) + 1)}


def _most_typical(texts: Sequence[set[str]], everywhere: Counter[str]) -> list[int]:
    """A shingle counts the more, the more other texts of the category have it, and the fewer of the rest."""
    own = Counter(shingle for text in texts for shingle in text)

    def typicality(at: int) -> float:
        weights = sorted((own[each] - 1) * own[each] / everywhere[each] for each in texts[at])
        return sum(weights) / (len(weights) + _SHORT)

    chosen: list[int] = []
    for at in sorted(range(len(texts)), key=typicality, reverse=True):
        if all(len(texts[at] & texts[other]) < _ALIKE * len(texts[at] | texts[other]) for other in chosen):
            chosen.append(at)
        if len(chosen) == _QUOTES:
            break
    return chosen
