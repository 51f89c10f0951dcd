"""The one tokenizer: from words to the stems, word runs and letter runs that algorithms learn from."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import snowballstemmer
from msgspec import Struct

from .arrays import Ints, batches, in_parallel, number_distinct, ranges, scrambled, starts_of
from .examples import ReadyTokens
from .rows import Rows
from .spelling import UNSPACED, Spelling, spelling_for
from .words import Words, split_words

# Gives each token's column, or -1 for one that has none.
Lookup = Callable[[list[str]], Ints]

# No word holds these marks, so they keep the kinds of token apart. A word run is known by its spaces.
OPENING_MARK = "\x01"
LETTERS_MARK = "\x02"

_CHUNK_TOKENS = 400_000


class Tokenizer(Struct, frozen=True, kw_only=True):
    language: str | None = None  # of the stemmer; null for no stemming
    words: bool = True
    min_length: int = 1
    max_length: int = 50
    stopwords: tuple[str, ...] = ()
    word_runs: tuple[int, ...] = ()  # lengths of runs of unfiltered, unstemmed words
    letter_runs: tuple[int, ...] = ()  # lengths of runs of letters inside a word
    keep_accents: bool = True
    keep_symbols: bool = False  # punctuation marks and emoji count as words
    word_edges: bool = False  # letter runs show where the word starts and ends, and differ from short words
    opening: int = 0  # so many words at the start of a text, where its title is, also count as other tokens

    @property
    def spelling(self) -> Spelling:
        return spelling_for(self.keep_accents, self.keep_symbols)

    def split(self, texts: Sequence[str]) -> Words:
        return split_words(texts, self.spelling)

    def stems(self, words: list[str]) -> list[str]:
        """Each word's token, or "" for a word that is left out."""
        if not self.words:
            return [""] * len(words)
        stems = words
        if self.language:
            stemmer = snowballstemmer.stemmer(self.language)  # a new one, since threads cannot share it
            stemmer.maxCacheSize = 0
            stems = stemmer.stemWords(words)
        if self.stopwords or self.min_length > 1:
            ignored = _ignored_words(self)
            stems = [
                "" if word in ignored or (len(word) < self.min_length and not UNSPACED.match(word)) else stem
                for word, stem in zip(words, stems, strict=True)
            ]
        limit = self.max_length
        return [stem[:limit] for stem in stems]

    def letters(self, word: str) -> list[str]:
        word, mark = word[: self.max_length], ""
        if self.word_edges:
            word, mark = f" {word} ", LETTERS_MARK
        return [
            mark + word[at : at + size] for size in self.letter_runs for at in range(len(word) - size + 1)
        ]


@lru_cache(maxsize=32)
def _ignored_words(tokenizer: Tokenizer) -> frozenset[str]:
    return frozenset(tokenizer.split(tokenizer.stopwords).distinct)


class Layer(NamedTuple):
    """Tokens that each cover `span` words: the column of the one that starts at each position, or -1."""

    columns: Ints
    span: int


class Found(NamedTuple):
    """The tokens of some texts, by the positions of their words."""

    words: Words
    stem_columns: Ints  # for each distinct word
    layers: list[Layer]
    letter_starts: Ints  # distinct word i has `letter_columns[letter_starts[i]:letter_starts[i + 1]]`
    letter_columns: Ints

    def letters_at(self, positions: slice) -> tuple[Ints, Ints]:
        """How many letter runs each of these positions has, and all their columns."""
        numbers = self.words.numbers[positions]
        starts = self.letter_starts[numbers]
        lengths = self.letter_starts[numbers + 1] - starts
        return lengths, self.letter_columns[ranges(starts, lengths)]

    def counts(self, width: int) -> Rows:
        """(texts, width) how often each text has each token."""
        per_word = len(self.layers) + len(self.letter_columns) // max(len(self.words.distinct), 1)
        chunks = batches(self.words.lengths * per_word, _CHUNK_TOKENS)
        return Rows.stack(in_parallel(lambda texts: self._count(texts, width), chunks))

    def _count(self, texts: slice, width: int) -> Rows:
        starts = self.words.starts[texts.start : texts.stop + 1]
        positions = slice(starts[0], starts[-1])
        owners = np.arange(len(starts) - 1, dtype=np.int32).repeat(starts[1:] - starts[:-1])
        rows, columns = [owners] * len(self.layers), [layer.columns[positions] for layer in self.layers]
        if len(self.letter_columns):
            lengths, letters = self.letters_at(positions)
            rows.append(owners.repeat(lengths))
            columns.append(letters)
        return Rows.tally(np.concatenate(rows), np.concatenate(columns), len(starts) - 1, width)


def find_tokens(tokenizer: Tokenizer, words: Words, lookup: Lookup) -> Found:
    stems = tokenizer.stems(words.distinct)
    stem_columns = lookup(stems)
    layers = [Layer(stem_columns.take(words.numbers), 1)]
    if tokenizer.opening:
        layers.append(_opening_layer(tokenizer.opening, words, stems, lookup))
    layers += [_run_layer(size, tokenizer.max_length, words, lookup) for size in tokenizer.word_runs]
    letters = [tokenizer.letters(word) for word in words.distinct] if tokenizer.letter_runs else []
    letter_starts = starts_of([len(runs) for runs in letters])
    return Found(words, stem_columns, layers, letter_starts, lookup(list(chain.from_iterable(letters))))


def _opening_layer(count: int, words: Words, stems: list[str], lookup: Lookup) -> Layer:
    positions = ranges(words.starts[:-1], np.minimum(words.lengths, count))
    numbers = words.numbers[positions]
    used = np.bincount(numbers).nonzero()[0]
    word_columns = np.empty(len(stems), np.int32)
    word_columns[used] = lookup([stems[word] and OPENING_MARK + stems[word] for word in used.tolist()])
    columns = np.full(len(words.numbers), -1, np.int32)
    columns[positions] = word_columns[numbers]
    return Layer(columns, 1)


def _run_layer(size: int, max_length: int, words: Words, lookup: Lookup) -> Layer:
    positions = ranges(words.starts[:-1], np.maximum(words.lengths - size + 1, 0))
    keys = words.numbers[positions].astype(np.uint64)
    for step in range(1, size):
        keys = scrambled(keys) + words.numbers[positions + step].astype(np.uint64)
    runs, places = number_distinct(keys)
    firsts, spell = positions[places], words.distinct.__getitem__
    members = [map(spell, words.numbers[firsts + step].tolist()) for step in range(size)]
    columns = np.full(len(words.numbers), -1, np.int32)
    columns[positions] = lookup([" ".join(run)[:max_length] for run in zip(*members, strict=True)])[runs]
    return Layer(columns, size)


def add_ready_tokens(counts: Rows, ready: ReadyTokens, lookup: Lookup) -> Rows:
    """SortDC's ready-made tokens count as they are spelt."""
    if not ready or not any(ready):
        return counts
    given = [tokens or {} for tokens in ready]
    rows = np.arange(len(given)).repeat([len(tokens) for tokens in given])
    columns = lookup([token for tokens in given for token in tokens])
    values = np.array([count for tokens in given for count in tokens.values()], np.float32)
    usable = (columns >= 0) & (values > 0)
    width = max(counts.width, int(columns.max()) + 1)
    pairs = np.concatenate([counts.owners * width + counts.columns, (rows * width + columns)[usable]])
    distinct, places = np.unique(pairs, return_inverse=True)
    totals = np.bincount(places, np.concatenate([counts.values, values[usable]])).astype(np.float32)
    starts = distinct.searchsorted(np.arange(counts.height + 1) * width)
    return Rows(starts, (distinct % width).astype(np.int32), totals, width)
