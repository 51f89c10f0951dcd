"""Every figure of a table: the shares, their ranges, and their breakdown. All interfaces get them here."""

from functools import partial
from typing import Any

import numpy as np

from ...engine.diagnostics.prevalence import Counts, difference_interval
from ...errors import Invalid
from ...records.access import allows
from ...records.checks import Estimate
from ...records.colours import NONE_COLOUR, colours_of
from ...records.documents import NONE_NAME
from ...records.shares import Breakdown, ColumnInfo, Difference, Division, Share, Shares, Subgroup
from ...records.tones import TONES
from ...repository.classifier import Classifier
from .columns import Columns, category_columns
from .counts import count_rows
from .coverage import Coverage, coverage_of
from .estimates import Estimator
from .subgroups import Subgroups, find_subgroup, subgroups_of
from .table import Table
from .tones import ToneColumns, adding_up

_STEPS = 1_000_000  # to which a share is rounded
_ESTIMATED_IN_SUBGROUPS = 100  # the largest categories


def shares_of(classifier: Classifier, table: Table, division: Division | None = None) -> Shares:
    division = division or Division()
    return table.remembered(("shares", division), partial(_shares, classifier, table, division))


def _shares(classifier: Classifier, table: Table, division: Division) -> Shares:
    rows, columns = table.rows, category_columns(classifier.head, table)
    [count] = count_rows(table, columns, rows.weights)
    coverage, estimator = _coverage(classifier, table), _estimator(classifier, table, "categories", columns)
    estimates = _estimates(estimator.whole, 0, count.rows) if estimator else [None] * columns.size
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
        for identity, estimate in zip([*columns.keys, None], estimates, strict=True)
    )
    untoned = _add_tones(classifier, table, categories, estimator, count.rows) if table.has_tones else None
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
        tone=table.has_tones,
        untoned_check=untoned,
        columns=[ColumnInfo(each.name, each.kind) for each in rows.columns],
        breakdown=_breakdown(table, columns, division, estimator, categories) if division.by else None,
    )


def _add_tones(
    classifier: Classifier, table: Table, categories: list[Share], of_categories: Estimator | None, rows: int
) -> str | None:
    """The categories are in the table's order. Returns a check that would measure tones, if it had them."""
    columns = ToneColumns(classifier.head, table)
    [count] = count_rows(table, columns, table.rows.weights)
    for identity, share in zip(table.names, categories, strict=True):
        share.tones = {tone: count.of((identity, tone)).total() for tone in TONES}
    if of_categories is None:
        return None
    coverage = coverage_of(classifier, table, tones=True)
    if not coverage.suffices:
        return coverage.outdated
    counts = adding_up(Estimator(table, coverage, columns).whole, of_categories.whole)
    estimates = iter(_estimates(counts, 0, rows))
    for share in categories:
        share.tone_estimates = {tone: next(estimates) for tone in TONES}
    return None


def _coverage(classifier: Classifier, table: Table) -> Coverage | None:
    """A caller who can only classify learns nothing of what people have answered."""
    if not allows(classifier.caller.level, "teach"):
        return None
    return table.remembered("coverage", partial(coverage_of, classifier, table))


def _estimator(classifier: Classifier, table: Table, name: str, columns: Columns[Any]) -> Estimator | None:
    """The table remembers it under the `name` of its columns."""
    coverage = _coverage(classifier, table)
    if not coverage or not coverage.suffices:
        return None
    return table.remembered(("estimator", name), partial(Estimator, table, coverage, columns))


def _breakdown(
    table: Table, columns: Columns[str], division: Division, estimator: Estimator | None, largest: list[Share]
) -> Breakdown:
    found = subgroups_of(table, division)
    counts = count_rows(table, columns, table.rows.weights, found.of_rows, len(found.names))
    subgroups = [
        Subgroup(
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
        shown = {each.id: places[each.id] for each in largest[:_ESTIMATED_IN_SUBGROUPS] if each.id}
        estimated = estimator.by_subgroup(found.of_rows, len(subgroups))
        _add_estimates(
            subgroups, estimated, shown | {NONE_NAME: len(places)}, _references(found, subgroups, division)
        )
    filled = [each for each in subgroups if each.documents]
    return Breakdown(found.column.name, found.column.kind, found.period, filled, found.course)


def _references(found: Subgroups, subgroups: list[Subgroup], division: Division) -> list[int | None]:
    """What each subgroup is compared with: the one asked for, else the period before, else the largest."""
    places, course = range(len(subgroups)), set(found.course)
    if not division.against and course:
        references = [at - 1 if at and found.names[at] in course else None for at in places]
    else:
        largest = max(places, key=lambda at: subgroups[at].documents, default=0)
        reference = find_subgroup(found, division.against) if division.against else largest
        references = [None if at == reference else reference for at in places]
    if not division.compare:
        return references
    compared = find_subgroup(found, division.compare)
    if references[compared] is None:
        raise Invalid(f"Choose another subgroup to compare “{division.compare}” against.")
    return [references[at] if at == compared else None for at in places]


def _add_estimates(
    subgroups: list[Subgroup], counts: Counts, shown: dict[str, int], references: list[int | None]
) -> None:
    for at, (subgroup, other) in enumerate(zip(subgroups, references, strict=True)):
        estimates = _estimates(counts, at, subgroup.documents)
        subgroup.estimates = {name: estimates[place] for name, place in shown.items()}
        if other is not None:
            ours, theirs = (Counts(*(each[which] for each in counts)) for which in (at, other))
            gaps = np.array(difference_interval(ours, subgroup.documents, theirs, subgroups[other].documents))
            value, low, high = gaps.round(6).tolist()
            subgroup.against = subgroups[other].value
            subgroup.differences = {
                name: Difference(value[place], low[place], high[place], low[place] > 0 or high[place] < 0)
                for name, place in shown.items()
            }


def _estimates(counts: Counts, subgroup: int, rows: int) -> list[Estimate]:
    """An open range is rounded outwards, so that it still holds a truth that lies at its very end."""
    value, low, high = ((each[subgroup] / rows).clip(0, 1) * _STEPS for each in counts)
    is_open = high - low > 1
    ends = np.where(is_open, np.floor(low + 1e-6), value), np.where(is_open, np.ceil(high - 1e-6), value)
    return [Estimate(*each) for each in (np.array([value, *ends]).T.round() / _STEPS).tolist()]
