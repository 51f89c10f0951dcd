"""Dividing the counted texts into groups: by a column's values, by ranges of its numbers, or over time."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Floats, Ints
from ...errors import Invalid, Unreadable
from ...ingest.dates import read_dates
from ...records.documents import category_key
from ...records.numbers import read_numbers
from ...records.shares import Breakdown, Group, Grouping, Period
from ...repository.tallies import Column, Mark
from .census import Census

BLANK, NO_DATE, OTHERS = "(blank)", "(no date)", "(all others)"

_MOST_GROUPS = 500
_MOST_PERIODS = 36  # that are chosen unasked
_FEW_NUMBERS, _RANGES = 12, 6
# The name of the period that a day is in. Such names sort as time does.
_PERIODS: dict[Period, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: (day - timedelta(day.weekday())).isoformat(),
    "month": lambda day: f"{day:%Y-%m}",
    "quarter": lambda day: f"{day.year} Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
}


class Groups(NamedTuple):
    column: Column
    period: Period | None
    names: list[str]
    of_rows: Ints


def groups_of(census: Census, grouping: Grouping) -> Groups:
    column, period = _column(census.tally.columns, grouping.by or ""), None
    # Only the values of rows that still count, so that nothing of a deleted document shows.
    used, value_of = np.unique(column.codes[census.places], return_inverse=True)
    values = [column.values[code] for code in used.tolist()]
    weights = np.bincount(value_of, census.rows["weight"], len(values)).astype(float)
    if column.kind == "date":
        period, names, order = _by_period(column.name, values, grouping)
    elif column.kind == "number":
        names, order = _by_range(values, weights)
    else:
        names, order = _by_value(values, weights)
    places = {name: at for at, name in enumerate(order)}
    return Groups(column, period, order, np.array([places[name] for name in names], np.int64)[value_of])


def break_down(census: Census, grouping: Grouping) -> Breakdown:
    column, period, names, of_rows = groups_of(census, grouping)
    weights, is_unsure = census.rows["weight"], census.rows["mark"] == Mark.UNSURE
    totals, unsure = (np.bincount(of_rows, each, len(names)) for each in (weights, weights * is_unsure))
    groups = []
    for at, (*counts, none) in enumerate(census.count(of_rows, len(names)).astype(int).T.tolist()):
        categories = {name: count for name, count in zip(census.categories, counts, strict=True) if count}
        groups.append(Group(names[at], int(totals[at]), categories, none, int(unsure[at])))
    return Breakdown(column.name, column.kind, period, groups)


def _column(columns: Sequence[Column], name: str) -> Column:
    alike = [each for each in columns if category_key(each.name) == category_key(name)]
    if not alike:
        names = [each.name for each in columns]
        raise Invalid(
            f"There is no column “{name[:100]}” to break the shares down by. "
            + (f"Choose one of: {', '.join(names)}. " if names else "")
            + "A column whose value differs in nearly every row is not offered.",
            columns=names,
        )
    return next((each for each in alike if each.name == name), alike[0])


def _by_value(values: list[str], weights: Floats) -> tuple[list[str], list[str]]:
    """Each value's group, and the groups in order. Letter case makes no difference."""
    spellings: dict[str, str] = {"": BLANK}
    for at in (-weights).argsort(kind="stable").tolist():
        spellings.setdefault(category_key(values[at]), values[at])
    names = [spellings[category_key(value)] for value in values]
    sizes = dict.fromkeys(names, 0.0)
    for name, weight in zip(names, weights.tolist(), strict=True):
        sizes[name] += weight
    order = sorted(sizes, key=lambda name: (name == BLANK, -sizes[name], name))
    if len(order) <= _MOST_GROUPS:
        return names, order
    kept = set(order[: _MOST_GROUPS - 1])
    return [name if name in kept else OTHERS for name in names], [*order[: _MOST_GROUPS - 1], OTHERS]


def _by_range(values: list[str], weights: Floats) -> tuple[list[str], list[str]]:
    """A few numbers, such as ratings, stand alone. More are cut into ranges with about as many texts each."""
    numbers = read_numbers(values)
    rising = sorted((number, at) for at, number in enumerate(numbers) if number is not None)
    is_few, total = (
        len({number for number, _ in rising}) <= _FEW_NUMBERS,
        sum(weights[at] for _, at in rising),
    )
    ranges: dict[float, list[int]] = {}
    range_of: dict[float, float] = {}
    below = 0.0
    for number, at in rising:
        key = range_of.setdefault(number, number if is_few else _RANGES * below // total)
        ranges.setdefault(key, []).append(at)
        below += weights[at]
    names, order = [OTHERS if value else BLANK for value in values], []
    for first, *others in ranges.values():
        last = others[-1] if others else first
        order.append(
            values[first] if numbers[first] == numbers[last] else f"{values[first]} to {values[last]}"
        )
        for at in (first, *others):
            names[at] = order[-1]
    return names, [*order, *(name for name in (OTHERS, BLANK) if name in names)]


def _by_period(column: str, values: list[str], grouping: Grouping) -> tuple[Period, list[str], list[str]]:
    try:
        dates = read_dates(values, grouping.dates)
    except Unreadable as error:
        raise Unreadable(f"In “{column}”: {error.detail}", **error.facts) from None
    days = set(filter(None, dates))
    counts = {period: len(set(map(name, days))) for period, name in _PERIODS.items()}
    period = grouping.period or _fitting_period(counts)
    if counts[period] > _MOST_GROUPS:
        raise Invalid(f"That would be {counts[period]:,} {period}s. Choose a longer period.")
    names = [_PERIODS[period](day) if day else NO_DATE for day in dates]
    return period, names, sorted(set(names), key=lambda name: (name == NO_DATE, name))


def _fitting_period(counts: dict[Period, int]) -> Period:
    """Months, unless there are too few of them to show a course, or too many."""
    if counts["month"] < 3 and counts["day"] > counts["month"]:
        return "week" if counts["week"] > 3 else "day"
    longer: tuple[Period, ...] = ("month", "quarter")
    return next((period for period in longer if counts[period] <= _MOST_PERIODS), "year")
