"""Finds the words and short phrases that could name a theme, as people spelt them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...records.unicode import normalise
from ..arrays import starts_of
from ..rows import Rows
from ..text.mail import own_words
from ..text.normalisation import UNSPACED
from ..text.statistics import measure_texts
from ..text.stop_words import stop_words_of
from ..text.tokens import Tokenizer

Stems = tuple[str, ...]

_MOST_WORDS = 3
_MOST_CHARACTERS = 10  # in a script without spaces, where each character counts as a word
_LONGEST_WORD = 30
_ALL_CHARACTERS, _FEWEST_CHARACTERS, _MOST_READ = 500_000, 150, 1_000  # read in all, and of each text
# A phrase gives way to a longer one that accounts for this share of it: “exchange” to “exchange rate”.
_ABSORBED = 0.7
_ADDRESS = re.compile(r"(?<!\S)\S{0,100}(?:://|\w@\w|www\.)\S*")
# Stop words that are part of a term where they mostly follow its word: “top up”, “log out”.
_PARTICLES = frozenset({"up", "down", "out", "off"})
_HIRAGANA = re.compile("[\u3040-\u309f]")  # Japanese writes its endings and particles in these


class Phrases(NamedTuple):
    counts: Rows  # (texts, phrases) ones
    stems: list[Stems]
    spellings: list[str]  # the commonest of each


class _Word(NamedTuple):
    stem: str
    start: int
    end: int
    unspaced: bool


def find_phrases(texts: Sequence[str]) -> Phrases:
    """None holds a stop word or a number, or reaches across punctuation."""
    read = min(max(_ALL_CHARACTERS // (len(texts) + 1), _FEWEST_CHARACTERS), _MOST_READ)
    texts = [_ADDRESS.sub(".", normalise("NFKC", own_words(text)[:read])) for text in texts]
    stop_words, joined = stop_words_of(texts) - _PARTICLES, "\n".join(texts)
    owners = starts_of([len(text) + 1 for text in texts])
    rows: defaultdict[Stems, set[int]] = defaultdict(set)
    spans: defaultdict[Stems, list[slice]] = defaultdict(list)
    for run in _runs(joined, Tokenizer(language=measure_texts(texts).language), stop_words):
        row, stems = int(owners.searchsorted(run[0].start, "right")) - 1, [word.stem for word in run]
        shortest, longest = (2, _MOST_CHARACTERS) if run[0].unspaced else (1, _MOST_WORDS)
        for size in range(shortest, min(longest, len(run)) + 1):
            for first in range(len(run) - size + 1):
                phrase = tuple(stems[first : first + size])
                rows[phrase].add(row)
                spans[phrase].append(slice(run[first].start, run[first + size - 1].end))

    spelt = {
        phrase: Counter(joined[span] for span in spans[phrase]).most_common(1)[0][0]
        for phrase in _complete({phrase: len(each) for phrase, each in rows.items()})
    }
    kept = [phrase for phrase, spelling in spelt.items() if _is_readable(spelling, stop_words)]
    pairs = np.array([(row, column) for column, each in enumerate(kept) for row in rows[each]], np.int32)
    pairs = pairs.reshape(-1, 2)
    counts = Rows.tally(pairs[:, 0], pairs[:, 1], len(texts), len(kept))
    return Phrases(counts, kept, [spelt[phrase] for phrase in kept])


def _runs(text: str, tokenizer: Tokenizer, stop_words: frozenset[str]) -> Iterator[list[_Word]]:
    """The stretches of words that name something."""
    starts, ends = tokenizer.normaliser.spans(text)
    words = tokenizer.split([text])
    stems = [
        stem if word not in stop_words and _names_something(word) else ""
        for word, stem in zip(words.distinct, tokenizer.stems(words.distinct), strict=True)
    ]
    unspaced = [UNSPACED.match(word) is not None for word in words.distinct]
    run: list[_Word] = []
    for number, start, end in zip(words.numbers.tolist(), starts.tolist(), ends.tolist(), strict=True):
        word = _Word(stems[number], start, end, unspaced[number])
        if run and not (word.stem and _continues(run[-1], word, text)):
            yield run
            run = []
        if word.stem:
            run.append(word)
    if run:
        yield run


def _names_something(word: str) -> bool:
    if UNSPACED.match(word):
        return not _HIRAGANA.match(word)
    return 1 < len(word) <= _LONGEST_WORD and word[0].isalpha()


def _continues(last: _Word, word: _Word, text: str) -> bool:
    between = text[last.end : word.start]
    return last.unspaced == word.unspaced and (not between if word.unspaced else between in (" ", "-"))


def _complete(frequencies: dict[Stems, int]) -> list[Stems]:
    """The phrases that are not mere parts of longer ones. It takes two texts to make several words one."""
    recurring = {phrase: count for phrase, count in frequencies.items() if count > 1}
    parts = {
        part
        for phrase, count in recurring.items()
        for part in (phrase[1:], phrase[:-1])
        if count >= _ABSORBED * frequencies.get(part, 0)
    }
    return [
        phrase
        for phrase in frequencies
        if (phrase in recurring or len(phrase) == 1)
        and phrase not in parts
        and phrase[0] not in _PARTICLES
        and all(_is_term(pair, frequencies) for pair in pairwise(phrase) if pair[1] in _PARTICLES)
    ]


def _is_term(pair: Stems, frequencies: dict[Stems, int]) -> bool:
    return frequencies[pair] >= _ABSORBED * frequencies[pair[:1]]


def _is_readable(phrase: str, stop_words: frozenset[str]) -> bool:
    """Where no spaces show the words, a phrase may start inside a letter, or have a stop word at one end."""
    if not UNSPACED.match(phrase):
        return True
    ends = (part for size in range(2, len(phrase) + 1) for part in (phrase[:size], phrase[-size:]))
    return unicodedata.category(phrase[0]) == "Lo" and stop_words.isdisjoint(ends)
