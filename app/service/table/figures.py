"""Every figure of a table: the shares, their ranges, and their breakdown. All interfaces get them here."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from ...engine.diagnostics.prevalence import Counts, difference_interval
from ...errors import Invalid
from ...records.access import allows
from ...records.checks import Estimate
from ...records.colours import colours_of
from ...records.documents import NONE_NAME
from ...records.shares import Breakdown, ColumnInfo, Difference, Division, Share, Shares, Subgroup
from ...records.tones import TONES
from ...repository.classifier import Classifier
from .columns import Columns, GroupColumns, category_columns
from .counts import Count, count_rows
from .coverage import Coverage, coverage_of
from .estimates import Estimator
from .non_answers import non_answers
from .subgroups import Subgroups, find_subgroup, subgroups_of
from .table import Table
from .tones import ToneColumns, adding_up

_STEPS = 1_000_000  # to which a share is rounded
_ESTIMATED_IN_SUBGROUPS = 100  # the largest categories


def shares_of(classifier: Classifier, table: Table, division: Division | None = None) -> Shares:
    division = division or Division()
    return table.remembered(("shares", division), partial(_shares, classifier, table, division))


def _shares(classifier: Classifier, table: Table, division: Division) -> Shares:
    head, rows = classifier.head, table.rows
    columns, groups = category_columns(head, table), head.taxonomy.groups_by_identity
    [count] = count_rows(table, columns, rows.weights)
    coverage, estimator = _coverage(classifier, table), _estimator(classifier, table, "categories", columns)
    *categories, none = _column_shares(columns, count, estimator)
    colours = colours_of(head.taxonomy, head.category_history)
    for share, identity in zip(categories, columns.keys, strict=True):
        share.id, share.colour, share.group = table.names[identity], colours[identity], groups.get(identity)
    group_shares = _group_shares(classifier, table, categories) if groups else []
    untoned = None
    if table.has_tones:
        untoned = _add_tones(classifier, table, categories, {each: each for each in table.names}, count.rows)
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
        groups=sorted(group_shares, key=lambda each: -each.best),
        non_answers=int(rows.repeats[non_answers(table)].sum()),
        check=next(iter(checks), None),
        checks=checks,
        outdated_check=coverage.outdated if coverage and not estimator else None,
        tone=table.has_tones,
        untoned_check=untoned,
        columns=[ColumnInfo(each.name, each.kind) for each in rows.columns],
        breakdown=_breakdown(table, columns, division, estimator, categories) if division.by else None,
    )


def _add_tones(
    classifier: Classifier, table: Table, shares: list[Share], subject_of: Mapping[str, str], rows: int
) -> str | None:
    """`shares` are in the order of `subject_of`. Returns a check that only lacks its tones."""
    columns = ToneColumns(classifier.head, table, subject_of)
    [count] = count_rows(table, columns, table.rows.weights)
    for subject, share in zip(dict.fromkeys(subject_of.values()), shares, strict=True):
        share.tones = {tone: count.of((subject, tone)).total() for tone in TONES}
    if not any(each.estimate for each in shares):
        return None
    coverage = coverage_of(classifier, table, tones=True)
    if not coverage.suffices:
        return coverage.outdated
    totals = np.array([each.best * rows for each in shares])
    estimates = iter(_estimates(adding_up(Estimator(table, coverage, columns).whole, totals), 0, rows))
    for share in shares:
        share.tone_estimates = {tone: next(estimates) for tone in TONES}
    return None


def _column_shares(columns: Columns[str], count: Count[str], estimator: Estimator | None) -> list[Share]:
    """In the order of the columns, with their keys as ids. The last is of the rows that are in none."""
    estimates = _estimates(estimator.whole, 0, count.rows) if estimator else [None] * columns.size
    return [
        Share(
            id=key,
            documents=(own := count.of(key)).total(),
            share=round(own.total() / max(count.rows, 1), 6),
            labelled=own["labelled"],
            sure=own["sure"],
            unsure=own["unsure"],
            none=own["none"],
            estimate=estimate,
        )
        for key, estimate in zip([*columns.keys, None], estimates, strict=True)
    ]


def _group_shares(classifier: Classifier, table: Table, categories: list[Share]) -> list[Share]:
    """A mistake within a group is none for the group, so its range is its own.

    Its corrected share must agree with those of its categories, which people will add up.
    """
    columns = GroupColumns(classifier.head, table)
    [count] = count_rows(table, columns, table.rows.weights)
    shares = _column_shares(columns, count, _estimator(classifier, table, "groups", columns))[:-1]
    members = defaultdict(list)
    for category in categories:
        members[category.group].append(category)
    for share in shares:
        share.group, share.colour = share.id, members[share.id][0].colour
        if (own := share.estimate) and own.low < own.high:
            parts = [each.best for each in members[share.id]]
            value = min(max(share.best, *parts), sum(parts)) if table.multi_label else sum(parts)
            value = min(round(value, 6), 1)
            share.estimate = Estimate(value, min(own.low, value), max(own.high, value))
    if table.has_tones:
        _add_tones(classifier, table, shares, classifier.head.taxonomy.groups_by_identity, count.rows)
    return shares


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
