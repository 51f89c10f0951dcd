"""Reports on a model from a separate test file."""

from ...errors import Invalid
from ...records.reports import Report
from ..decisions.verdicts import Answers
from ..encoders import Encode
from ..examples import Examples
from ..model import Model
from ..rows import Rows
from .report import write_report

_NAMED_CATEGORIES = 10


def evaluate(model: Model, examples: Examples, encode: Encode) -> Report:
    """An example with no category is one that fits none. It is counted apart from the others."""
    inside = examples.take([row for row, names in enumerate(examples.categories) if names])
    outside = examples.take([row for row, names in enumerate(examples.categories) if not names])
    if not inside.texts:
        raise Invalid("No document in the test file has a category. Add a column that gives the right ones.")
    unknown = sorted({name for names in inside.categories for name in names}.difference(model.categories))
    truth = inside.labels([*model.categories, *unknown])
    answers = _answers(model, inside, encode)
    given = Rows(answers.given.starts, answers.given.columns, answers.given.values, truth.width)
    names = [*model.categories, *unknown]
    report = write_report(
        model, answers._replace(given=given), truth, names, truth.column_counts(), truth.height, 1
    )
    report.more_examples = "unknown"
    if unknown:
        listed = ", ".join(unknown[:_NAMED_CATEGORIES]) + (" and more" if unknown[_NAMED_CATEGORIES:] else "")
        report.notes.append(
            f"The classifier has not learnt these categories, so they count as wrong: {listed}."
        )
    if outside.texts:
        report.out_of_scope = len(outside.texts)
        report.out_of_scope_none = int((_answers(model, outside, encode).refusals > 0).sum())
    return report


def _answers(model: Model, examples: Examples, encode: Encode) -> Answers:
    return Answers.join(list(model.answer(examples.texts, encode, examples.tokens, 1)))
