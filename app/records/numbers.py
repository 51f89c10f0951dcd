"""Amounts as people write them: 1,234.50 or 1.234,50, with a sign, brackets or a currency."""

import re
from collections import Counter
from collections.abc import Iterable

# A currency is a sign or a short word. One that touches the digits, as in a code like AB12, must be a sign.
_AMOUNT = re.compile(
    r"(?P<before>[-−+(]?\s?(?:(?:[A-Z]{0,2}[$€£¥₹₩₽₺₪]|[A-Za-z]{2,3}\.?\s)\s?)?[-−+]?)"
    r"(?P<digits>\d+(?:(?:[.,'’\s]\d{2,3})*[.,'’\s]\d{3})?(?:[.,]\d+)?|[.,]\d+)"
    r"(?P<after>\s?[$€£¥₹₩₽₺₪%]|\s\w{1,3}\.?)?(?P<end>[-)]?)"
)
_GROUPING = re.compile(r"['’\s]")
_LONGEST = 40  # characters


def read_number(text: str, decimal_mark: str = ".") -> float | None:
    """`decimal_mark` settles only what could be either, such as 1,234."""
    if not (found := _amount(text)):
        return None
    digits = _GROUPING.sub("", found["digits"])
    mark = _own_mark(digits) or decimal_mark
    try:
        size = float(digits.replace("," if mark == "." else ".", "").replace(",", "."))
    except ValueError:
        return None
    return -size if {*found["before"], *found["end"]} & {"-", "−", "("} else size


def decimal_mark_of(texts: Iterable[str]) -> str:
    """The one that most of these amounts show."""
    marks = Counter(_own_mark(_GROUPING.sub("", found["digits"])) for found in map(_amount, texts) if found)
    return "," if marks[","] > marks["."] else "."


def _amount(text: str) -> re.Match[str] | None:
    return _AMOUNT.fullmatch(text) if len(text) <= _LONGEST else None


def _own_mark(digits: str) -> str | None:
    """The decimal mark, if the digits leave no doubt of it."""
    at = max(digits.rfind("."), digits.rfind(","))
    if at < 0:
        return None
    last, other = digits[at], "," if digits[at] == "." else "."
    if digits.count(last) > 1:
        return other
    could_group = len(digits) - at == 4 and 0 < at <= 3 and digits[0] != "0"
    return None if could_group and other not in digits else last
