"""The tokens that a model knows, each with its column."""

from collections import defaultdict
from functools import cached_property
from itertools import compress, count, islice, repeat

import numpy as np
from msgspec import Struct

from ..arrays import Flags, Ints
from ..examples import ReadyTokens
from ..parallel import in_parallel
from ..rows import Rows
from .normalisation import UNSPACED
from .tokens import Found, Tokenizer, TokenKind, add_ready_tokens, find_tokens
from .words import Words


class Vocabulary(Struct, frozen=True, dict=True):
    tokenizer: Tokenizer
    tokens: list[str]
    kinds: Ints  # the `TokenKind` of each

    @cached_property
    def _columns(self) -> dict[str, int]:
        return dict(zip(self.tokens, count()))

    def lookup(self, tokens: list[str], kind: TokenKind = TokenKind.WORD) -> Ints:
        return np.fromiter(map(self._columns.get, tokens, repeat(-1)), np.int32, len(tokens))

    def find(self, words: Words) -> Found:
        return find_tokens(self.tokenizer, words, self.lookup)

    def count(self, found: Found, ready: ReadyTokens = None) -> Rows:
        """(texts, tokens) how often each text has each known token."""
        return add_ready_tokens(found.tally(len(self.tokens)), ready, self.lookup)

    def keep(self, wanted: Flags) -> "Vocabulary":
        return Vocabulary(self.tokenizer, list(compress(self.tokens, wanted.tolist())), self.kinds[wanted])


def learn_vocabulary(
    tokenizer: Tokenizer, words: Words, ready: ReadyTokens = None
) -> tuple[Vocabulary, Rows, Found]:
    """Every token of these texts, the (texts, tokens) counts, and where each was found."""
    columns: dict[str, int] = defaultdict(count().__next__, {"": -1})
    kinds = bytearray()

    def lookup(tokens: list[str], kind: TokenKind) -> Ints:
        numbers = np.fromiter(map(columns.__getitem__, tokens), np.int32, len(tokens))
        if kind == TokenKind.WORD:
            kinds.extend(map(_is_sign, islice(columns, len(kinds) + 1, None)))
        kinds.extend(bytes([kind]) * (len(columns) - 1 - len(kinds)))
        return numbers

    found = find_tokens(tokenizer, words, lookup)
    chunks = in_parallel(lambda texts: found.part(texts).tally(len(kinds)), found.chunks())
    counts = add_ready_tokens(Rows.stack(chunks), ready, lookup)
    return Vocabulary(tokenizer, list(columns)[1:], np.array(kinds, np.uint8)), counts, found


def _is_sign(token: str) -> bool:
    """As a number, this is the kind of a word's token."""
    return not token[0].isalpha() or (len(token) == 1 and not UNSPACED.match(token))
