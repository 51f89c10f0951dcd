"""What would improve a classifier most, in plain words."""

from ..records.documents import NONE_NAME
from ..records.reports import Advice, Report
from ..records.results import Result
from ..records.settings import least_sure_likelihood
from ..records.taxonomy import Category
from ..repository.head import Head

_FEW_EXAMPLES = 10
_OFTEN = 0.08  # of a category's documents
_HOPELESS = 0.3  # each way, between two categories that both have many examples
_SHOWN = 5


def advise(report: Report, head: Head) -> list[Advice]:
    improving = [*_confusions(report)[:3], *_small_categories(head)[:2]]
    # While accuracy cannot be told, using the pile comes before writing examples.
    early = report.accuracy is None and head.settings.reads_meaning
    advice = [
        *several_advice(report, head),
        *description_advice(head),
        *(_pile(head) + improving if early else improving + _pile(head)),
    ]
    if report.accuracy is not None and report.accuracy < 0.98 and report.documents >= 100:
        advice.append(Advice("check_labels", "Check the examples whose category looks wrong."))
    if report.more_examples == "likely" and not any(each.kind == "add_examples" for each in advice):
        advice.insert(
            0, Advice("add_examples", "Add more examples of every category; that is likely to help.")
        )
    return advice[:_SHOWN]


def needs_description(head: Head, category: Category) -> bool:
    """Whether its name is only a code, and nothing else says enough of what belongs in it."""
    if category.description or category.documents >= _FEW_EXAMPLES or not head.settings.reads_meaning:
        return False
    from ..engine.algorithms.semantic.names import readable_name

    return not readable_name(category.name)


def description_advice(head: Head) -> list[Advice]:
    codes = [each.name for each in head.taxonomy.categories.values() if needs_description(head, each)]
    if len(codes) > 2:
        text = f"Describe the {len(codes):,} categories whose names are only codes, such as “{codes[0]}”."
        return [Advice("describe", text, codes[0])]
    return [Advice("describe", f"Describe “{name}”; its name is only a code.", name) for name in codes]


def several_advice(report: Report, head: Head) -> list[Advice]:
    if not report.several_likely or head.multi_label or head.settings.multi_label is not None:
        return []
    text = "Can a text be about several things? Many of yours seem to be. If so, set “multi_label”."
    return [Advice("several", text)]


def reason_for_doubt(result: Result, head: Head) -> str:
    """Why the model is unsure of an answer, also where its likelihood is high."""
    likelihoods = {each.id: each.likelihood for each in result.ranking}
    doubted = [name for name in result.unsure or result.categories if name in result.categories]
    if not doubted:
        return "Another category may apply too."
    name = min(doubted, key=lambda each: likelihoods.get(each, 0))
    if likelihoods.get(name, 0) < least_sure_likelihood(head.settings.target_precision):
        return f"“{name}” is not likely enough for a sure answer."
    if (examples := head.categories.get(name, 0)) < _FEW_EXAMPLES:
        return (
            f"“{name}” has {f'only {examples}' if examples else 'no'} example{'s' * (examples != 1)}, "
            "so its figure below has hardly been put to the test."
        )
    return "The figure below is high, but it has not yet proved right often enough on texts like this one."


def _pile(head: Head) -> list[Advice]:
    if waiting := head.uncategorised:
        text = f"Label some of the {waiting:,} texts that have no category. The most useful come first."
        return [Advice("label_more", text)]
    if head.learns_from_pile and min(head.categories.values(), default=0) < _FEW_EXAMPLES:
        return [Advice("add_texts", "Add texts that have no category yet; it learns from those too.")]
    return []


def _confusions(report: Report) -> list[Advice]:
    judged = {category.id: category.judged for category in report.categories}
    shares = {
        (each.actual, each.predicted): each.documents / judged[each.actual]
        for each in report.confusions
        if each.documents >= 2 and judged.get(each.actual) and NONE_NAME not in (each.actual, each.predicted)
    }
    advice: dict[str, Advice] = {}
    for (actual, predicted), share in shares.items():
        both_ways = min(share, shares.get((predicted, actual), 0))
        if both_ways >= _HOPELESS and min(judged[actual], judged[predicted]) >= 3 * _FEW_EXAMPLES:
            text = f"“{actual}” and “{predicted}” are hard to tell apart. Consider merging them."
            advice.setdefault(min(actual, predicted), Advice("merge", text, actual))
        elif share >= _OFTEN:
            text = f"Add examples to “{actual}”; it is often taken for “{predicted}”."
            advice.setdefault(actual, Advice("add_examples", text, actual))
    return list(advice.values())


def _small_categories(head: Head) -> list[Advice]:
    small = sorted((count, name) for name, count in head.categories.items() if count < _FEW_EXAMPLES)
    if len(small) > 2:
        text = f"Add examples to the {len(small):,} categories that have fewer than {_FEW_EXAMPLES}."
        return [Advice("add_examples", text)]
    return [
        Advice(
            "add_examples", f"Add examples to “{name}”; it has {f'only {count}' if count else 'none'}.", name
        )
        for count, name in small
    ]
