"""Which spot check speaks for which texts of a table.

The model has since learnt from the checked texts, so its answers of today cannot be judged by them. What
counts is a check's frame: the texts that it could have drawn, with the answers that they had then.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Flags, Floats, Ints, Keys, places_in
from ...errors import Damaged
from ...records.checks import FEWEST_ANSWERS
from ...records.documents import Label
from ...records.shares import CheckUsed
from ...records.tones import TonePairs
from ...repository.checks import Frame, load_frame
from ...repository.classifier import Classifier
from ...repository.texts import stored_texts
from ..checks.reading import Check, checks_of, open_check
from .table import Table

# So many of the rows may be neither labelled nor in a frame. They widen each range by their whole share.
_MOST_UNCHECKED = 0.05
_MOST_CHECKS = 50  # that are looked at


class Domain(NamedTuple):
    """The texts for which one check speaks. Each array has an entry for each text of the table."""

    check: CheckUsed
    has: Flags
    given: Ints  # a place among the `labels`
    labels: list[Label]
    tones: list[TonePairs]  # of those labels, as far as the frame has them
    drawn: Flags
    worth: Floats  # how many draws each row of a drawn text is worth
    disputes: dict[int, list[Label]]  # by the place of a drawn text that is not settled, its coders' answers


class Coverage(NamedTuple):
    domains: list[Domain]
    unchecked: Flags  # (texts,) in no domain
    outdated: str | None  # a check of these rows that no longer fits the categories, or lacks its tones
    suffices: bool  # for an estimate


def coverage_of(classifier: Classifier, table: Table, *, tones: bool = False) -> Coverage:
    """A text belongs to the largest check that could have drawn it. For `tones`, the check must have them."""
    is_known = table.known(tones=tones)
    is_free = np.ones(len(is_known), bool)
    domains: list[Domain] = []
    outdated = None
    newest = (ref for ref in checks_of(classifier.head)[:_MOST_CHECKS] if ref.frame and ref.answered)
    for ref in sorted(newest, key=lambda ref: -ref.answered):
        with suppress(Damaged):
            frame = load_frame(classifier, ref)
            places = np.where(is_free, _places_in(frame.keys, classifier, table), -1)
            if (places < 0).all():
                continue
            check = open_check(classifier, ref)
            if check.figures.outdated or (tones and check.figures.untoned):
                outdated = outdated or ref.id
                continue
            domain = _domain(check, frame, places, is_known)
            if domain.check.answered >= FEWEST_ANSWERS and not _is_lopsided(check, frame, domain):
                domains.append(domain)
                is_free &= ~domain.has
    repeats = table.rows.repeats
    is_said = table.where(lambda answer: answer.is_toned if tones else answer.label)
    unlabelled = repeats[is_free & ~is_said].sum()
    is_answered = all(answer.standing for answer in table.answers)
    suffices = is_answered and unlabelled <= _MOST_UNCHECKED * repeats.sum() and bool(domains or not outdated)
    return Coverage(domains, is_free, outdated, bool(suffices and repeats.any()))


def _domain(check: Check, frame: Frame, places: Ints, is_known: Flags) -> Domain:
    """Texts that were labelled since belong to it too, or the mistakes that people found would be missed."""
    has, panel = places >= 0, check.panel
    complete = np.array([each.text_key for each in check.complete], np.uint64)
    in_sample = np.where(has, places_in(complete, frame.keys[places]), -1)
    disputes = {
        text: panel.labels(panel.word(id))
        for text in np.flatnonzero((in_sample >= 0) & ~is_known).tolist()
        if panel.is_disputed(id := check.complete[in_sample[text]].id)
    }
    drawn = (in_sample >= 0) & is_known
    drawn[list(disputes)] = True
    worth = np.array([*check.worths(), 0])[np.where(drawn, in_sample, -1)]
    used = CheckUsed(check.ref.id, len(np.unique(in_sample[drawn])))
    given = frame.given[places].astype(np.int64)
    return Domain(used, has, given, frame.labels, frame.tones, drawn, worth, disputes)


def _is_lopsided(check: Check, frame: Frame, domain: Domain) -> bool:
    """Whether the rows hold a part of a sorted file beside all that was drawn, which is no sample of it."""
    is_part = domain.has.sum() < (1 - _MOST_UNCHECKED) * len(frame.keys)
    is_sorted_file = check.ref.file is not None and check.ref.file_id is None
    return bool(is_sorted_file and is_part and domain.check.answered == len(check.complete))


def _places_in(frame: Keys, classifier: Classifier, table: Table) -> Ints:
    """Each text's place in a frame, or -1. It may since have been edited, or have gained fields."""
    stored = stored_texts(classifier)
    followed = stored.follow(frame)
    present = frame.copy()
    present[followed >= 0] = stored.keys[followed[followed >= 0]]
    places = places_in(frame, table.rows.keys)
    for known, keys in ((present, table.rows.keys), (frame, table.bare)):
        places[places < 0] = places_in(known, keys[places < 0])
    return places
