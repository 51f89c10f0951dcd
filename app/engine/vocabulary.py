"""The tokens that a model knows, each with its column."""

from collections import defaultdict
from enum import IntEnum
from functools import cached_property
from itertools import compress, count, repeat

import numpy as np
from msgspec import Struct

from .arrays import Flags, Ints
from .examples import ReadyTokens
from .rows import Rows
from .tokens import LETTERS_MARK, OPENING_MARK, Found, Tokenizer, add_ready_tokens, find_tokens
from .words import Words


class Kind(IntEnum):
    WORD = 0
    OPENING = 1
    WORD_RUN = 2
    LETTER_RUN = 3  # without the tokenizer's `word_edges`, letter runs pass for words


class Vocabulary(Struct, frozen=True, dict=True):
    tokenizer: Tokenizer
    tokens: list[str]

    @cached_property
    def _columns(self) -> dict[str, int]:
        return dict(zip(self.tokens, count()))

    @cached_property
    def kinds(self) -> Ints:
        """The `Kind` of each column."""
        marked = {OPENING_MARK: Kind.OPENING.value, LETTERS_MARK: Kind.LETTER_RUN.value}
        run, word = Kind.WORD_RUN.value, Kind.WORD.value
        return np.array([marked.get(t[0]) or (run if " " in t else word) for t in self.tokens], np.uint8)

    def lookup(self, tokens: list[str]) -> Ints:
        return np.fromiter(map(self._columns.get, tokens, repeat(-1)), np.int32, len(tokens))

    def find(self, words: Words) -> Found:
        return find_tokens(self.tokenizer, words, self.lookup)

    def count(self, found: Found, ready: ReadyTokens = None) -> Rows:
        """(texts, tokens) how often each text has each known token."""
        return add_ready_tokens(found.counts(len(self.tokens)), ready, self.lookup)

    def keep(self, wanted: Flags) -> "Vocabulary":
        return Vocabulary(self.tokenizer, list(compress(self.tokens, wanted.tolist())))


def learn_vocabulary(
    tokenizer: Tokenizer, words: Words, ready: ReadyTokens = None
) -> tuple[Vocabulary, Rows, Ints]:
    """Every token of these texts, the (texts, tokens) counts, and the column of each distinct word's stem."""
    columns: dict[str, int] = defaultdict(count().__next__, {"": -1})

    def lookup(tokens: list[str]) -> Ints:
        return np.fromiter(map(columns.__getitem__, tokens), np.int32, len(tokens))

    found = find_tokens(tokenizer, words, lookup)
    counts = add_ready_tokens(found.counts(len(columns) - 1), ready, lookup)
    return Vocabulary(tokenizer, list(columns)[1:]), counts, found.stem_columns
