"""The one tokenizer: from words to the stems, word runs and letter runs that algorithms learn from."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import snowballstemmer
from msgspec import Struct

from ..arrays import Flags, Ints, batches, number_distinct, ranges, scrambled, starts_of
from ..examples import ReadyTokens
from ..rows import Rows
from .normalisation import UNSPACED, Normaliser, normaliser_for
from .words import Words, split_words


class TokenKind(IntEnum):
    WORD = 0
    SIGN = 1  # a number, a symbol or a lone letter
    EDGE = 2  # a word at the start or the end of its text
    WORD_RUN = 3
    LETTER_RUN = 4


# Gives the column of each token of one kind, or -1 for a token that has none.
Lookup = Callable[[list[str], TokenKind], Ints]

# No word holds these marks, so they keep the kinds of token apart. A word run is known by its spaces.
MARKS = _OPENING, _CLOSING, _LETTERS = "\x01", "\x02", "\x03"

_SAME_DIGITS = bytes.maketrans(b"123456789", b"0" * 9)
_CHUNK_TOKENS = 300_000  # they fit the processor's cache
_FEW_RUNS = 500  # below this, looking each one up is quicker than finding the distinct ones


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
    word_edges: bool = False  # letter runs show where a word starts and ends, and treat all digits alike
    opening: int = 0  # so many words at the start of a text, where its title is, also count as other tokens
    closing: bool = False  # and so does the last word

    @property
    def normaliser(self) -> Normaliser:
        return normaliser_for(self.keep_accents, self.keep_symbols)

    def split(self, texts: Sequence[str]) -> Words:
        return split_words(texts, self.normaliser)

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


@lru_cache(maxsize=32)
def _ignored_words(tokenizer: Tokenizer) -> frozenset[str]:
    return frozenset(tokenizer.split(tokenizer.stopwords).distinct)


class Layer(NamedTuple):
    """Tokens that each cover `span` words: the column of the one that starts at each position, or -1."""

    columns: Ints
    span: int


class Letters(NamedTuple):
    """The letter runs of distinct words. Word i has the letters from `starts[i]` to `starts[i + 1]`."""

    starts: Ints
    columns: Ints  # (letters, run sizes) the column of the run that starts at each letter, or -1


class Found(NamedTuple):
    """The tokens of some texts, by the positions of their words."""

    words: Words
    stem_columns: Ints  # for each distinct word
    layers: list[Layer]
    letters: Letters | None

    def chunks(self) -> list[slice]:
        """Slices of the texts that are small enough for the processor's cache."""
        per_word = 1 + (self.letters.columns.size // (len(self.words.distinct) + 1) if self.letters else 0)
        return batches(self.words.lengths * per_word, _CHUNK_TOKENS)

    def part(self, texts: slice) -> "Found":
        positions = slice(self.words.starts[texts.start], self.words.starts[texts.stop])
        layers = [Layer(layer.columns[positions], layer.span) for layer in self.layers]
        return Found(self.words.part(texts), self.stem_columns, layers, self.letters)

    def take(self, texts: Ints) -> "Found":
        """Without the layers."""
        return Found(self.words.take(texts), self.stem_columns, [], self.letters)

    def keep_columns(self, wanted: Flags) -> "Found":
        """Only these tokens, numbered afresh, and without the layers."""
        numbers = np.append(np.where(wanted, wanted.cumsum() - 1, -1), -1)
        letters = self.letters and Letters(self.letters.starts, numbers[self.letters.columns])
        return Found(self.words, numbers[self.stem_columns], [], letters)

    def tally(self, width: int) -> Rows:
        """(texts, width) how often each text has each token."""
        words = self.words
        owners = np.arange(len(words.starts) - 1, dtype=np.int32).repeat(words.lengths)
        rows, columns = [owners] * len(self.layers), [layer.columns for layer in self.layers]
        if self.letters:
            firsts = self.letters.starts.take(words.numbers)
            lengths = self.letters.starts[1:].take(words.numbers) - firsts
            rows.append(owners.repeat(lengths * self.letters.columns.shape[1]))
            columns.append(self.letters.columns.take(ranges(firsts, lengths), axis=0).ravel())
        return Rows.tally(np.concatenate(rows), np.concatenate(columns), len(words.starts) - 1, width)


def find_tokens(tokenizer: Tokenizer, words: Words, lookup: Lookup) -> Found:
    stems = tokenizer.stems(words.distinct)
    stem_columns = lookup(stems, TokenKind.WORD)
    layers = [Layer(stem_columns.take(words.numbers), 1)]
    if tokenizer.opening:
        first = ranges(words.starts[:-1], np.minimum(words.lengths, tokenizer.opening))
        layers.append(_edge_layer(_OPENING, first, words, stems, lookup))
    if tokenizer.closing:
        layers.append(_edge_layer(_CLOSING, words.starts[1:][words.lengths > 0] - 1, words, stems, lookup))
    layers += [_run_layer(size, tokenizer.max_length, words, lookup) for size in tokenizer.word_runs]
    return Found(words, stem_columns, layers, _letter_runs(tokenizer, words.distinct, lookup))


def _edge_layer(mark: str, positions: Ints, words: Words, stems: list[str], lookup: Lookup) -> Layer:
    numbers = words.numbers[positions]
    used = np.bincount(numbers).nonzero()[0]
    word_columns = np.empty(len(stems), np.int32)
    word_columns[used] = lookup(
        [stems[word] and mark + stems[word] for word in used.tolist()], TokenKind.EDGE
    )
    columns = np.full(len(words.numbers), -1, np.int32)
    columns[positions] = word_columns[numbers]
    return Layer(columns, 1)


def _run_layer(size: int, max_length: int, words: Words, lookup: Lookup) -> Layer:
    def columns_of(firsts: Ints) -> Ints:
        members = [map(words.distinct.__getitem__, words.numbers[firsts + at].tolist()) for at in range(size)]
        return lookup([" ".join(run)[:max_length] for run in zip(*members, strict=True)], TokenKind.WORD_RUN)

    return Layer(_run_columns(words.numbers, words.starts, size, columns_of), size)


def _letter_runs(tokenizer: Tokenizer, words: list[str], lookup: Lookup) -> Letters | None:
    if not tokenizer.letter_runs:
        return None
    limit, (edge, mark) = tokenizer.max_length, (" ", _LETTERS) if tokenizer.word_edges else ("", "")
    padded = [f"{edge}{word[:limit]}{edge}" for word in words]
    joined, starts = "".join(padded), starts_of([len(word) for word in padded])
    if tokenizer.word_edges:
        joined = joined.encode().translate(_SAME_DIGITS).decode()
    letters = np.frombuffer(joined.encode("utf-32-le"), np.int32)

    def columns_of(size: int, firsts: Ints) -> Ints:
        return lookup([mark + joined[at : at + size] for at in firsts.tolist()], TokenKind.LETTER_RUN)

    columns = np.empty((len(letters), len(tokenizer.letter_runs)), np.int32)
    for place, size in enumerate(tokenizer.letter_runs):
        columns[:, place] = _run_columns(letters, starts, size, partial(columns_of, size))
    return Letters(starts, columns)


def _run_columns(units: Ints, starts: Ints, size: int, columns_of: Callable[[Ints], Ints]) -> Ints:
    """For each position, the column of the run of `size` units from there, or -1 if it would cross a start.

    `columns_of` looks up the runs at given positions. Among many, it is asked for each distinct run once.
    """
    positions = ranges(starts[:-1], np.maximum(starts[1:] - starts[:-1] - (size - 1), 0))
    columns = np.full(len(units), -1, np.int32)
    if len(positions) < _FEW_RUNS:
        columns[positions] = columns_of(positions)
        return columns
    keys = units[positions].astype(np.uint64)
    for step in range(1, size):
        keys = scrambled(keys) + units[positions + step].astype(np.uint64)
    runs, places = number_distinct(keys)
    columns[positions] = columns_of(positions[places])[runs]
    return columns


def add_ready_tokens(counts: Rows, ready: ReadyTokens, lookup: Lookup) -> Rows:
    """SortDC's ready-made tokens count as they are spelt."""
    if not ready or not any(ready):
        return counts
    given = [tokens or {} for tokens in ready]
    rows = np.arange(len(given)).repeat([len(tokens) for tokens in given])
    columns = lookup([token for tokens in given for token in tokens], TokenKind.WORD)
    values = np.array([count for tokens in given for count in tokens.values()], np.float32)
    usable = (columns >= 0) & (values > 0)
    width = max(counts.width, int(columns.max()) + 1)
    pairs = np.concatenate([counts.owners * width + counts.columns, (rows * width + columns)[usable]])
    distinct, places = np.unique(pairs, return_inverse=True)
    totals = np.bincount(places, np.concatenate([counts.values, values[usable]])).astype(np.float32)
    starts = distinct.searchsorted(np.arange(counts.height + 1) * width)
    return Rows(starts, (distinct % width).astype(np.int32), totals, width)
