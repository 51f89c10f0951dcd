"""Splits documents for held-out testing, so that no text stands on both sides of a split."""

import numpy as np

from ..arrays import Ints
from ..rows import Rows
from ..text.near_duplicates import group_near_duplicates
from ..text.words import Words
from .dataset import Dataset

FOLDS = 10
_ENOUGH_HELD_OUT = 1_200  # they tell an accuracy to within about two points
_MAX_HELD_OUT_SCORES = 12_000_000  # documents times categories, which bounds memory


def assign_folds(words: Words, labels: Rows, sampled: Ints, multi_label: bool) -> Ints:
    """Each document's fold, with categories spread evenly; -1 if its category has no other example.

    The `sampled` rows, from spot checks, are always held out: together they stand for the real texts.
    """
    if not labels.height:
        return np.empty(0, np.int64)
    rarity = labels.column_counts()[labels.columns] * labels.width + labels.columns
    categories = np.minimum.reduceat(rarity, labels.starts[:-1]) % labels.width
    leaders, groups = np.unique(group_near_duplicates(words, categories), return_inverse=True)

    # Taking one from every category at once keeps their sizes in step, which matters when they are small.
    order = categories[leaders].argsort(kind="stable")
    dealt = categories[leaders[order]]
    group_folds = np.empty(len(leaders), np.int64)
    group_folds[order] = (np.arange(len(leaders)) - dealt.searchsorted(dealt)) % FOLDS
    if labels.height > _ENOUGH_HELD_OUT:  # only some folds may be held out, so each needs rare categories too
        group_folds[order] = np.arange(len(leaders)) % FOLDS
        group_folds[groups[sampled]] = 0
    folds = group_folds[groups]

    category_groups = Rows.tally(labels.columns, groups[labels.owners], labels.width, len(leaders)).lengths
    is_alone = np.maximum.reduceat(category_groups[labels.columns], labels.starts[:-1]) < 2
    if multi_label and len(leaders) < FOLDS:
        # Without one of so few texts, a category is left with hardly any that have it, or that lack it.
        # Held-out scores then mislead, and calibration would learn to give every category to every text.
        is_alone[:] = True
    return np.where(np.isin(groups, np.setdiff1d(groups[is_alone], groups[sampled])), -1, folds)


def stratified_sample(labels: Rows, count: int) -> Ints:
    """Up to `count` rows, the first few of every category. Rows are in hash order, so it is stable."""
    members = labels.transposed()
    places = np.full(labels.height, labels.height)
    np.minimum.at(places, members.columns, np.arange(len(members.columns)) - members.starts[members.owners])
    return np.sort(places.argsort(kind="stable")[:count])


def held_out_parts(dataset: Dataset, enough: int = _ENOUGH_HELD_OUT) -> list[Ints]:
    """The rows to hold out in turn, until they are `enough`: tenths of a small set, or else fifths.

    Each fit learns a pile anew, so with one they are fifths too.
    """
    folds = dataset.folds
    count = FOLDS if len(folds) <= _ENOUGH_HELD_OUT and not dataset.pile else FOLDS // 2
    parts = [((folds >= 0) & (folds % count == first)).nonzero()[0] for first in range(count)]
    parts = [rows for rows in parts if 0 < len(rows) < len(folds)]
    room = _MAX_HELD_OUT_SCORES // dataset.labels.width
    kept: list[Ints] = []
    for rows in parts:
        held = sum(map(len, kept))
        if held < min(enough, room):
            kept.append(rows[: room - held])
    return kept


def rows_outside(folds: Ints, held: Ints) -> Ints:
    """The rows that share no fold with the held rows."""
    return np.isin(folds, folds[held], invert=True).nonzero()[0]


def all_rows(parts: list[Ints]) -> Ints:
    return np.concatenate([np.empty(0, np.intp), *parts])
