"""Cuts texts into numbered words, so that later steps work once for each distinct word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Keys, batches, number_distinct, ranges, scrambled, starts_of
from ..parallel import in_parallel
from .normalisation import Normaliser, word_edges

_CHUNK_CHARACTERS, _CHUNK_WORDS = 1_000_000, 100_000  # so that temporary arrays fit the processor's cache
_FEW_CHARACTERS = 4_000  # below this, numpy's cost for each call outweighs its speed
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


class Words(NamedTuple):
    """All the texts' words end to end. Text i has the positions from `starts[i]` to `starts[i + 1]`."""

    numbers: Ints  # for each position, an index into `distinct`
    starts: Ints
    distinct: list[str]

    @property
    def lengths(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]

    def sums(self, values: Floats) -> Floats:
        """From (k, distinct words) values, their (k, texts) totals over each text's words."""
        lengths = self.lengths
        if len(self.numbers) > _CHUNK_WORDS and len(chunks := batches(lengths, _CHUNK_WORDS)) > 1:
            return np.hstack([self.part(texts).sums(values) for texts in chunks])
        sums, filled = np.zeros((len(values), len(lengths)), values.dtype), lengths.nonzero()[0]
        sums[:, filled] = np.add.reduceat(values.take(self.numbers, axis=1), self.starts[filled], axis=1)
        return sums

    def take(self, texts: Ints) -> "Words":
        lengths = self.lengths[texts]
        return Words(self.numbers[ranges(self.starts[texts], lengths)], starts_of(lengths), self.distinct)

    def part(self, texts: slice) -> "Words":
        starts = self.starts[texts.start : texts.stop + 1]
        return Words(self.numbers[starts[0] : starts[-1]], starts - starts[0], self.distinct)


def split_words(texts: Sequence[str], normaliser: Normaliser) -> Words:
    sizes = np.fromiter(map(len, texts), np.int64, len(texts))
    if sizes.sum() < _FEW_CHARACTERS:
        return number_words([normaliser.spaced(text).decode().split() for text in texts])
    chunks = in_parallel(
        lambda rows: _split_chunk(texts[rows], normaliser), batches(sizes, _CHUNK_CHARACTERS)
    )
    # The chunks' lists of distinct words are one more text, whose numbering joins theirs.
    merged = _split_spaced([chunk.distinct for chunk in chunks])
    offsets = starts_of(merged.lengths)[:-1]
    return Words(
        np.concatenate([merged.numbers[at:].take(c.numbers) for at, c in zip(offsets, chunks, strict=True)]),
        starts_of(np.concatenate([chunk.lengths for chunk in chunks])),
        merged.distinct.decode().split(),
    )


def number_words(split: Sequence[list[str]]) -> Words:
    """From the normalised words of each text."""
    seen: dict[str, int] = {}
    numbers = [seen.setdefault(word, len(seen)) for words in split for word in words]
    return Words(np.array(numbers, np.int32), starts_of([len(words) for words in split]), list(seen))


class _Chunk(NamedTuple):
    numbers: Ints
    lengths: Ints  # words in each text
    distinct: bytes  # with a space after each


def _split_chunk(texts: Sequence[str], normaliser: Normaliser) -> _Chunk:
    return _split_spaced([normaliser.spaced(text) for text in texts])


def _split_spaced(texts: list[bytes]) -> _Chunk:
    joined = b" ".join([*texts, b" " * 8])
    starts, ends = word_edges(joined)
    sizes = ends - starts
    numbers, places = number_distinct(_hash_words(joined, starts, sizes))
    distinct = np.frombuffer(joined, np.uint8)[ranges(starts[places], sizes[places] + 1)]
    firsts = starts.searchsorted(starts_of([len(text) + 1 for text in texts]))
    return _Chunk(numbers, np.diff(firsts), distinct.tobytes())


def _hash_words(joined: bytes, starts: Ints, sizes: Ints) -> Keys:
    """A word of up to eight bytes is its own hash. A longer one adds a mix of each further eight."""
    eights: Keys = np.ndarray(
        len(joined) - 7, "<u8", joined, strides=(1,)
    )  # the eight bytes from each offset
    hashes = eights[starts] & _FIRST_BYTES.take(sizes, mode="clip")
    long = (sizes > 8).nonzero()[0]
    blocks = (sizes[long] - 1) // 8
    word, skipped = long.repeat(blocks), 8 * ranges(np.ones_like(blocks), blocks)
    rest = eights[starts[word] + skipped] & _FIRST_BYTES.take(sizes[word] - skipped, mode="clip")
    mixed = scrambled(scrambled(rest) + skipped.astype(np.uint64))
    hashes[long] += np.add.reduceat(mixed, starts_of(blocks)[:-1])
    return hashes
