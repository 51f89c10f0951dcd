"""Every figure of a table: the shares, their ranges, and their breakdown. All interfaces get them here."""

from functools import partial

import numpy as np

from ...engine.arrays import Floats, Ints
from ...engine.diagnostics.prevalence import Counts, difference_interval
from ...errors import Invalid
from ...records.access import allows
from ...records.checks import Estimate
from ...records.colours import NONE_COLOUR, colours_of
from ...records.documents import NONE_NAME
from ...records.shares import Breakdown, ColumnInfo, Difference, Group, Grouping, Share, Shares
from ...repository.classifier import Classifier
from .counts import Count
from .coverage import Coverage, coverage_of
from .estimates import Estimator
from .groups import Groups, find_group, groups_of
from .table import Table

_STEPS = 1_000_000  # to which a share is rounded
_ESTIMATED_IN_GROUPS = 100  # the largest categories


def shares_of(classifier: Classifier, table: Table, grouping: Grouping | None = None) -> Shares:
    grouping = grouping or Grouping()
    return table.remembered(("shares", grouping), partial(_shares, classifier, table, grouping))


def count_rows(
    table: Table, weights: Ints | Floats, group_of: Ints | int = 0, groups: int = 1
) -> list[Count]:
    """By the categories' identities. Rows that wait for an answer are in no count."""
    size = len(table.answers)
    sums = np.bincount(group_of * size + table.row_answers, weights)
    counts = [Count() for _ in range(groups)]
    for cell in sums.nonzero()[0].tolist():
        answer = table.answers[cell % size]
        if answer.standing:
            counts[cell // size].add(answer.categories, answer.standing, round(sums[cell]))
    return counts


def _shares(classifier: Classifier, table: Table, grouping: Grouping) -> Shares:
    rows, [count] = table.rows, count_rows(table, table.rows.weights)
    coverage, estimator = table.remembered("estimator", partial(_estimator, classifier, table))
    estimates = _estimates(estimator.whole, 0, count.rows) if estimator else [None] * (len(table.names) + 1)
    colours = colours_of(classifier.head.taxonomy, classifier.head.category_history)
    *categories, none = (
        Share(
            id=identity and table.names[identity],
            documents=(own := count.of(identity)).total(),
            share=round(own.total() / max(count.rows, 1), 6),
            labelled=own["labelled"],
            sure=own["sure"],
            unsure=own["unsure"],
            none=own["none"],
            estimate=estimate,
            colour=colours[identity] if identity else NONE_COLOUR,
        )
        for identity, estimate in zip([*table.names, None], estimates, strict=True)
    )
    categories.sort(key=lambda each: -each.best)
    checks = [each.check for each in coverage.domains] if coverage and estimator else []
    return Shares(
        name=rows.name,
        documents=count.rows,
        labelled=count.standings["labelled"],
        sure=count.standings["sure"],
        unsure=count.standings["unsure"],
        waiting=int(rows.weights.sum()) - count.rows,
        blank=rows.blank,
        deleted=rows.deleted,
        examples=rows.examples,
        multi_label=table.multi_label,
        categories=categories,
        none=none,
        check=next(iter(checks), None),
        checks=checks,
        outdated_check=coverage.outdated if coverage and not estimator else None,
        columns=[ColumnInfo(each.name, each.kind) for each in rows.columns],
        breakdown=_breakdown(table, grouping, estimator, categories) if grouping.by else None,
    )


def _estimator(classifier: Classifier, table: Table) -> tuple[Coverage | None, Estimator | None]:
    """A caller who can only classify learns nothing of what people have answered."""
    if not allows(classifier.caller.level, "teach"):
        return None, None
    coverage = coverage_of(classifier, table)
    return coverage, Estimator(classifier.head, table, coverage) if coverage.suffices else None


def _breakdown(
    table: Table, grouping: Grouping, estimator: Estimator | None, largest: list[Share]
) -> Breakdown:
    found = groups_of(table, grouping)
    counts = count_rows(table, table.rows.weights, found.of_rows, len(found.names))
    groups = [
        Group(
            value,
            count.rows,
            {name: rows for each, name in table.names.items() if (rows := count.of(each).total())},
            count.of(None).total(),
            count.standings["unsure"],
        )
        for value, count in zip(found.names, counts, strict=True)
    ]
    if estimator:
        places = {name: at for at, name in enumerate(table.names.values())}
        shown = {each.id: places[each.id] for each in largest[:_ESTIMATED_IN_GROUPS] if each.id}
        estimated = estimator.by_group(found.of_rows, len(groups))
        _add_estimates(
            groups, estimated, shown | {NONE_NAME: len(places)}, _references(found, groups, grouping)
        )
    filled = [each for each in groups if each.documents]
    return Breakdown(found.column.name, found.column.kind, found.period, filled, found.course)


def _references(found: Groups, groups: list[Group], grouping: Grouping) -> list[int | None]:
    """What each group is compared with: the one asked for, else the period before, else the largest."""
    places, course = range(len(groups)), set(found.course)
    if not grouping.against and course:
        references = [at - 1 if at and found.names[at] in course else None for at in places]
    else:
        largest = max(places, key=lambda at: groups[at].documents, default=0)
        reference = find_group(found, grouping.against) if grouping.against else largest
        references = [None if at == reference else reference for at in places]
    if not grouping.compare:
        return references
    compared = find_group(found, grouping.compare)
    if references[compared] is None:
        raise Invalid(f"Choose another group to compare “{grouping.compare}” against.")
    return [references[at] if at == compared else None for at in places]


def _add_estimates(
    groups: list[Group], counts: Counts, shown: dict[str, int], references: list[int | None]
) -> None:
    for at, (group, other) in enumerate(zip(groups, references, strict=True)):
        estimates = _estimates(counts, at, group.documents)
        group.estimates = {name: estimates[place] for name, place in shown.items()}
        if other is not None:
            ours, theirs = (Counts(*(each[which] for each in counts)) for which in (at, other))
            gaps = np.array(difference_interval(ours, group.documents, theirs, groups[other].documents))
            value, low, high = gaps.round(6).tolist()
            group.against = groups[other].value
            group.differences = {
                name: Difference(value[place], low[place], high[place], low[place] > 0 or high[place] < 0)
                for name, place in shown.items()
            }


def _estimates(counts: Counts, group: int, rows: int) -> list[Estimate]:
    """An open range is rounded outwards, so that it still holds a truth that lies at its very end."""
    value, low, high = ((each[group] / rows).clip(0, 1) * _STEPS for each in counts)
    is_open = high - low > 1
    ends = np.where(is_open, np.floor(low + 1e-6), value), np.where(is_open, np.ceil(high - 1e-6), value)
    return [Estimate(*each) for each in (np.array([value, *ends]).T.round() / _STEPS).tolist()]
