"""CSV, TSV and rows pasted from a spreadsheet."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from ..records import limits
from ..records.imports import EXPORT_ID_COLUMN, ReadOptions
from .blocks import lines_of, text_blocks, whole_lines
from .grids import grid_table, rejoined
from .names import is_known
from .sources import Source
from .tables import Chunk, Table

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = "\t;|,"
_SNIFFED_CHARACTERS = 60_000
# Past the limit on a text, so that an overlong one is still one cell, and is reported as such.
_CELL_CHARACTERS = 2 * limits.TEXT_CHARACTERS
# Excel's note of the separator, or the fence around a table copied from a chat. Neither is a row.
_OPENING = re.compile(r'\A(?:"?sep=(.)"?[,;\t]*|```\w*)(?:\r\n?|\n)', re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str | None = '"'
    escape: str | None = None
    spaced: bool = False  # whether a space follows each separator

    def reader(self, lines: Iterator[str]) -> "Reader":
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape,
            skipinitialspace=self.spaced,
            strict=True,
        )


def delimited_table(source: Source, dialect: Dialect, options: ReadOptions) -> Table:
    format = "tsv" if dialect.separator == "\t" else "csv"
    separator = dialect.separator + " " * dialect.spaced
    return grid_table(source.name, format, partial(_chunks, source, dialect), options, separator)


def find_dialect(start: str) -> Dialect:
    opening = _OPENING.match(start)
    sample = _sample(start)
    if sample.startswith(f"{EXPORT_ID_COLUMN},"):
        return Dialect(",")

    import clevercsv

    stated = opening and opening[1] and opening[1] in _SEPARATORS and opening[1]
    present = [stated] if stated else [mark for mark in _SEPARATORS if mark in sample]
    found = clevercsv.Sniffer().sniff(sample, delimiters=present) if present else None
    # The sniffer has no answer where several separators fit equally well. The rarest in prose goes first.
    separator = (found.delimiter or ",") if found else next(iter(present), ",")
    quote: str | None = found.quotechar if found and found.quotechar in ("'", '"') else '"'
    # A sample in which no cell is quoted says nothing against quotes further down.
    if found and not found.quotechar and re.search(f'(?:^|{re.escape(separator)})"', sample, re.MULTILINE):
        quote = None
    escape = "\\" if found and found.escapechar == "\\" and quote else None
    lines = [line for line in lines_of(sample)[:20] if separator in line]
    tight = re.compile(re.escape(separator) + r"[^ \r\n]")
    spaced = separator != "\t" and bool(lines) and not tight.search(lines[0]) and f'{separator} "' in sample
    return Dialect(separator, quote, escape, spaced)


def may_be_table(start: str) -> bool:
    """A quick look that spares most prose the sniffer: many lines have a separator with no space after it."""
    lines = [line for line in lines_of(start[:8000])[:30] if line.strip()]
    return (
        len(lines) > 1 and sum(bool(re.search(r"\S[\t;|,]+[^\s]", line)) for line in lines) >= len(lines) / 3
    )


def is_table(start: str, dialect: Dialect, *, spaced: bool) -> bool:
    """Whether nearly all lines have the same number of cells. Only if `spaced` may ", " part two cells."""
    rows = [row for row in _parse(lines_of(_sample(start)), dialect, last=True)[0] if "".join(row).strip()]
    if not rows:
        return False
    if (
        len(rows[0]) > 1
        and all(len(cell) < 40 for cell in rows[0])
        and sum(map(is_known, filter(None, (cell.strip() for cell in rows[0])))) > 1
    ):
        return True
    if not spaced and dialect.separator != "\t":
        rows = [rejoined(row, dialect.separator) for row in rows]
    width, count = Counter(map(len, rows)).most_common(1)[0]
    if dialect.separator == "\t":  # rows pasted from a spreadsheet may lack their last cells
        count = sum(len(row) > 1 and bool(row[0].strip() or len(row) > 2) for row in rows)
    return width > 1 and count >= 0.7 * len(rows) and (len(rows) > 1 or spaced)


def _sample(start: str) -> str:
    sample = _OPENING.sub("", start)
    if len(sample) <= _SNIFFED_CHARACTERS:
        return sample
    return "".join(lines_of(sample[:_SNIFFED_CHARACTERS])[:-1]) or sample[:_SNIFFED_CHARACTERS]


def _chunks(source: Source, dialect: Dialect) -> Iterator[Chunk]:
    number, unfinished = 1, list[str]()
    for index, (text, progress, last) in enumerate(whole_lines(text_blocks(source), source.name)):
        text = _OPENING.sub("", text) if index == 0 else text
        lines = unfinished + lines_of(text.removesuffix("\n```") if last else text)
        rows, unfinished = _parse(lines, dialect, last=last)
        yield Chunk(range(number, number + len(rows)), rows, progress, last)
        number += len(rows)


def _parse(lines: list[str], dialect: Dialect, *, last: bool) -> tuple[list[list[str]], list[str]]:
    """The rows, and the lines of one that goes on in the next block."""
    csv.field_size_limit(max(csv.field_size_limit(), _CELL_CHARACTERS))
    rows: list[list[str]] = []
    done = 0
    while done < len(lines):
        offset = done
        reader = dialect.reader(map(lines.__getitem__, range(offset, len(lines))))
        try:
            for row in reader:
                rows.append(row)
                done = offset + reader.line_num
        except csv.Error:
            reached = offset + reader.line_num
            if reached == len(lines) and not last and sum(map(len, lines[done:])) < _CELL_CHARACTERS:
                break
            # A quote that is not properly closed is part of the text, and must not swallow the rows below.
            end = max(done + 1, reached - 1)
            rows += [line.rstrip("\r\n").split(dialect.separator) for line in lines[done:end]]
            done = end
    return rows, lines[done:]
