"""The separator and the quoting of a CSV file."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ....records import limits

if TYPE_CHECKING:
    from _csv import Reader

# Past the limit on a text, so that an overlong one is still one cell, and is reported as such.
CELL_CHARACTERS = 2 * limits.TEXT_CHARACTERS
# Of separators that fit equally well, the rarest in prose goes first.
_SEPARATORS = "\t;|,"


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str | None = '"'
    escape: str | None = None
    spaced: bool = False  # whether a space follows each separator
    label_end: int | None = None  # 0 or -1, if a line is a text and, at that end, a category

    def as_pair(self, cells: list[str]) -> list[str]:
        if len(cells) <= 2:
            return cells
        joint = f"{self.separator} "
        return [joint.join(cells[:-1]), cells[-1]] if self.label_end else [cells[0], joint.join(cells[1:])]

    def reader(self, lines: Iterable[str]) -> "Reader":
        csv.field_size_limit(max(csv.field_size_limit(), CELL_CHARACTERS))
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape,
            skipinitialspace=self.spaced,
            strict=True,
        )


def dialect_of(lines: list[str], separator: str | None) -> Dialect:
    """The usual quoting that fits best. `separator` is the one that the file states, if it does."""
    sample = "".join(lines)
    separator = separator or _best_separator(sample)
    usual = [Dialect(separator), Dialect(separator, escape="\\")]  # Spark and MySQL write \" for a quote
    if separator == "\t":  # tabs need no quoting, so many programs use none
        usual.append(Dialect(separator, quote=None))
    if _quoted_cells(sample, separator, "'") > _quoted_cells(sample, separator, '"'):
        usual.insert(0 if sample.startswith("'") else len(usual), Dialect(separator, quote="'"))
    return max(usual, key=lambda dialect: _fit(dialect, lines))


def _best_separator(sample: str) -> str:
    """By CleverCSV's measure of how regular the rows are.

    Its sniffer also tries reading without quotes. The many lines of a quoted letter then outnumber the rows,
    so that it misreads many well-formed files of mail.
    """
    from clevercsv.detect_pattern import pattern_score
    from clevercsv.dialect import SimpleDialect

    sample += '"' * (sample.count('"') % 2)  # the sample may end inside a cell
    scores = {mark: pattern_score(sample, SimpleDialect(mark, '"', ""), eps=0) for mark in _SEPARATORS}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","


def _quoted_cells(sample: str, separator: str, quote: str) -> int:
    return sample.count(separator + quote) + sample.count("\n" + quote)


def _fit(dialect: Dialect, lines: list[str]) -> tuple[bool, bool]:
    """Whether the lines are well-formed, and whether they then give rows of one width."""
    reader = dialect.reader([*lines, "\n"])
    widths: set[int] = set()
    try:
        widths.update(len(row) for row in reader if row)
    except csv.Error:
        if reader.line_num <= len(lines):  # past them, the sample has only ended inside a cell
            return False, False
    return True, len(widths) == 1 and widths != {1}
