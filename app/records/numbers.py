"""Amounts as people write them: 1,234.50 or 1.234,50, with a sign, brackets or a currency."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal
from unicodedata import category, decimal

from ..errors import Unreadable
from .ambiguity import fitting

DecimalMark = Literal["point", "comma"]

# A currency is a sign or a short word. One that touches the digits, as in a code like AB12, must be a sign.
_AMOUNT = re.compile(
    r"(?P<before>[-−+(]?\s?(?:(?:[A-Z]{0,2}[$€£¥₹₩₽₺₪]|[A-Za-z]{2,3}\.?\s)\s?)?[-−+]?)"
    r"(?P<digits>\d+(?:(?:[.,'’\s]\d{2,3})*[.,'’\s]\d{3})?(?:[.,]\d+)?|[.,]\d+)"
    r"(?P<after>\s?[$€£¥₹₩₽₺₪%]|\s\w{1,3}\.?)?(?P<end>[-)]?)"
)
_GROUPING = re.compile(r"['’\s]")
_LONGEST = 40  # characters
_MOSTLY = 0.9  # a column of amounts may also say "unknown"
_MARKS: dict[DecimalMark, str] = {"point": ".", "comma": ","}
_PLAIN_SIGNS = {"٫": ".", "٬": "'", "٪": "%", "．": ".", "，": ",", "％": "%", "－": "-", "–": "-"}
_SIGN = r"[A-Z]{0,3}\$(?:\s?[A-Z]{2})?|%"
# A code that touches whole digits, as in ABC123, is more likely part of a name.
_CURRENCY_BEFORE = rf"{_SIGN}|[A-Z]{{3}}(?=\s)|(?:[A-Z]{{3}}|R[sp]?|kr)(?=[−-]?[\d\s'’]+[.,]\d)"
_CURRENCY_AFTER = rf"{_SIGN}|[A-Z]{{3}}|kr\.?|zł|円|元|원"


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


def decimal_mark_of(texts: Iterable[str], otherwise: str = ".") -> str:
    """The one that most of these amounts show."""
    marks = _marks_shown(texts)
    return otherwise if marks[","] == marks["."] else max(",.", key=marks.__getitem__)


def are_numbers(values: Sequence[str]) -> bool:
    """Numbers with different words, such as "5 min" and "2 h", are not on one scale."""
    amounts = [each for each in map(_plain, values) if read_number(each) is not None]
    units = {word.casefold() for each in amounts for word in re.findall(r"[^\W\d_]+", each)}
    return bool(values) and len(amounts) >= _MOSTLY * len(values) and len(units) <= 1


def read_numbers(values: Sequence[str], mark: DecimalMark | None = None) -> list[float | None]:
    """A column's amounts. Those that could be either follow `mark`, or else the mark that the others show."""
    amounts = list(map(_plain, values))
    if mark is None:
        shown = _marks_shown(amounts)
        misses: dict[DecimalMark, int] = {"point": shown[","], "comma": shown["."]}
        mark, *others = choices = fitting(misses)
        for value, amount in zip(values, amounts, strict=True):
            if others and read_number(amount, ".") != read_number(amount, ","):
                raise Unreadable(
                    f"Amounts such as {value} could have a decimal point or a decimal comma. Say which.",
                    options=["decimals"],
                    choices=choices,
                )
    return [read_number(amount, _MARKS[mark]) for amount in amounts]


def _plain(value: str) -> str:
    """With ASCII digits and marks, and no currency. Stored models read their fields without this step."""
    if len(value) > _LONGEST:
        return ""
    if not value.isascii():
        # An Arabic decimal mark is never anything else, which a fourth decimal keeps clear.
        value = "".join(map(_plain_character, re.sub(r"(?<=٫\d{3})(?!\d)", "0", value)))
    value = re.sub(rf"^([-−+(]?)(?:{_CURRENCY_BEFORE})\s?", r"\1", value.strip())
    return re.sub(rf"(?<=\d)\s?(?:{_CURRENCY_AFTER})(?=[-)]?$)", "", value)


def _plain_character(character: str) -> str:
    if character.isdecimal():
        return str(decimal(character))
    # Sc is a currency's sign, and Cf is invisible, such as a mark of the direction of writing.
    return {"Sc": "$", "Cf": ""}.get(category(character), _PLAIN_SIGNS.get(character, character))


def _marks_shown(texts: Iterable[str]) -> Counter[str | None]:
    return Counter(_own_mark(_GROUPING.sub("", found["digits"])) for found in map(_amount, texts) if found)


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
