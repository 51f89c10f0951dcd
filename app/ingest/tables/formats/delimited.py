"""CSV, TSV and rows pasted from a spreadsheet."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ....records.imports import EXPORT_ID_COLUMN, ReadOptions
from ...blocks import BLOCK_BYTES, Block, garbled_rows, lines_of, text_blocks, whole_lines
from ...sources import Source
from ..layout.names import is_known
from ..layout.profiles import is_code
from ..layout.punctuation import label_end, only_punctuates
from ..table import Chunk, Table, too_many_columns
from .dialects import CELL_CHARACTERS, Dialect, dialect_of
from .grids import grid_table, rejoined

_ROWS_LOOKED_AT = 1000
_CELLS_A_BLOCK = 2 * BLOCK_BYTES  # only one endless row can pass this
# Excel's note of the separator, or the fence around a table copied from a chat. Neither is a row.
_OPENING = re.compile(r'\A(?:"?sep=([,;|\t])"?[,;\t]*|```\w*)(?:\r\n?|\n)', re.IGNORECASE)


def delimited_table(source: Source, dialect: Dialect, options: ReadOptions) -> Table:
    format = "tsv" if dialect.separator == "\t" else "csv"
    separator = dialect.separator + " " * dialect.spaced
    return grid_table(source.name, format, partial(_chunks, source, dialect), options, separator)


def find_dialect(start: Block[str], *, labelled: bool) -> Dialect:
    """`labelled` says that categories are expected, so that a comma on every line is no accident."""
    if start.data.startswith(f"{EXPORT_ID_COLUMN},"):
        return Dialect(",")
    opening = _OPENING.match(start.data)
    dialect = dialect_of(_first_lines(start), opening[1] if opening else None)
    rows = _first_rows(start, dialect)
    spaced = dialect.separator != "\t" and _is_spaced(rows[:50], labelled)
    return replace(dialect, spaced=spaced, label_end=label_end(rows) if spaced and labelled else None)


def may_be_table(start: str) -> bool:
    """A quick look that spares most prose the sniffer: many lines have a separator with no space after it."""
    lines = [line for line in lines_of(start[:8000])[:30] if line.strip()]
    return (
        len(lines) > 1
        and sum(bool(re.search(r"\S(?: *+\t *+|[;|,])+[^\s]", line)) for line in lines) >= len(lines) / 3
    )


def is_table(start: Block[str], dialect: Dialect, *, expected: bool) -> bool:
    """Whether the lines are plainly rows. Less will do where a table is `expected`."""
    rows = _first_rows(start, dialect)
    rows = [row if dialect.separator == "\t" else rejoined(row, dialect.separator) for row in rows]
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


def are_sentences(start: Block[str], dialect: Dialect) -> bool:
    """Whether typed lines are texts with commas in them, and no rows."""
    lines = [line for line in _first_lines(start)[:_ROWS_LOOKED_AT] if line.strip()]
    return dialect.separator in ",;" and only_punctuates(
        dialect.separator, lines, _first_rows(start, dialect)
    )


def _is_spaced(rows: list[list[str]], labelled: bool) -> bool:
    """Whether ", " parts cells, as in a table typed by hand, and not the clauses of a sentence."""
    parted = [row for row in rows if any(cell.startswith(" ") and cell.strip() for cell in row[1:])]
    tight = [row for row in rows if any(cell and not cell.startswith(" ") for cell in row[1:])]
    if len(parted) <= 0.6 * len(rows) or len(tight) > len(rows) / 2:
        return False
    named = any(is_known(cell.strip()) for cell in parted[0])
    return labelled or named or any(cell.startswith(' "') for row in parted for cell in row[1:])


def _first_lines(start: Block[str]) -> list[str]:
    lines = lines_of(_OPENING.sub("", start.data))
    return lines if start.last or len(lines) == 1 else lines[:-1]  # the block's end cuts the last


def _first_rows(start: Block[str], dialect: Dialect) -> list[list[str]]:
    rows, _ = _parse(_first_lines(start), dialect, last=start.last)
    return [row for row in rows[:_ROWS_LOOKED_AT] if "".join(row).strip()]


def _chunks(source: Source, dialect: Dialect) -> Iterator[Chunk]:
    number, unfinished = 1, list[str]()
    for index, (text, progress, last) in enumerate(whole_lines(text_blocks(source), source.name)):
        text = _OPENING.sub("", text) if index == 0 else text
        if text.count(dialect.separator) > _CELLS_A_BLOCK:
            raise too_many_columns(source.name)
        lines = unfinished + lines_of(text.removesuffix("\n```") if last else text)
        rows, unfinished = _parse(lines, dialect, last=last)
        if dialect.label_end is not None:
            rows = list(map(dialect.as_pair, rows))
        garbled = garbled_rows("".join(lines), enumerate(rows, number))
        yield Chunk(range(number, number + len(rows)), rows, progress, last, garbled=garbled)
        number += len(rows)


def _parse(lines: list[str], dialect: Dialect, *, last: bool) -> tuple[list[list[str]], list[str]]:
    """The rows, and the lines of one that goes on in the next block."""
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
            if reached == len(lines) and not last and sum(map(len, lines[done:])) < CELL_CHARACTERS:
                break
            # A quote that is not properly closed is part of the text, and must not swallow the rows below.
            end = max(done + 1, reached - 1)
            rows += [line.rstrip("\r\n").split(dialect.separator) for line in lines[done:end]]
            done = end
    return rows, lines[done:]
