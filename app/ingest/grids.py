"""Turns the ragged rows of a CSV file or a sheet into a table."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice

from ..records.imports import ReadOptions
from .header import find_header
from .tables import Chunk, Row, Table, distinct_names, first_chunks, is_blank

_ROWS_LOOKED_AT = 300


def grid_table(
    name: str, format: str, chunks: Callable[[], Iterator[Chunk]], options: ReadOptions, separator: str
) -> Table:
    start = first_chunks(chunks())
    numbered = (pair for chunk in start for pair in zip(chunk.numbers, chunk.rows, strict=True))
    top = dict(islice(((number, row) for number, row in numbered if _extent(row)), _ROWS_LOOKED_AT))
    first, header = find_header(top, options)
    body = [row for number, row in top.items() if number >= first]
    width = _width(header, body, separator, ragged=format in ("csv", "tsv", "text"))
    names = _fitted(header or [], width, separator)[:width]

    def framed(chunk: Chunk) -> Chunk:
        above = max(0, first - chunk.numbers[0]) if chunk.numbers else 0
        rows = [row if len(row) == width else _fitted(row, width, separator) for row in chunk.rows[above:]]
        return Chunk(chunk.numbers[above:], rows, chunk.progress, chunk.last)

    return Table(
        format,
        distinct_names(names, name),
        lambda: map(framed, chunks()),
        [framed(chunk) for chunk in start],
        header=names if header else None,
        named=header is not None,
        separator=separator,
    )


def rejoined(row: Row, separator: str) -> list[str]:
    """The cells, with those joined again that an unquoted comma in a sentence has parted."""
    cells: list[str] = []
    for cell in row:
        if cells and isinstance(cell, str) and cell.startswith(" ") and isinstance(cells[-1], str):
            cells[-1] += separator + cell
        else:
            cells.append(cell)
    return cells


def _width(header: Row | None, body: list[Row], separator: str, *, ragged: bool) -> int:
    """Columns with neither a name nor content do not count. Nor do the cells of a few overlong lines."""
    filled = max(map(_extent, [header or [""], *body]))
    if not ragged:
        return max(1, filled)
    lengths = Counter(len(rejoined(row, separator)) for row in body)
    usual = lengths.most_common(1)[0][0] if body else 1
    if header:
        return min(filled, max(len(header), usual))
    if usual == 1 and body:  # no header tells a space after each separator from a comma in a sentence
        usual = min(map(len, body))
    common = [length for length, count in lengths.items() if count >= len(body) / 4]
    return max(1, min(filled, max([usual, *common])))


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
