"""Splits documents for held-out testing, so that no text stands on both sides of a split."""

import re
from collections.abc import Callable

import numpy as np

from .algorithms import Corpus, HeldOut, Scorer
from .arrays import Floats, Ints, Keys, number_distinct, ranges, scrambled
from .rows import Rows
from .words import Words

FOLDS = 10
MAX_HELD_OUT_SCORES = 12_000_000  # documents times categories, which bounds memory

_ENOUGH_HELD_OUT = 3_000
_FEW_DOCUMENTS = 2_000
_CHANGED_WORDS = 3  # a near-copy may differ in this many of its rarest words,
_WORDS_PER_CHANGE = 5  # but only in one word of so many
_LONGEST_COMPARED = 60  # words at each end of a text
_HAS_DIGIT = re.compile(r"\d").search


def assign_folds(words: Words, labels: Rows) -> Ints:
    """Each document's fold, with categories spread evenly; -1 if its category has no other example."""
    rarity = labels.column_counts()[labels.columns] * labels.width + labels.columns
    categories = np.minimum.reduceat(rarity, labels.starts[:-1]) % labels.width
    leaders, groups = np.unique(group_near_copies(words, categories), return_inverse=True)
    order = categories[leaders].argsort(kind="stable")
    places = np.arange(len(leaders))
    if labels.height <= _FEW_DOCUMENTS:
        # Taking one from every category at once keeps their sizes in step, which matters when they are small.
        dealt = categories[leaders[order]]
        places -= dealt.searchsorted(dealt)
    group_folds = np.empty(len(leaders), np.int64)
    group_folds[order] = places % FOLDS
    folds = group_folds[groups]
    category_groups = Rows.tally(labels.columns, groups[labels.owners], labels.width, len(leaders)).lengths
    is_alone = np.maximum.reduceat(category_groups[labels.columns], labels.starts[:-1]) < 2
    return np.where(np.isin(groups, groups[is_alone]), -1, folds)


def group_near_copies(words: Words, categories: Ints) -> Ints:
    """For each text, the first text of its group.

    Texts with the same words form a group. So do texts of one category that are the same but for
    their numbers and their few rarest words, which is where names are.
    """
    count = len(categories)
    hashes = scrambled(np.arange(1, len(words.distinct) + 1, dtype=np.uint64))
    bags = _word_bags(words)
    links = [(np.arange(count), _add_keys(hashes[bags.columns], bags))]

    is_plain = np.array([word.isalpha() or not _HAS_DIGIT(word) for word in words.distinct], bool)
    bags = bags.keep_entries(is_plain[bags.columns])
    keys = _add_keys(hashes[bags.columns], bags) + scrambled(~categories.astype(np.uint64))
    by_rarity = bags.column_counts().argsort(kind="stable")
    ranked = Rows.tally(bags.owners, by_rarity.argsort()[bags.columns], count, bags.width)
    rows = bags.lengths.nonzero()[0]
    keys = keys[rows]
    links.append((rows, keys))
    for dropped in range(_CHANGED_WORDS):
        is_long = bags.lengths[rows] >= (dropped + 1) * _WORDS_PER_CHANGE
        rows = rows[is_long]
        keys = keys[is_long] - hashes[by_rarity[ranked.columns[ranked.starts[rows] + dropped]]]
        links.append((rows, keys))
    rows, keys = map(np.concatenate, zip(*links, strict=True))
    return _connect(rows, number_distinct(keys)[0], count)


def _word_bags(words: Words) -> Rows:
    """(texts, distinct words), of the words near either end of each text."""
    lengths = np.minimum(words.lengths, _LONGEST_COMPARED)
    ends = [ranges(words.starts[:-1], lengths), ranges(words.starts[1:] - lengths, lengths)]
    owners = np.arange(len(lengths)).repeat(lengths)
    return Rows.tally(
        np.tile(owners, 2), words.numbers[np.concatenate(ends)], len(lengths), len(words.distinct)
    )


def _add_keys(keys: Keys, rows: Rows) -> Keys:
    totals = np.concatenate([np.zeros(1, np.uint64), keys.cumsum()])
    return np.diff(totals[rows.starts])


def _connect(rows: Ints, keys: Ints, count: int) -> Ints:
    """For each of `count` rows, the lowest row that it reaches through shared keys."""
    firsts = np.arange(count)
    while True:
        lowest = np.full(len(keys), count)
        np.minimum.at(lowest, keys, firsts[rows])
        reached = firsts.copy()
        np.minimum.at(reached, rows, lowest[keys])
        if (reached == firsts).all():
            return firsts
        firsts = reached[reached]


def held_out_parts(corpus: Corpus, enough: int = _ENOUGH_HELD_OUT) -> list[Ints]:
    """The rows to hold out in turn: a fifth at a time, until there are enough."""
    room = MAX_HELD_OUT_SCORES // corpus.labels.width
    parts: list[Ints] = []
    for first in range(FOLDS // 2):
        held = sum(map(len, parts))
        rows = np.isin(corpus.folds, (first, first + FOLDS // 2)).nonzero()[0][: room - held]
        if held < enough and 0 < len(rows) < len(corpus.folds):
            parts.append(rows)
    return parts


def rows_outside(folds: Ints, held: Ints) -> Ints:
    """The rows that share no fold with the held rows."""
    return np.isin(folds, folds[held], invert=True).nonzero()[0]


def join_held_out(parts: list[Ints], scores: list[Floats], categories: int) -> HeldOut:
    rows = np.concatenate([np.empty(0, np.intp), *parts])
    return HeldOut(rows, np.concatenate([np.empty((0, categories), np.float32), *scores]))


def cross_validated(fit: Callable[[Corpus], Scorer]) -> Callable[[Corpus], tuple[Scorer, HeldOut]]:
    """Learning without a shortcut: one fit for each held-out part, and one on everything."""

    def learn(corpus: Corpus) -> tuple[Scorer, HeldOut]:
        parts = held_out_parts(corpus)
        scorers = (fit(corpus.take(rows_outside(corpus.folds, rows))) for rows in parts)
        scores = [
            scorer.scores(corpus.counts.take(rows)) for scorer, rows in zip(scorers, parts, strict=True)
        ]
        return fit(corpus), join_held_out(parts, scores, corpus.labels.width)

    return learn
