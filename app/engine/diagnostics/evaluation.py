"""Reports on a model from a separate test file."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from ...errors import Invalid
from ...records.reports import Report, SeenAndNew
from ..decisions.verdicts import Decisions
from ..encoders import Encode
from ..examples import Examples
from ..model import Model
from ..rows import Rows
from .report import Judged, write_report

_NAMED_CATEGORIES = 10


class Ruling(NamedTuple):
    """An answer that is given in place of the model's."""

    categories: Sequence[str]
    sure: bool


def evaluate(
    model: Model, examples: Examples, encode: Encode, rulings: Mapping[int, Ruling] | None = None
) -> Report:
    """An example with no category is one that fits none. `rulings` are by row."""
    inside_rows, outside_rows = examples.split_by_scope()
    inside = examples.take(inside_rows)
    if not inside.texts:
        raise Invalid("No document in the test file has a category. Add a column that gives the right ones.")
    unknown = sorted({name for names in inside.categories for name in names}.difference(model.categories))
    names = [*model.categories, *unknown]
    truth = inside.labels(names)

    def answer(rows: Sequence[int]) -> Decisions:
        part = examples.take(rows)
        answers = Decisions.join(list(model.answer(part.texts, encode, part.tokens, 1, part.fields)))
        ruled = {at: rulings[row] for at, row in enumerate(rows) if row in rulings} if rulings else {}
        answers = _overruled(answers, ruled, model.categories) if ruled else answers
        return answers._replace(given=replace(answers.given, width=len(names)))

    outside_answers = answer(outside_rows) if len(outside_rows) else None
    answers = answer(inside_rows)
    report = write_report(
        model,
        Judged(answers, truth, outside_answers, names, truth.column_counts(), truth.height),
        1,
    )
    report.more_examples = "unknown"
    if answers.seen.any():
        right = truth.has(np.arange(truth.height), answers.ranking[:, 0])
        seen, new = (
            round(float(right[rows].mean()), 4) if rows.any() else None
            for rows in (answers.seen, ~answers.seen)
        )
        report.repeats = SeenAndNew(round(float(answers.seen.mean()), 4), seen, new)
        report.notes.append(str(report.repeats))
    if unknown:
        listed = ", ".join(unknown[:_NAMED_CATEGORIES]) + (" and more" if unknown[_NAMED_CATEGORIES:] else "")
        report.notes.append(
            f"The classifier has not learnt these categories, so they count as wrong: {listed}."
        )
    return report


def _overruled(answers: Decisions, rulings: Mapping[int, Ruling], names: list[str]) -> Decisions:
    """A sure ruling passes every threshold, and any other passes none."""
    rows, given = np.array(list(rulings)), answers.given
    columns = {name: column for column, name in enumerate(names)}
    ranking, likelihoods = answers.ranking.copy(), answers.likelihoods.copy()
    ranking[rows, 0], likelihoods[rows, 0] = [columns[each.categories[0]] for each in rulings.values()], 1
    values = np.full((len(rows), len(names)), np.nan, np.float32)  # (rulings, categories)
    for own, ruling in zip(values, rulings.values(), strict=True):
        own[[columns[name] for name in ruling.categories]] = np.inf if ruling.sure else -np.inf
    ruled = Rows.from_dense(values, ~np.isnan(values))

    source = np.arange(given.height)  # each row's place among the model's rows, followed by the ruled ones
    source[rows] = given.height + np.arange(len(rows))
    is_ruled = source >= given.height
    ambiguous = (
        Rows.stack([given.with_values(answers.ambiguous.astype(np.float32)), ruled]).take(source).values == 1
    )
    return answers._replace(
        ranking=ranking,
        likelihoods=likelihoods,
        given=Rows.stack([given, ruled]).take(source),
        refusals=np.where(is_ruled, 0, answers.refusals),
        familiarity=np.where(is_ruled, np.inf, answers.familiarity),
        ambiguous=ambiguous,
        whole=np.where(is_ruled, np.inf, answers.whole),
    )
