"""Finds texts that are the same but for a name or a number.

A text's key is the sum of its words' hashes, so leaving words out is a subtraction. Each text gets several
keys, each with a few words left out, and texts that share any key are near-duplicates.
"""

import re

import numpy as np

from ..arrays import Ints, Keys, batches, number_distinct, ranges, scrambled
from ..parallel import in_parallel
from ..rows import Rows
from .words import Words

# Pairs of how many words may be left out, and how many a text needs for that. Leaving out more would join
# texts that merely look alike. Leaving out none lets copies flatter the report.
_RAREST_LEFT_OUT = ((1, 5), (2, 10), (3, 15))
_ADJACENT_LEFT_OUT = ((1, 9), (2, 13))  # however common, but only in the greeting or the signature
_GREETING_WORDS, _SIGNATURE_WORDS = 16, 8  # each place there costs a key for every text

_CHUNK_WORDS = 400_000  # bounds the temporary arrays
_HAS_DIGIT = re.compile(r"\d").search

Links = list[tuple[Ints, Keys]]  # rows, and a key for each


def group_near_duplicates(words: Words, categories: Ints) -> Ints:
    """For each text, the first text of its group. Only exact copies are grouped across categories."""
    ranks = np.bincount(words.numbers).argsort(kind="stable").argsort().astype(np.int32)  # rarest first
    hashes = scrambled(np.arange(1, len(ranks) + 1, dtype=np.uint64))  # by rank
    is_plain = np.empty(len(ranks), bool)
    is_plain[ranks] = [word.isalpha() or not _HAS_DIGIT(word) for word in words.distinct]

    def link(texts: slice) -> Links:
        part = words.part(texts)
        whole = Rows(part.starts, ranks.take(part.numbers), np.empty(len(part.numbers)), len(ranks))
        plain = whole.keep_entries(is_plain.take(whole.columns))
        exact = np.diff(_running_sums(hashes.take(whole.columns))[whole.starts])
        sums = _running_sums(hashes.take(plain.columns))
        keys = np.diff(sums[plain.starts]) + scrambled(~categories[texts].astype(np.uint64))
        filled = plain.lengths.nonzero()[0]
        links: Links = [(np.arange(whole.height), exact), (filled, keys[filled])]
        links += _without_rarest(plain, keys, hashes) + _without_adjacent(plain, keys, sums)
        return [(rows + texts.start, keys) for rows, keys in links]

    links = [each for part in in_parallel(link, batches(words.lengths, _CHUNK_WORDS)) for each in part]
    rows, keys = map(np.concatenate, zip(*links, strict=True))
    return _connect(rows, number_distinct(keys)[0], len(categories))


def _running_sums(hashes: Keys) -> Keys:
    sums = np.zeros(len(hashes) + 1, np.uint64)
    np.cumsum(hashes, out=sums[1:])
    return sums


def _without_rarest(texts: Rows, keys: Keys, hashes: Keys) -> Links:
    bags = Rows.tally(texts.owners, texts.columns, texts.height, texts.width)
    links: Links = []
    keys = keys.copy()
    for count, fewest in _RAREST_LEFT_OUT:
        rows = (bags.lengths >= fewest).nonzero()[0]
        entries = bags.starts[rows] + count - 1
        keys[rows] -= hashes[bags.columns[entries]] * bags.values[entries].astype(np.uint64)
        links.append((rows, keys[rows]))
    return links


def _without_adjacent(texts: Rows, keys: Keys, sums: Keys) -> Links:
    links: Links = []
    for count, fewest in _ADJACENT_LEFT_OUT:
        rows = (texts.lengths >= fewest).nonzero()[0]
        places = texts.lengths[rows] - count + 1
        early = np.minimum(places, _GREETING_WORDS)
        late = np.minimum(places - early, _SIGNATURE_WORDS)
        for firsts, sizes in ((texts.starts[rows], early), (texts.starts[rows] + places - late, late)):
            owners, starts = rows.repeat(sizes), ranges(firsts, sizes)
            links.append((owners, keys[owners] - (sums[starts + count] - sums[starts])))
    return links


def _connect(rows: Ints, keys: Ints, count: int) -> Ints:
    """For each of `count` rows, the lowest row that it reaches through shared keys."""
    is_shared = np.bincount(keys)[keys] > 1
    rows, keys = rows[is_shared], keys[is_shared]
    firsts = np.arange(count)
    while True:
        lowest = np.full(len(is_shared), count)
        np.minimum.at(lowest, keys, firsts[rows])
        reached = firsts.copy()
        np.minimum.at(reached, rows, lowest[keys])
        if (reached == firsts).all():
            return firsts
        firsts = reached[reached]
