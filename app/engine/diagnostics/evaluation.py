"""Reports on a model from a separate test file."""

from msgspec.structs import replace

from ...errors import Invalid
from ...records.reports import Report
from ..decisions.verdicts import Answers
from ..encoders import Encode
from ..examples import Examples
from ..model import Model
from .report import Judged, write_report

_NAMED_CATEGORIES = 10


def evaluate(model: Model, examples: Examples, encode: Encode) -> Report:
    """An example with no category is one that fits none."""
    inside, outside = map(examples.take, examples.split_by_scope())
    if not inside.texts:
        raise Invalid("No document in the test file has a category. Add a column that gives the right ones.")
    unknown = sorted({name for names in inside.categories for name in names}.difference(model.categories))
    names = [*model.categories, *unknown]
    truth = inside.labels(names)

    def answer(part: Examples) -> Answers:
        answers = Answers.join(list(model.answer(part.texts, encode, part.tokens, 1)))
        return answers._replace(given=replace(answers.given, width=len(names)))

    outside_answers = answer(outside) if outside.texts else None
    report = write_report(
        model, Judged(answer(inside), truth, outside_answers, names, truth.column_counts(), truth.height), 1
    )
    report.more_examples = "unknown"
    if unknown:
        listed = ", ".join(unknown[:_NAMED_CATEGORIES]) + (" and more" if unknown[_NAMED_CATEGORIES:] else "")
        report.notes.append(
            f"The classifier has not learnt these categories, so they count as wrong: {listed}."
        )
    return report
