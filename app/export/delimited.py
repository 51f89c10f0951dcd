"""Writes rows as CSV, in the style of the spreadsheet that is to open it. No cell becomes a formula."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from typing import IO, Any, NamedTuple

from ..records.imports import FORMULA_START, cell_text

_BUFFER = 256 * 1024
_REVERSIBLE = re.compile(rf"(?![-+]?\d+(?:[.,]\d+)?\Z){FORMULA_START}")  # a plain number does no harm
_FORMULA = re.compile(r"[\t\r]|\s*[-=+@]")
# An amount, a phone number or a dash. It can call nothing: its only letters are a unit or an exponent.
_SIGNED_VALUE = re.compile(
    r" *[-+](?:[-\d\s.,'’/()%‰°$¢£¥\u20a0-\u20c0]*|[\d\s.,'’]*\d(?:[eE][-+]?\d+|\s?°?[^\W\d_]{1,4}[.$]?)\s*)"
)
_VALUE_CHARACTERS = 40


class CsvStyle(NamedTuple):
    separator: str = ","
    decimal: str = "."
    encoding: str = "utf-8-sig"  # without the mark at its start, Excel takes UTF-8 for the local code page
    opening: str = ""  # Excel's note of the separator


def escaped(text: str) -> str:
    """For an export, whose reader takes the apostrophe away again."""
    return f"'{text}" if _REVERSIBLE.match(text) else text


def guarded(text: str) -> str:
    """For a person's own cell, which changes only if a spreadsheet could run it."""
    if not _FORMULA.match(text) or (len(text) <= _VALUE_CHARACTERS and _SIGNED_VALUE.fullmatch(text)):
        return text
    return f"'{text}"


def write_csv(
    out: IO[bytes], rows: Iterable[Sequence[Any]], as_text: Callable[[str], str], style: CsvStyle
) -> None:
    def shown(cell: Any) -> str:
        if type(cell) is str:
            return as_text(cell)
        return str(cell).replace(".", style.decimal) if type(cell) is float else cell_text(cell)

    encode = codecs.getincrementalencoder(style.encoding)("replace").encode
    buffer = io.StringIO(newline="")
    buffer.write(style.opening)
    writer = csv.writer(buffer, delimiter=style.separator)
    for row in rows:
        writer.writerow(map(shown, row))
        if buffer.tell() > _BUFFER:
            out.write(encode(buffer.getvalue()))
            buffer.seek(0)
            buffer.truncate()
    out.write(encode(buffer.getvalue(), True))
