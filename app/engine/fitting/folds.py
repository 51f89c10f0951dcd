"""Splits documents for held-out testing, so that no text stands on both sides of a split."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..algorithms import Corpus, HeldOut, Scorer
from ..arrays import Floats, Ints, all_at_once, in_parallel
from ..rows import Rows
from ..text.near_duplicates import group_near_copies
from ..text.words import Words

FOLDS = 10
# What held-out testing may cost, in products of a token and a category.
QUICK_WORK = 1.2e8
THOROUGH_WORK = 3e9

Fit = Callable[[Corpus], Scorer]

_WORK_OF_ANY_FIT = 1.5e7
_FEWEST_HELD_OUT = 1_200
_MAX_HELD_OUT_SCORES = 12_000_000  # documents times categories, which bounds memory
_FEW_DOCUMENTS = 2_000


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


def spread_sample(labels: Rows, count: int) -> Ints:
    """Up to `count` rows, the first few of every category. Rows are in hash order, so it is stable."""
    members = labels.transposed()
    places = np.full(labels.height, labels.height)
    np.minimum.at(places, members.columns, np.arange(len(members.columns)) - members.starts[members.owners])
    return np.sort(places.argsort(kind="stable")[:count])


def held_out_parts(corpus: Corpus, work: float = QUICK_WORK) -> list[Ints]:
    """The rows to hold out in turn: every tenth if so much work allows, or else some of the fifths."""
    fits = int(work // (len(corpus.counts.columns) * (corpus.labels.width + 20) + _WORK_OF_ANY_FIT))
    count = FOLDS if fits >= FOLDS else FOLDS // 2
    parts = [((corpus.folds >= 0) & (corpus.folds % count == first)).nonzero()[0] for first in range(count)]
    parts = [rows for rows in parts if 0 < len(rows) < len(corpus.folds)]
    room = _MAX_HELD_OUT_SCORES // corpus.labels.width
    kept: list[Ints] = []
    for rows in parts:
        held = sum(map(len, kept))
        if held < room and (len(kept) < fits or held < _FEWEST_HELD_OUT):
            kept.append(rows[: room - held])
    return kept


def rows_outside(folds: Ints, held: Ints) -> Ints:
    """The rows that share no fold with the held rows."""
    return np.isin(folds, folds[held], invert=True).nonzero()[0]


def cross_validate(fit: Fit, corpus: Corpus, parts: list[Ints]) -> HeldOut:
    return _joined(corpus, parts, in_parallel(lambda rows: _held_out_scores(fit, corpus, rows), parts))


def cross_validated(fit: Fit) -> Callable[[Corpus], tuple[Scorer, HeldOut]]:
    """Learning by one fit on everything and, beside it, one for each held-out part."""

    def learn(corpus: Corpus) -> tuple[Scorer, HeldOut]:
        parts = held_out_parts(corpus)
        jobs: list[Callable[[], object]] = [
            partial(fit, corpus),
            *(partial(_held_out_scores, fit, corpus, rows) for rows in parts),
        ]
        scorer, *scores = all_at_once(jobs)
        return scorer, _joined(corpus, parts, scores)

    return learn


def _held_out_scores(fit: Fit, corpus: Corpus, rows: Ints) -> Floats:
    return fit(corpus.take(rows_outside(corpus.folds, rows))).scores(corpus.counts.take(rows))


def _joined(corpus: Corpus, parts: list[Ints], scores: list[Floats]) -> HeldOut:
    rows = np.concatenate([np.empty(0, np.intp), *parts])
    return HeldOut(rows, np.concatenate([np.empty((0, corpus.labels.width), np.float32), *scores]))
