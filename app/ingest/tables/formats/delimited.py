"""CSV, TSV and rows pasted from a spreadsheet."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from ....records import limits
from ....records.imports import EXPORT_ID_COLUMN, ReadOptions
from ...blocks import lines_of, text_blocks, whole_lines
from ...sources import Source
from ..layout.names import is_known
from ..layout.profiles import is_code
from ..table import Chunk, Table
from .grids import grid_table, rejoined

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = "\t;|,"
_SNIFFED_CHARACTERS = 60_000
# Past the limit on a text, so that an overlong one is still one cell, and is reported as such.
_CELL_CHARACTERS = 2 * limits.TEXT_CHARACTERS
# Excel's note of the separator, or the fence around a table copied from a chat. Neither is a row.
_OPENING = re.compile(r'\A(?:"?sep=([,;|\t])"?[,;\t]*|```\w*)(?:\r\n?|\n)', re.IGNORECASE)
_OPEN_QUOTE = r'(?<![^\r\n,;|\t])"(?:[^"]++|"")*+'
_QUOTED = re.compile(_OPEN_QUOTE + r'"(?![^\r\n,;|\t])')
_QUOTED_OR_CUT = re.compile(_OPEN_QUOTE + r'(?:"(?![^\r\n,;|\t])|\Z)')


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


def find_dialect(start: str, *, labelled: bool) -> Dialect:
    """`labelled` says that categories are expected, so that a comma on every line is no accident."""
    sample = _sample(start)
    if sample.startswith(f"{EXPORT_ID_COLUMN},"):
        return Dialect(",")

    import clevercsv

    present = _possible_separators(start, sample)
    found = clevercsv.Sniffer().sniff(sample, delimiters=present) if present else None
    # The sniffer has no answer where several separators fit equally well. The rarest in prose goes first.
    separator = (found.delimiter or ",") if found else next(iter(present), ",")
    quote: str | None = "'" if found and found.quotechar == "'" else '"'
    # Tabs need no quoting, so many programs use none. A sample without quotes cannot show that.
    if found and not found.quotechar and separator == "\t" and re.search('(?:^|\t)"', sample, re.MULTILINE):
        quote = None
    # Reading backslashes as escapes drops them, so it is done only where they do escape quotes.
    escaped = found and found.escapechar == "\\" and re.search(r'\\"[^",;|\t\r\n]', sample)
    return Dialect(
        separator, quote, "\\" if escaped and quote else None, _is_spaced(sample, separator, labelled)
    )


def may_be_table(start: str) -> bool:
    """A quick look that spares most prose the sniffer: many lines have a separator with no space after it."""
    lines = [line for line in lines_of(start[:8000])[:30] if line.strip()]
    return (
        len(lines) > 1 and sum(bool(re.search(r"\S[\t;|,]+[^\s]", line)) for line in lines) >= len(lines) / 3
    )


def is_table(start: str, dialect: Dialect, *, expected: bool) -> bool:
    """Whether the lines are plainly rows. Less will do where a table is `expected`."""
    rows = _parse(lines_of(_sample(start)), dialect, last=True)[0]
    rows = [row if dialect.separator == "\t" else rejoined(row, dialect.separator) for row in rows]
    rows = [row for row in rows if "".join(row).strip()]
    if not rows:
        return False
    width, count = Counter(map(len, rows)).most_common(1)[0]
    if any(len(row) >= width and sum(is_known(cell.strip()) for cell in row) > 1 for row in rows[:5]):
        return width > 1 or len(rows[0]) > 1
    if dialect.separator == "\t":  # a row may lack its last cells, but a tab that only indents makes no table
        count = sum(bool(row[0].strip() or (len(row) > 2 and row[1])) and len(row) > 1 for row in rows)
    if width < 2 or count < (0.6 if expected else 0.9) * len(rows):
        return False
    columns = zip(*(row for row in rows if len(row) == width), strict=True)
    orderly = any(all(map(is_code, cells)) or 1 < len(set(cells)) < len(cells) for cells in columns)
    return expected or (len(rows) > 1 and len(rows[0]) > 1 and (orderly or dialect.separator == "\t"))


def _possible_separators(start: str, sample: str) -> list[str]:
    """A file may state its separator, in a `sep=` line or by putting it between familiar column names."""
    if (opening := _OPENING.match(start)) and opening[1]:
        return [opening[1]]
    first = next(iter(lines_of(sample[:2000])), "")
    stated = [mark for mark in _SEPARATORS if sum(is_known(cell.strip()) for cell in first.split(mark)) > 1]
    return stated or [mark for mark in _SEPARATORS if mark in sample]


def _is_spaced(sample: str, separator: str, labelled: bool) -> bool:
    """Whether ", " parts cells, as in a table typed by hand, and not the clauses of a sentence."""
    lines = [line.rstrip() for line in lines_of(sample)[:50] if line.strip()]
    parted = [line for line in lines if f"{separator} " in line]
    if separator == "\t" or len(parted) <= 0.6 * len(lines):
        return False
    if sum(bool(re.search(f"{re.escape(separator)}[^ ]", line)) for line in lines) > len(lines) / 2:
        return False
    named = any(is_known(cell.strip()) for cell in parted[0].split(separator))
    return labelled or named or any(f'{separator} "' in line for line in parted)


def _sample(start: str) -> str:
    sample = _OPENING.sub("", start).replace("\0", "")  # the sniffer refuses NUL
    # The many lines of a quoted letter would outnumber the rows, and so hide their shape.
    quoted = _QUOTED_OR_CUT if len(sample) > _SNIFFED_CHARACTERS else _QUOTED
    sample = quoted.sub(lambda cell: '"some ""quoted"" lines"' if "\n" in cell[0] else cell[0], sample)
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
