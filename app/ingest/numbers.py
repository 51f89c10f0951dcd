"""Reads a column of amounts as people write them. The whole column decides which mark is the decimal one."""

import re
from collections.abc import Sequence

_UNIT = r"(?:[$€£¥₹%]|[A-Z]{3}|kr\.?|zł)?"
_AMOUNT = re.compile(rf"([-−(]?)\+?{_UNIT}\s?([-−]?)(\d[\d.,'’\s]{{0,30}}?)\s?{_UNIT}\)?")
_DECIMAL_COMMA = re.compile(r",(?:\d\d?|\d{4,})$|\.\d{3}[.,]")
_DECIMAL_POINT = re.compile(r"\.(?:\d\d?|\d{4,})$|,\d{3}[.,]")
_MOSTLY = 0.9


def are_numbers(values: Sequence[str]) -> bool:
    return bool(values) and read_numbers(values).count(None) <= (1 - _MOSTLY) * len(values)


def read_numbers(values: Sequence[str]) -> list[float | None]:
    amounts = [_AMOUNT.fullmatch(value) for value in values]
    digits = [each[3] for each in amounts if each]
    commas, points = (sum(map(bool, map(mark.search, digits))) for mark in (_DECIMAL_COMMA, _DECIMAL_POINT))
    return [amount and _number(amount, "," if commas > points else ".") for amount in amounts]


def _number(amount: re.Match[str], mark: str) -> float | None:
    plain = re.sub(rf"[^\d{mark}]", "", amount[3]).replace(mark, ".")
    if plain.count(".") > 1:
        return None
    return -float(plain) if amount[1] or amount[2] else float(plain)
