"""Dividing rows into subgroups: by a column's values, by ranges of its numbers, or over time."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import partial
from itertools import groupby, islice, pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from ...engine.arrays import Floats, Ints
from ...errors import Invalid, Unreadable
from ...ingest.date_words import CalendarNames, calendar_names
from ...ingest.dates import read_dates
from ...records.documents import category_key
from ...records.numbers import read_numbers
from ...records.shares import Division, Period
from .rows import SetColumn
from .table import Table

T = TypeVar("T")

BLANK, NO_DATE, OTHERS = "(blank)", "(no date)", "(all others)"
LONG_GAP = "…"

_MOST_SUBGROUPS = 500
_MOST_PERIODS = 36  # that are chosen unasked
_LONGEST_GAP = 24  # more empty periods in a row take one place, or a mistyped year would fill the chart
_FEW_NUMBERS, _RANGES = 12, 6
# The name of the period that a day is in. Such names sort as time does.
_PERIODS: dict[Period, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: (day - timedelta(day.weekday())).isoformat(),
    "month": lambda day: f"{day:%Y-%m}",
    "quarter": lambda day: f"{day.year} Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
}


class Subgroups(NamedTuple):
    column: SetColumn
    period: Period | None
    names: list[str]
    of_rows: Ints
    course: list[str]  # the periods from the first to the last, also the empty ones


def subgroups_of(table: Table, division: Division) -> Subgroups:
    asked = division.by, division.period, division.dates, division.decimals
    return table.remembered(("subgroups", asked), partial(_subgroups, table, division))


def find_subgroup(subgroups: Subgroups, name: str) -> int:
    if name not in subgroups.names:
        raise Invalid(f"“{subgroups.column.name}” has no subgroup “{name[:100]}”. Name one of its breakdown.")
    return subgroups.names.index(name)


def _subgroups(table: Table, division: Division) -> Subgroups:
    rows, period = table.rows, None
    column = _column(rows.columns, division.by or "")
    codes, start = np.zeros(len(rows.numbers), np.int64), 1  # a row whose file lacks the column is blank
    for each in column.stretches:
        codes[each.places] = start + each.column.codes[each.positions].astype(np.int64)
        start += len(each.column.values)
    # Only the values of rows that still count, so that nothing of a deleted text shows.
    used, value_of = np.unique(codes, return_inverse=True)
    weights = np.bincount(value_of, rows.weights, len(used)).astype(float)

    def read(reading: Callable[[list[str]], Sequence[T]], blank: T) -> list[T]:
        try:
            meanings = [blank, *(value for each in column.stretches for value in reading(each.column.values))]
        except Unreadable as error:
            raise Unreadable(f"In “{column.name}”: {error.detail}", **error.facts) from None
        return [meanings[code] for code in used.tolist()]

    values, course = read(list, ""), list[str]()
    if column.kind == "date":
        dates = read(partial(read_dates, order=division.dates), None)
        period, names, order = _by_period(dates, division)
        course = _course(dates, period)
    elif column.kind == "number":
        names, order = _by_range(values, read(partial(read_numbers, mark=division.decimals), None), weights)
    elif named := calendar_names(values):
        names, order, course = _by_calendar(values, weights, named)
    else:
        names, order = _by_value(values, weights)
    places = {name: at for at, name in enumerate(order)}
    of_rows = np.array([places[name] for name in names], np.int64)[value_of]
    return Subgroups(column, period, order, of_rows, course)


def _column(columns: Sequence[SetColumn], name: str) -> SetColumn:
    alike = [each for each in columns if category_key(each.name) == category_key(name)]
    if not alike:
        names = [each.name for each in columns]
        raise Invalid(
            f"There is no column “{name[:100]}” to break the shares down by. "
            + (f"Choose one of: {', '.join(names)}. " if names else "")
            + "A column is not offered if it differs in nearly every row, or is in a colleague's file.",
            columns=names,
        )
    return next((each for each in alike if each.name == name), alike[0])


def _by_value(values: list[str], weights: Floats) -> tuple[list[str], list[str]]:
    """Each value's subgroup, and the subgroups in order. Letter case makes no difference."""
    spellings: dict[str, str] = {"": BLANK}
    for at in (-weights).argsort(kind="stable").tolist():
        spellings.setdefault(category_key(values[at]), values[at])
    names = [spellings[category_key(value)] for value in values]
    sizes = dict.fromkeys(names, 0.0)
    for name, weight in zip(names, weights.tolist(), strict=True):
        sizes[name] += weight
    order = sorted(sizes, key=lambda name: (name == BLANK, -sizes[name], name))
    if len(order) <= _MOST_SUBGROUPS:
        return names, order
    kept = set(order[: _MOST_SUBGROUPS - 1])
    return [name if name in kept else OTHERS for name in names], [*order[: _MOST_SUBGROUPS - 1], OTHERS]


def _by_calendar(
    values: list[str], weights: Floats, named: CalendarNames
) -> tuple[list[str], list[str], list[str]]:
    """Also returns the course. “Sep” and “September” are one month, which has its commonest spelling."""
    spellings: dict[int, str] = {}
    for at in (-weights).argsort(kind="stable").tolist():
        if values[at]:
            spellings.setdefault(named.places[values[at]], values[at])
    names = [spellings[named.places[value]] if value else BLANK for value in values]
    order = [spellings[place] for place in sorted(spellings)] + [BLANK] * (BLANK in names)
    course = [spellings.get(place, named.cycle[place]) for place in range(min(spellings), max(spellings) + 1)]
    return names, order, course


def _by_range(values: list[str], numbers: list[float | None], weights: Floats) -> tuple[list[str], list[str]]:
    """A few numbers, such as ratings, stand alone. More are cut into ranges with about as many texts each."""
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


def _by_period(dates: list[date | None], division: Division) -> tuple[Period, list[str], list[str]]:
    days = set(filter(None, dates))
    counts = {period: len(set(map(name, days))) for period, name in _PERIODS.items()}
    period = division.period or _fitting_period(counts)
    if counts[period] > _MOST_SUBGROUPS:
        raise Invalid(f"That would be {counts[period]:,} {period}s. Choose a longer period.")
    names = [_PERIODS[period](day) if day else NO_DATE for day in dates]
    return period, names, sorted(set(names), key=lambda name: (name == NO_DATE, name))


def _course(dates: list[date | None], period: Period) -> list[str]:
    name_of, course = _PERIODS[period], list[str]()
    days = sorted({name_of(day): day for day in dates if day}.values())
    for day, following in pairwise([*days, *days[-1:]]):
        between = (day + timedelta(count) for count in range(1, (following - day).days))
        names = (name for name, _ in groupby(map(name_of, between)))
        empty = list(islice((it for it in names if name_of(day) < it < name_of(following)), _LONGEST_GAP + 1))
        course += [name_of(day), *(empty if len(empty) <= _LONGEST_GAP else [LONG_GAP])]
    return course


def _fitting_period(counts: dict[Period, int]) -> Period:
    """Months, unless there are too few of them to show a course, or too many."""
    if counts["month"] < 3 and counts["day"] > counts["month"]:
        return "week" if counts["week"] > 3 else "day"
    longer: tuple[Period, ...] = ("month", "quarter")
    return next((period for period in longer if counts[period] <= _MOST_PERIODS), "year")
