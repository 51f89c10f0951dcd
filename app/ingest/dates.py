"""Reads a column of dates as people write them. The whole column decides whether 03/04 is in March."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import TYPE_CHECKING, NamedTuple

from ..records.unicode import normalise

if TYPE_CHECKING:
    from ..records.shares import DateOrder

# How each month begins in English, German, French, Spanish, Italian, Portuguese, Dutch, the Scandinavian
# languages, Polish, Turkish and Russian, without accents.
_MONTHS = (
    "jan ene gen sty oca янв", "feb fev lut sub фев", "mar maer mrz mrt maa мар", "apr avr abr kwi nis апр",
    "may mai mag mei maj маи мая", "jun juin giu cze haz июн", "jul juil lug lip tem июл",
    "aug aou ago sie agu авг", "sep set wrz eyl сен", "oct okt ott out paz eki окт", "nov lis kas ноя",
    "dec dez dic des gru ara дек",
)  # fmt: skip
_MONTH_OF = {start: number for number, starts in enumerate(_MONTHS, 1) for start in starts.split()}
# Every command that reads a file imports this module, so its patterns are compiled only when they are used.
_TIME = (
    r"(?i)T?(?<!\d)\d\d?[:h]\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:[ap]\.?m\b\.?)?\s*(?:(?:Z|(?-i:[A-Z]{2,5}))\b)?"
    r"\s*(?:[+-]\d\d?:?(?:\d\d)?\b)?\s*(?:\([^()]*\))?"
)
_QUARTER = r"(?:(\d{4})\W?)?[qt]([1-4])(?:\W?(\d{4}))?"
_DATE_NAME = (
    r"(?i)dat[aeu]|time|zeit|fecha|creat|erstellt|updated|submitted|opened|closed|received|дата"
    r"|(\b|_)(ts|at|day)$"
)
_LONGEST, _MOST_WORDS = 60, 4
_FILLER_LETTERS = 3  # of a word in a date that is no month, such as "Tue", "th" or "de"
_MOSTLY = 0.8  # a column of dates may also say "unknown"
_EXCEL_START, _UNIX_START = date(1899, 12, 30), date(1970, 1, 1)
_BELIEVABLE = date(1980, 1, 1), date(2100, 1, 1)  # for a number that is taken as a date


class Readings(NamedTuple):
    """What a value means if the day comes first, and if the month does. Most values mean one thing."""

    dmy: date | None
    mdy: date | None


def without_time(value: str, column: str) -> str:
    """A count of days or seconds is taken for a date only if the column's name speaks of one."""
    if value.replace(".", "", 1).isdecimal() and len(value) < _LONGEST and re.search(_DATE_NAME, column):
        return str(_counted_date(float(value)) or value)
    return re.sub(_TIME, " ", value[:_LONGEST]).strip()


def is_day_or_time(value: str) -> bool:
    """Whether it is nothing else. "Paid 5.3.2024" may be a text, and "March 2024" a category."""
    if len(value) > _LONGEST or not re.search(r"\d", value):
        return False
    day = without_time(value, "")
    _, numbers, words, months = _parts(day)
    others = [word for word in words if len(word) > _FILLER_LETTERS and not _month(word)]
    return not day or (len(numbers) + len(months) >= 3 and not others and any(_readings(day)))


def are_dates(values: Sequence[str]) -> bool:
    """For values without a time."""
    return bool(values) and sum(any(_readings(each)) for each in values) >= _MOSTLY * len(values)


def read_dates(values: Sequence[str], order: "DateOrder | None" = None) -> list[date | None] | None:
    """A date or None for each value. None if no value shows the order, and it makes a difference."""
    readings = list(map(_readings, values))
    by_day, by_month = ([each[side] for each in readings] for side in (0, 1))
    lead = by_month.count(None) - by_day.count(None)
    if order is None and not lead and any(all(each) and each.dmy != each.mdy for each in readings):
        return None
    first, second = (
        (by_day, by_month) if order == "dmy" or (order is None and lead >= 0) else (by_month, by_day)
    )
    return [one or other for one, other in zip(first, second, strict=True)]


def _parts(value: str) -> tuple[str, list[str], list[str], list[int]]:
    """The value without case and accents, its numbers, its words, and the months among those."""
    plain = re.sub("[\u0300-\u036f]", "", normalise("NFKD", value.casefold())).replace("ı", "i")
    parts = re.findall(r"\d+|[^\W\d_]+", plain)
    numbers, words = [each for each in parts if each.isdecimal()], [each for each in parts if each.isalpha()]
    return plain, numbers, words, list(filter(None, map(_month, words)))


def _month(word: str) -> int | None:
    return _MONTH_OF.get(word[:4]) or _MONTH_OF.get(word[:3])


def _readings(value: str) -> Readings:
    plain, numbers, words, months = _parts(value)
    if (quarter := re.fullmatch(_QUARTER, plain)) and (year := quarter[1] or quarter[3]):
        return _either_way(year, 3 * int(quarter[2]) - 2, 1)
    if len(words) > _MOST_WORDS or any(len(each) > 4 for each in numbers):
        return Readings(None, None)
    if len(numbers) == 2 and len(numbers[0]) == 4:
        numbers.reverse()  # so that the year is last
    match numbers:  # the last month counts, since a weekday such as "mardi" comes first
        case [year] if (
            months and len(words) == 1 and (len(year) == 4 or re.fullmatch(r"\w{3,4}-\d\d", plain))
        ):
            return _either_way(year, months[-1], 1)
        case [day, year] if months:
            return _either_way(year, months[-1], day)
        case [year, month, day] if len(year) == 4:
            return _either_way(year, month, day)
        case [day, month, year] if re.search(r"\d\. ?\d+\.", plain):  # nobody puts the month first with dots
            return _either_way(year, month, day)
        case [one, other, year] if re.search(r"\d[/-]\d+[/-]\d", plain):
            return Readings(_date(year, other, one), _date(year, one, other))
        case [month, year] if len(year) == 4 and re.fullmatch(r"\d+[/年-]\d+月?", plain):
            return _either_way(year, month, 1)
    return Readings(None, None)


def _either_way(year: str, month: str | int, day: str | int) -> Readings:
    return Readings(found := _date(year, month, day), found)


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
