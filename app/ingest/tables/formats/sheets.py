"""A sheet of a workbook as a table."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from ....records.imports import ReadOptions
from ...workbooks.workbook import Sheet, Workbook
from ..table import Chunk, Table
from .grids import grid_table

_ROWS_A_CHUNK = 5000
_MOST_TABLES = 100


def sheet_table(workbook: Workbook, sheet: Sheet, options: ReadOptions) -> Table:
    table = grid_table(workbook.name, workbook.format, partial(_chunks, sheet), options, ",", sheet.left)
    table.excel_tables = [
        each._replace(columns=range(each.columns.start - sheet.left, each.columns.stop - sheet.left))
        for each in sheet.tables[:_MOST_TABLES]
    ]
    return table


def _chunks(sheet: Sheet) -> Iterator[Chunk]:
    rows, total = sheet.rows(), sheet.last_row
    for first in range(1, total + 1, _ROWS_A_CHUNK):
        part, end = list(islice(rows, _ROWS_A_CHUNK)), first + _ROWS_A_CHUNK - 1
        yield Chunk(range(first, first + len(part)), part, min(1.0, end / total), end >= total)
