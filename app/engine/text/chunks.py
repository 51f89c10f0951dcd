"""Counts the tokens of a very long text one chunk at a time, so that memory does not grow with it."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...records.chunks import CHUNK_CHARACTERS, chunks
from ..examples import ReadyTokens
from ..rows import Rows
from .normalisation import Normaliser
from .tokens import add_ready_tokens
from .vocabulary import Vocabulary
from .words import number_words

_LONGEST_WORD = 2_000  # characters; twice the longest token that the settings allow


def first_chunks(texts: Sequence[str]) -> list[str]:
    return [text[:CHUNK_CHARACTERS] for text in texts]


def complete_counts(counts: Rows, texts: Sequence[str], ready: ReadyTokens, vocabulary: Vocabulary) -> Rows:
    """From the counts of the texts' first chunks, those of the whole texts."""
    parts, done = [], 0
    for row, text in enumerate(texts):
        if len(text) > CHUNK_CHARACTERS:
            whole = add_ready_tokens(
                _count_whole(text, vocabulary), ready and [ready[row]], vocabulary.lookup
            )
            parts += [counts.part(slice(done, row)), whole]
            done = row + 1
    return Rows.stack([*parts, counts.part(slice(done, len(texts)))])


def _count_whole(text: str, vocabulary: Vocabulary) -> Rows:
    """One row, as if the text had been read at once.

    Tokens depend on the text's opening words and on the words just before them. So each chunk is read
    after those, and what they count for without the chunk is taken off again.
    """
    tokenizer = vocabulary.tokenizer
    reach = max(tokenizer.word_runs, default=1)
    totals = np.zeros((1, len(vocabulary.tokens)), np.float32)
    context: list[str] = []
    for chunk in _chunk_words(text, tokenizer.normaliser):
        words = context + chunk
        counts = vocabulary.count(vocabulary.find(number_words([words, context])))
        np.add.at(totals[0], counts.columns, np.where(counts.owners == 0, counts.values, -counts.values))
        context = words[: tokenizer.opening] + words[tokenizer.opening :][-reach:]
    return Rows.from_dense(totals, totals > 0)


def _chunk_words(text: str, normaliser: Normaliser) -> Iterator[list[str]]:
    """A word that a cut would part goes to the next chunk."""
    unfinished = ""
    for chunk in chunks(text):
        spaced = unfinished[:_LONGEST_WORD] + normaliser.spaced(chunk).decode()
        finished, _, unfinished = spaced.rpartition(" ")
        yield finished.split()
    yield unfinished.split()
