"""What would improve a classifier most, in plain words."""

from ..records.reports import Advice, Report
from ..repository.head import Head

_FEW_EXAMPLES = 10
_OFTEN = 0.08  # of a category's documents
_HOPELESS = 0.3  # each way, between two categories that both have many examples
_SHOWN = 5


def advise(report: Report, head: Head) -> list[Advice]:
    advice = [*_confusions(report)[:3], *_small_categories(head)[:2]]
    if waiting := head.documents - head.categorised:
        text = f"Label some of the {waiting:,} texts that have no category. The most useful come first."
        advice.append(Advice("label_more", text))
    if report.accuracy is not None and report.accuracy < 0.98 and report.documents >= 100:
        advice.append(Advice("check_labels", "Check the examples whose category looks wrong."))
    if report.more_examples == "likely" and not any(each.kind == "add_examples" for each in advice):
        advice.insert(
            0, Advice("add_examples", "Add more examples of every category; that is likely to help.")
        )
    return advice[:_SHOWN]


def _confusions(report: Report) -> list[Advice]:
    judged = {category.id: category.judged for category in report.categories}
    shares = {
        (each.actual, each.predicted): each.documents / judged[each.actual]
        for each in report.confusions
        if each.documents >= 2 and judged.get(each.actual)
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
