"""Turns the ragged rows of a CSV file or a sheet into a table."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice, zip_longest
from typing import Any

from ....errors import TooLarge
from ....records.imports import ReadOptions
from ....records.sorted_files import Placement
from ..layout.header import find_header
from ..table import Chunk, Row, Table, distinct_names, first_chunks, is_blank

_ROWS_LOOKED_AT = 300
_MISSING_CELLS = 20_000_000  # of one chunk. Each is filled in, and so takes memory


def grid_table(
    name: str,
    format: str,
    chunks: Callable[[], Iterator[Chunk]],
    options: ReadOptions,
    separator: str,
    left: int = 0,
) -> Table:
    start = first_chunks(chunks())
    numbered = (pair for chunk in start for pair in zip(chunk.numbers, chunk.rows, strict=True))
    top = dict(islice(((number, row) for number, row in numbered if _extent(row)), _ROWS_LOOKED_AT))
    delimited = format in ("csv", "tsv")
    lengths = Counter(map(len, top.values()))
    regular = max(lengths.values(), default=0) >= max(5, 0.9 * len(top))
    tidied = top
    if delimited and separator != "\t" and not regular:
        tidied = {number: rejoined(row, separator) for number, row in top.items()}
    first, header_row = find_header(tidied, options)
    header = None if header_row is None else top[header_row]
    if header and header_row == first - 2:  # a question over several columns is named only above the first
        below = top[first - 1]
        header = [
            other if is_blank(name) else name for name, other in zip_longest(header, below, fillvalue="")
        ]
    body = [row for number, row in tidied.items() if number >= first]
    width = _width(header, body) if delimited else max(lengths, default=1)
    names = _fitted(header or [], width, separator)[:width]

    def framed(chunk: Chunk) -> Chunk:
        if width * len(chunk.rows) - sum(map(len, chunk.rows)) > _MISSING_CELLS:
            raise TooLarge(
                f"{name} has {width:,} columns, but most of its rows have few. "
                "Remove those that you do not need."
            )
        above = max(0, first - chunk.numbers[0]) if chunk.numbers else 0
        rows = [row if len(row) == width else _fitted(row, width, separator) for row in chunk.rows[above:]]
        return Chunk(chunk.numbers[above:], rows, chunk.progress, chunk.last, chunk.faults, chunk.garbled)

    return Table(
        format,
        distinct_names(names, name),
        lambda: map(framed, chunks()),
        [framed(chunk) for chunk in start],
        header=names if header else None,
        named=header is not None,
        separator=separator,
        placement=Placement(
            {number: row for number, row in top.items() if number < first},
            header_row,
            left,
        ),
    )


def rejoined(row: Row, separator: str) -> list[str]:
    """The cells, with those joined again that an unquoted comma in a sentence has parted."""
    groups: list[list[Any]] = []
    for cell in row:
        if groups and isinstance(cell, str) and cell.startswith(" ") and isinstance(groups[-1][0], str):
            groups[-1].append(cell)
        else:
            groups.append([cell])
    return [separator.join(parts) if len(parts) > 1 else parts[0] for parts in groups]


def _width(header: Row | None, body: list[Row]) -> int:
    """Columns with neither a name nor content do not count. Nor do the cells of a few overlong lines."""
    filled = max(map(_extent, [header or [], *body]))
    lengths = Counter(map(len, body))
    usual = [length for length, _ in lengths.most_common(1)]
    if header:
        return min(filled, max([len(header), *usual]))
    common = [length for length, count in lengths.items() if count >= len(body) / 4]
    return max(1, min(filled, max([1, *usual, *common])))


def _fitted(row: Row, width: int, separator: str) -> Row:
    if len(row) > width and len(joined := rejoined(row, separator)) == width:
        return joined
    cells = list(row[: max(width, _extent(row))])
    return cells + [""] * (width - len(cells))


def _extent(row: Row) -> int:
    """The number of cells up to the last that holds something."""
    extent = len(row)
    while extent and is_blank(row[extent - 1]):
        extent -= 1
    return extent
