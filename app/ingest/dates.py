"""Reads a column of dates as people write them. The whole column decides whether 03/04 is in March."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from ..errors import Unreadable
from ..records.ambiguity import DateOrder as DateOrder
from ..records.ambiguity import fitting
from .date_words import months_in, plain, strange_words, words_of

_FIRST: dict[DateOrder, str] = {"dmy": "the day", "mdy": "the month", "ymd": "the year"}
# Every command that reads a file imports this module, so its patterns are compiled only when they are used.
_TIME = (
    r"(?i)T?(?<!\d)\d\d?[:h]\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:[ap]\.?m\b\.?)?\s*(?:(?:Z|(?-i:[A-Z]{2,5}))\b)?"
    r"\s*(?:[+-]\d\d?:?(?:\d\d)?\b)?\s*(?:\([^()]*\))?"
)
# A day, and the start of a time. Whatever follows may name a zone, in any words.
_DAY_THEN_TIME = r"([^\d:]*+(?:\d++[^\d:]++){2,3}?)(?<![./-])\d\d?(?:[:.]| ?[h時时시] ?| นาฬิกา )\d"
_QUARTER = r"(?:(\d{4})\W?)?[qt]([1-4])(?:\W?(\d{4}))?"
_THREE_NUMBERS = r"\d[/-]\d+[/-]\d|\d\. ?\d+\. ?\d|\d\.\d+/\d"
_VERSION = r"\d+\.(?:\d\.\d+|\d+\.\d)"  # such as 10.2.1, which is no day in 2010
_YEAR_SIGN = "(?:年|년)"
_DATE_NAME = (
    r"(?i)dat[aeu]|time|zeit|fecha|creat|erstellt|updated|submitted|opened|closed|received|дата"
    r"|(\b|_)(ts|at|day)$"
)
_LONGEST, _MOST_STRANGE_WORDS = 60, 3
_ZONE_WORDS = 12  # of a zone's names for summer and winter, with those for morning and afternoon
_FILLER_LETTERS = 3  # of a word that any date may hold, such as "th" or "CET"
_MOSTLY = 0.8  # a column of dates may also say "unknown"
_EXCEL_START, _UNIX_START = date(1899, 12, 30), date(1970, 1, 1)
_BELIEVABLE = date(1980, 1, 1), date(2100, 1, 1)  # for a number that is taken as a date

# What a value means in each order that makes a date of it. Most values mean the same in all three.
Readings = Mapping[DateOrder, date]


class _Form(NamedTuple):
    """A value shows the order only of those that are written like it, since a column may mix sources."""

    separators: frozenset[str]
    has_full_year: bool
    has_month_name: bool


class _Written(NamedTuple):
    text: str  # without case and accents
    numbers: list[str]
    words: tuple[str, ...]

    @classmethod
    def of(cls, value: str) -> "_Written":
        text = plain(value[:_LONGEST])
        return cls(text, re.findall(r"\d+", text), words_of(text))

    @property
    def form(self) -> _Form:
        separators = frozenset(re.findall(r"\d([-/.])", self.text))
        return _Form(separators, any(len(each) == 4 for each in self.numbers), len(self.numbers) < 3)


def without_time(value: str, column: str) -> str:
    """A count of days or seconds is taken for a date only if the column's name speaks of one."""
    if value.replace(".", "", 1).isdecimal() and len(value) < _LONGEST and re.search(_DATE_NAME, column):
        return str(_counted_date(float(value)) or value)
    return _day_before_time(value) or _without_clock(value)


def are_timestamps(values: Sequence[str]) -> bool:
    """Whether they are days and times, followed by no other words than the few that name a zone."""
    days = {value: day for value in values if len(value) <= 2 * _LONGEST and (day := _day_before_time(value))}
    if len(days) < _MOSTLY * len(set(values)):
        return False
    zones = [words_of(value[len(day) :]) for value, day in days.items()]
    is_repeated = len(set(zones)) <= max(1, len(zones) / 2)
    return is_repeated and len(set().union(*zones)) <= _ZONE_WORDS and are_dates(list(days.values()))


def _day_before_time(value: str) -> str:
    found = re.match(_DAY_THEN_TIME, value[: 2 * _LONGEST])
    return found[1].removesuffix("T").strip() if found and re.search(r"\d{4}", found[1]) else ""


def _without_clock(value: str) -> str:
    return re.sub(_TIME, " ", value[:_LONGEST]).strip()


def is_day_or_time(value: str) -> bool:
    """Whether it is nothing else. "Paid 5.3.2024" may be a text, and "March 2024" a category."""
    if len(value) > _LONGEST or not re.search(r"\d", value):
        return False
    if not (day := _without_clock(value)):
        return True
    written = _Written.of(day)
    return (
        len(written.numbers) >= 2
        and (len(written.numbers) == 3 or bool(months_in([written.words])[0]))
        and all(len(word) <= _FILLER_LETTERS for word in strange_words(written.words))
        and are_dates([day])
    )


def are_dates(values: Sequence[str]) -> bool:
    """For values without a time."""
    column = list(map(_Written.of, values))
    found = sum(
        any(_readings(written, month) for month in months or [0])
        for written, months in zip(column, months_in([each.words for each in column]), strict=True)
    )
    return bool(values) and found >= _MOSTLY * len(values)


def read_dates(values: Sequence[str], order: DateOrder | None = None) -> list[date | None]:
    """A date or None for each value. Those that could be several follow `order`, or else the other values."""
    column = list(map(_Written.of, values))
    readings = [
        _readings(written, min(months) if len(months) == 1 else 0)
        for written, months in zip(column, months_in([each.words for each in column]), strict=True)
    ]
    forms = [each.form for each in column]
    orders = _fitting_orders(forms, readings)
    dates = []
    for value, form, reading in zip(values, forms, readings, strict=True):
        choices = [order] if order and order in reading else [way for way in orders[form] if way in reading]
        days = {reading[each] for each in choices or reading}
        if len(days) > 1 and order is None:
            raise _question(value, choices or list(reading), form)
        dates.append(days.pop() if len(days) == 1 else None)
    return dates


def _fitting_orders(forms: Iterable[_Form], readings: Iterable[Readings]) -> dict[_Form, list[DateOrder]]:
    alike = defaultdict(list)
    for form, reading in zip(forms, readings, strict=True):
        alike[form].append(reading)
    orders = {}
    for form, group in alike.items():
        fit = fitting({order: sum(order not in each for each in group if each) for order in _FIRST})
        # No country puts the month first with dots, so only the values themselves can show that order.
        is_dotted = form.separators == {"."} and "dmy" in fit
        orders[form] = [order for order in fit if not (is_dotted and order == "mdy")]
    return orders


def _question(value: str, orders: list[DateOrder], form: _Form) -> Unreadable:
    choices = [order for order in orders if not (form.has_month_name and order == "mdy")]
    firsts = " or ".join(_FIRST[order] for order in choices)
    return Unreadable(
        f"Dates such as {value} could have {firsts} first. Say which.", options=["dates"], choices=choices
    )


def _readings(written: _Written, month: int) -> Readings:
    """`month` is the one that the words name, or 0."""
    text, numbers, words = written
    if (quarter := re.fullmatch(_QUARTER, text)) and (year := quarter[1] or quarter[3]):
        return _in_any_order(year, 3 * int(quarter[2]) - 2, 1)
    if not 1 <= len(numbers) <= 3 or any(len(each) > 4 for each in numbers):
        return {}
    strange = strange_words(words)
    if len(strange) > _MOST_STRANGE_WORDS:
        return {}
    if len(numbers) == 2 and len(numbers[0]) == 4:
        numbers = numbers[::-1]  # so that the year is last
    is_worded = words and not strange  # as in the Vietnamese "5 tháng 3, 2024"
    match numbers:
        case [year] if month and not strange and (len(year) == 4 or re.fullmatch(r"\D{3,5}-\d\d", text)):
            return _in_any_order(year, month, 1)
        case [day, year] if month and (len(year) == 4 or not text.startswith(day)):
            return _in_any_order(year, month, day)
        case [one, other] if month:
            year_last = _date(other, month, one)
            return _possible(year_last, year_last, _date(one, month, other))
        case [one, other] if len(other) == 4 and re.fullmatch(r"\d+[/年-]\d+月?", text):
            return _in_any_order(other, one, 1)
        case [one, two, three] if len(one) == 4 or re.match(rf"\d+ ?{_YEAR_SIGN}", text):
            return _in_any_order(one, two, three)
        case [one, two, three] if re.search(_THREE_NUMBERS, text) or (is_worded and len(three) == 4):
            year_first = None if re.fullmatch(_VERSION, text) else _date(one, two, three)
            return _possible(_date(three, two, one), _date(three, one, two), year_first)
    return {}


def _possible(*days: date | None) -> Readings:
    return {order: day for order, day in zip(_FIRST, days, strict=True) if day}


def _in_any_order(year: str, month: str | int, day: str | int) -> Readings:
    return _possible(found := _date(year, month, day), found, found)


def _date(year: str, month: str | int, day: str | int) -> date | None:
    number = int(year)
    if len(year) == 2:
        number += 2000 if number < 70 else 1900
    with suppress(ValueError):
        return date(number, int(month), int(day)) if 1900 <= number < 2200 else None
    return None


def _counted_date(number: float) -> date | None:
    """20240305, Excel's count of days, or Unix's of seconds or milliseconds."""
    digits = str(int(number))
    if len(digits) == 8:
        return _date(digits[:4], digits[4:6], digits[6:])
    for start, per_day in ((_EXCEL_START, 1), (_UNIX_START, 86_400), (_UNIX_START, 86_400_000)):
        earliest, latest = ((each - start).days for each in _BELIEVABLE)
        if earliest <= number // per_day < latest:
            return start + timedelta(number // per_day)
    return None
