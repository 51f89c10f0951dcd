"""Correcting the shares for the model's mistakes, with a spot check that was drawn from the same texts.

The model has since learnt from the checked texts, so its answers of today cannot be judged by them. The
estimate rests on the check's baseline instead: the answers that all its texts had when it was drawn.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Flags, Floats, Ints
from ...engine.diagnostics.prevalence import Counts, Sample, Unchecked, estimate_counts
from ...errors import Damaged, NotFound, Unwritable
from ...jobs.queue import JobQueue
from ...jobs.state import Job
from ...records.checks import FEWEST_ANSWERS, Estimate
from ...records.shares import CheckUsed
from ...repository.classifier import Classifier
from ...repository.head import CheckRef
from ...repository.tallies import Mark, Tally
from ..checks.figures import open_check
from .baselines import baseline_numbers, baseline_of, usable_checks
from .census import Census, names_of, places_in

_MOST_UNSEEN = 0.05  # of the texts may have come after the check. They widen each range by their whole share


class Correction(NamedTuple):
    check: CheckUsed
    estimates: list[Estimate]  # for each of the census's categories, and then for none


def correction_for(classifier: Classifier, census: Census) -> Correction | None:
    """From the newest check that covers these texts."""
    for ref in usable_checks(classifier.head):
        with suppress(NotFound, Damaged):
            baseline = baseline_of(classifier, ref)
            if baseline and (found := _correct(classifier, census, ref, baseline)):
                return found
    return None


def baseline_job(classifier: Classifier, queue: JobQueue, seconds: float) -> Job | None:
    """The job that tallies the newest check's baseline, if it is still under way after so long."""
    newest = next(iter(usable_checks(classifier.head)), None)
    if newest is None or newest.baseline is None or queue.load(newest.id) is None:
        return None
    with suppress(Unwritable):  # its runner has stopped, and none can take over
        job = queue.wait_for(newest.id, seconds)
        return None if job.over else job
    return None


def _correct(classifier: Classifier, census: Census, ref: CheckRef, baseline: Tally) -> Correction | None:
    # The units are what the check could have drawn. Each weighs as much as its text does in the census.
    units = baseline.rows[np.isin(baseline.rows["mark"], [Mark.SURE, Mark.UNSURE, Mark.NONE])]
    keys, key_of, copies = np.unique(units["key"], return_inverse=True, return_counts=True)
    rows, total = census.rows, census.rows["weight"].sum()
    matches = places_in(keys, rows["key"])
    is_covered, is_labelled = matches >= 0, rows["mark"] == Mark.LABELLED
    weights = (np.bincount(matches[is_covered], rows["weight"][is_covered], len(keys)) / copies)[key_of]
    unseen = rows["weight"][~is_covered & ~is_labelled].sum()

    # A file's check puts the rows that it drew into the pile. They would skew a part of the file.
    is_lopsided = census.is_stored and ref.file and (weights == 0).mean() > _MOST_UNSEEN
    if is_lopsided or unseen > _MOST_UNSEEN * total:
        return None

    check = open_check(classifier, ref)
    numbers = baseline_numbers(classifier, ref)
    pairs = [pair for pair in check.pairs if pair.row is not None or pair.id in numbers]
    drawn = [numbers[pair.id] if pair.row is None else pair.row for pair in pairs]
    places = places_in(units["row"], np.array(drawn, np.uint64)).tolist()
    answers = {at: pair.actual for at, pair in zip(places, pairs, strict=True) if at >= 0 and weights[at]}
    if len(answers) < FEWEST_ANSWERS:
        return None

    sampled = np.array(list(answers))
    today = rows[places_in(rows["key"], units["key"][sampled])]  # someone may have mended a slip since
    true = [
        census.answers[row["label"]] if row["mark"] == Mark.LABELLED else answer
        for row, answer in zip(today, answers.values(), strict=True)
    ]
    said = [names_of(classifier.head.taxonomy, label) for label in baseline.labels]
    given = _flags(census.categories, [said[label] for label in units["label"][sampled]])
    is_rest = weights > 0
    is_rest[sampled] = False
    counts = estimate_counts(
        Sample(given, _flags(census.categories, true), weights[sampled]),
        Unchecked(
            _weigh(census.categories, said, units["label"][is_rest], weights[is_rest]), weights[is_rest]
        ),
        exclusive=not classifier.head.multi_label,
    )
    counts = _with_the_others(census, counts, is_covered, is_labelled)
    return Correction(
        CheckUsed(ref.id, len(answers)), [_estimate(*each) for each in np.array(counts).T / total]
    )


def _with_the_others(census: Census, counts: Counts, is_covered: Flags, is_labelled: Flags) -> Counts:
    """Adds the texts that the check could not draw, and keeps within what people have said of all texts."""
    groups = 2 * is_covered + is_labelled
    unseen, known, _, confirmed = census.count(groups, 4).T
    weights = np.bincount(groups, census.rows["weight"], 4)
    least, most = known + confirmed, known + confirmed + weights[0] + weights[2]
    whole = counts.value + known + unseen, counts.low + known, counts.high + known + weights[0]
    return Counts(*(np.clip(each, least, most) for each in whole))


def _flags(categories: Sequence[str], answers: Sequence[tuple[str, ...]]) -> Flags:
    """(answers, categories and none)"""
    return np.array([[*(name in names for name in categories), not names] for names in answers], bool)


def _weigh(
    categories: Sequence[str], said: Sequence[tuple[str, ...]], labels: Ints, weights: Floats
) -> Floats:
    totals: dict[str | None, float] = dict.fromkeys((*categories, None), 0.0)
    for names, weight in zip(said, np.bincount(labels, weights, len(said)).tolist(), strict=True):
        for name in names or [None]:
            totals[name] += weight
    return np.array(list(totals.values()))


def _estimate(value: float, low: float, high: float) -> Estimate:
    return Estimate(*(round(float(each), 6) for each in (value, low, high)))
