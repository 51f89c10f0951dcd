"""Compares answers with the true categories, and writes the report."""

from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from ...records.documents import NONE_NAME
from ...records.reports import CategoryReport, Confusion, Coverage, RareFound, Report
from ..arrays import Flags, Floats, Ints
from ..decisions.rarity import rarity_of
from ..decisions.thresholds import wilson_bound
from ..decisions.verdicts import Decisions, SureRule
from ..model import Model
from ..rows import Rows

FEWEST_JUDGED = 10  # held-out documents that an accuracy needs
_ROUGH_BELOW = 5  # judged documents of a category
_LISTED_CONFUSIONS = 200  # the commonest; it bounds the report's size
_CALIBRATION_BINS = 10  # of equal width, as is usual for the expected calibration error
_INTERVAL_ERRORS = 1.96  # standard errors, for 95%
# A rule of thumb: errors fall steadily until a typical category has plenty of examples, or they are rare.
_PLENTY, _ENOUGH_IF_ACCURATE, _ACCURATE = 1_000, 30, 0.98


class Judged(NamedTuple):
    """Answers, and what they should have been."""

    answers: Decisions
    truth: Rows
    outside: Decisions | None  # to the documents that fit no category
    names: list[str]  # the model's categories, then any others that the documents have
    sizes: Ints  # of the categories, over all the documents, judged or not
    documents: int


def write_report(model: Model, tested: Judged, fewest: int) -> Report:
    """A figure needs the `fewest` judged documents."""
    answers, truth, outside, names, sizes, documents = tested
    judged, given = truth.height, answers.given
    first_right = truth.has(np.arange(judged), answers.ranking[:, 0])
    right = truth.has(given.owners, given.columns)
    # What a person would have seen: all the right categories and no other, or "none" where that is right.
    is_whole = answers.wholly_right(truth, model.multi_label)
    coverage = [_coverage(rule, answers, is_whole, outside) for rule in model.sure_rules]
    chosen = [rule.target_precision for rule in model.sure_rules].index(model.target_precision)
    is_refused = outside.refusals > 0 if outside else np.zeros(0, bool)

    def figure(value: float | Floats | None) -> float | None:
        return None if value is None or judged < fewest else round(float(value), 4)

    accuracy = figure(_mean(first_right))
    hits, claims, actual = _per_category(given, right), given.column_counts(), truth.column_counts()
    f1 = 2 * hits[actual > 0] / (claims + actual)[actual > 0]
    return Report(
        algorithm=model.algorithm,
        encoder=model.encoder,
        choice=model.findings.choice,
        language=model.findings.language,
        multi_label=model.multi_label,
        documents=documents,
        judged=judged,
        accuracy=accuracy,
        accuracy_interval=None if accuracy is None else _interval(first_right),
        answered_right=figure(_mean(np.append(is_whole, is_refused))),
        largest_share=round(int(sizes.max()) / max(documents, 1), 4),
        rare=None if model.multi_label or accuracy is None else _rare(model, tested, is_whole),
        micro_f1=figure(2 * hits.sum() / max(claims.sum() + actual.sum(), 1)),
        macro_f1=figure(_mean(f1)),
        calibration_error=figure(_calibration_error(answers.likelihoods[:, 0], first_right)),
        target_precision=model.target_precision,
        sure_share=figure(coverage[chosen].share),
        sure_precision=figure(coverage[chosen].precision),
        none_share=figure(_mean(answers.refusals > 0)),
        more_examples=_more_examples(accuracy, sizes),
        categories=_categories(model, given, right, answers.sure_categories(model.sure_rule), actual, sizes),
        confusions=_confusions(names, find_mistakes(answers, truth)),
        coverage=coverage if judged >= fewest else [],
        out_of_scope=len(is_refused),
        out_of_scope_none=int(is_refused.sum()),
        notes=[model.findings.never_sure] if model.findings.never_sure else [],
    )


def _interval(outcomes: Flags) -> tuple[float, float]:
    bound = partial(wilson_bound, outcomes.sum(), np.array(len(outcomes)))
    low, high = (round(float(bound(errors)), 4) for errors in (-_INTERVAL_ERRORS, _INTERVAL_ERRORS))
    return abs(low), high


def _rare(model: Model, tested: Judged, is_right: Flags) -> RareFound | None:
    """Texts that fit no category may be the common ones. “None” is never rare, and never sure."""
    answers, truth, names = tested.answers, tested.truth, [*tested.names, NONE_NAME]
    sizes = np.append(tested.sizes, len(tested.outside.refusals) if tested.outside else 0)
    if not (rarity := rarity_of(sizes)):
        return None
    is_rare = rarity.is_rare & (sizes > 0) & (np.array(names) != NONE_NAME)
    rows = truth.owners[is_rare[truth.columns]]
    if not len(rows):
        return None
    common = names[rarity.common]
    is_hidden = answers.sure(model.sure_rule) & (answers.ranking[:, 0] == rarity.common)
    return RareFound(
        common=common,
        common_share=round(int(sizes[rarity.common]) / int(sizes.sum()), 4),
        categories=[names[number] for number in np.flatnonzero(is_rare)],
        judged=len(rows),
        found=int(is_right[rows].sum()),
        interval=_interval(is_right[rows]),
        hidden=0 if common == NONE_NAME else int(is_hidden[rows].sum()),
    )


def _coverage(rule: SureRule, answers: Decisions, right: Flags, outside: Decisions | None) -> Coverage:
    """A sure answer to a document that fits no category is a wrong one."""
    sure = answers.sure(rule)
    strays = outside.sure(rule) if outside else np.zeros(0, bool)
    outcomes = np.append(right[sure], ~strays[strays])
    return Coverage(rule.target_precision, _mean(np.append(sure, strays)) or 0.0, _mean(outcomes))


def find_mistakes(answers: Decisions, truth: Rows) -> Ints:
    """(mistakes, 3) the document, a true category, and the wrong category that was ranked first."""
    first = answers.ranking[:, 0]
    is_wrong = ~truth.has(np.arange(truth.height), first)
    owners = truth.owners
    return np.stack([owners, truth.columns, first[owners]], axis=1)[is_wrong[owners]]


def _mean(values: Floats | Flags) -> float | None:
    return round(float(values.mean()), 4) if len(values) else None


def _per_category(given: Rows, counted: Flags) -> Ints:
    return np.bincount(given.columns[counted], minlength=given.width)


def _shares(parts: Ints, wholes: Ints) -> list[float | None]:
    return [round(p / w, 4) if w else None for p, w in zip(parts.tolist(), wholes.tolist(), strict=True)]


def _categories(
    model: Model, given: Rows, right: Flags, sure: Flags, judged: Ints, sizes: Ints
) -> list[CategoryReport]:
    hits = _per_category(given, right)
    precisions, recalls = _shares(hits, given.column_counts() * (judged > 0)), _shares(hits, judged)
    sure_precisions = _shares(_per_category(given, sure & right), _per_category(given, sure))
    return [
        CategoryReport(
            id=name,
            documents=int(sizes[number]),
            judged=int(judged[number]),
            precision=precisions[number],
            recall=recalls[number],
            sure_precision=sure_precisions[number],
            telling_words=model.findings.top_terms[number],
            note=_category_note(int(sizes[number]), int(judged[number])),
        )
        for number, name in enumerate(model.categories)
    ]


def _category_note(documents: int, judged: int) -> str | None:
    if not documents:
        return "Sortwell cannot judge this category without an example of it."
    if not judged and documents == 1:
        return "Sortwell cannot judge this category from one example. Add a few more."
    if not judged:
        return (
            "Sortwell cannot judge this category: its examples are too few or too alike. Add different ones."
        )
    if judged < _ROUGH_BELOW:
        return "These figures rest on very few examples, so they are rough."
    return None


def _calibration_error(likelihoods: Floats, right: Flags) -> float:
    bins = np.minimum((likelihoods * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, likelihoods - right)).sum()) / max(len(right), 1)


def _more_examples(accuracy: float | None, sizes: Ints) -> Literal["likely", "unlikely", "unknown"]:
    if accuracy is None:
        return "unknown"
    typical = float(np.sort(sizes)[(len(sizes) - 1) // 2])
    return "unlikely" if typical >= (_ENOUGH_IF_ACCURATE if accuracy >= _ACCURATE else _PLENTY) else "likely"


def _confusions(names: list[str], mistakes: Ints) -> list[Confusion]:
    pairs, counts = np.unique(mistakes[:, 1] * len(names) + mistakes[:, 2], return_counts=True)
    order = (-counts).argsort(kind="stable")[:_LISTED_CONFUSIONS]
    return [
        Confusion(names[pair // len(names)], names[pair % len(names)], count)
        for pair, count in zip(pairs[order].tolist(), counts[order].tolist(), strict=True)
    ]
