"""Looks over the documents, and settles the tokenizer from what it sees and what the user has set."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from ...records.settings import Settings
from .languages import find_language
from .normalisation import UNSPACED
from .tokens import Tokenizer

LONG_TEXT = 400  # mean characters, from which texts have a title and need no letter runs

# The sample that shows the language and the script. It bounds the time.
_SAMPLE_TEXTS = 400
_SAMPLE_CHARACTERS = 2_000  # of each text


class TextStatistics(NamedTuple):
    documents: int
    language: str | None
    mean_characters: float
    unspaced: bool  # mostly in a script that has no spaces between words


def measure_texts(texts: Sequence[str]) -> TextStatistics:
    step = max(len(texts) // _SAMPLE_TEXTS, 1)
    words = Tokenizer().split([text[:_SAMPLE_CHARACTERS] for text in texts[::step]])
    frequencies = dict(zip(words.distinct, np.bincount(words.numbers).tolist(), strict=True))
    unspaced = sum(count for word, count in frequencies.items() if UNSPACED.match(word))
    return TextStatistics(
        documents=len(texts),
        language=find_language(frequencies),
        mean_characters=sum(map(len, texts)) / max(len(texts), 1),
        unspaced=unspaced > len(words.numbers) / 2,
    )


def choose_tokenizer(
    defaults_for: Callable[[TextStatistics], Tokenizer], settings: Settings, statistics: TextStatistics
) -> Tokenizer:
    """An algorithm's defaults, overridden by every setting that is not null."""
    defaults = defaults_for(statistics._replace(language=settings.lang or statistics.language))
    stemming = defaults.language is not None if settings.stemming is None else settings.stemming
    chosen: dict[str, Any] = {
        "min_length": settings.words_min_length,
        "stopwords": settings.stopwords,
        "word_runs": _sizes(settings.ngrams_words),
        "letter_runs": _sizes(settings.ngrams_chars),
    }
    return replace(
        defaults,
        language=(settings.lang or defaults.language or statistics.language) if stemming else None,
        words=settings.words,
        max_length=settings.tokens_max_length,
        **{name: value for name, value in chosen.items() if value is not None},
    )


def _sizes(setting: int | tuple[int, ...] | None) -> tuple[int, ...] | None:
    if setting is None:
        return None
    return (setting,) if isinstance(setting, int) else tuple(sorted(set(setting)))
