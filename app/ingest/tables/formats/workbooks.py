"""XLSX, XLS and ODS workbooks."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from ....errors import Invalid, Unreadable
from ....records.documents import category_key
from ....records.imports import ALL_SHEETS, ReadOptions
from ...blocks import damaged, whole_bytes
from ...sources import Source
from ..table import Chunk, Table
from .grids import grid_table
from .sheet_sizes import check_size

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_ROWS_A_CHUNK = 5000


class Workbook:
    def __init__(self, source: Source, format: str) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        self._name, self._format = source.name, format
        check_size(source, format)
        with self._explained():
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(whole_bytes(source)))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = [sheet.name for sheet in sheets]
        shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        self.visible = shown or self.sheets

    def named(self, asked: tuple[str, ...]) -> list[str]:
        """The sheets asked for, or else those that a person sees."""
        if not asked or ALL_SHEETS in asked:
            return self.visible
        return list(dict.fromkeys(map(self._sheet_named, asked)))

    def rows(self, name: str) -> Iterator[list[Any]]:
        with self._explained():
            sheet = self._book.get_sheet_by_name(name)
            for row in sheet.iter_rows() if sheet.start else ():
                yield list(map(_as_typed, row))

    def _sheet_named(self, asked: str) -> str:
        found = [sheet for sheet in self.sheets if category_key(sheet) == category_key(asked)]
        if not found:
            names = ", ".join(f"“{sheet}”" for sheet in self.sheets)
            raise Invalid(f"{self._name} has no sheet “{asked}”. Choose one of {names}.", sheets=self.sheets)
        return found[0]

    def table(self, name: str, options: ReadOptions) -> tuple[Table, int] | None:
        """A sheet and its number of rows, unless it is empty."""
        with self._explained():
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=self._format != "ods")
        if sheet.start is None:
            return None
        merged = sheet.merged_cell_ranges if self._format != "ods" else []
        # A category is often typed once, in a cell merged down over its rows.
        spans = {top: bottom[0] for top, bottom in merged if top[1] == bottom[1]}
        chunks = partial(self._chunks, sheet, sheet.start[1], spans)
        return grid_table(self._name, self._format, chunks, options, ",", sheet.start[1]), sheet.height

    def _chunks(
        self, sheet: "CalamineSheet", left: int, spans: dict[tuple[int, int], int]
    ) -> Iterator[Chunk]:
        total = sheet.total_height + 1
        rows = _filled_down((list(map(_as_typed, row)) for row in sheet.iter_rows()), left, spans)
        for first in range(1, total + 1, _ROWS_A_CHUNK):
            with self._explained():
                part = list(islice(rows, _ROWS_A_CHUNK))
            end = first + _ROWS_A_CHUNK - 1
            yield Chunk(range(first, first + len(part)), part, min(1.0, end / total), end >= total)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from python_calamine import CalamineError, PasswordError

        try:
            yield
        except PasswordError as error:
            raise Unreadable(f"{self._name} is protected by a password. Save a copy without one.") from error
        except BaseException as error:
            # A panic in Rust arrives as a BaseException of a class that cannot be imported.
            if (
                isinstance(error, CalamineError | ValueError | OSError)
                or type(error).__name__ == "PanicException"
            ):
                raise damaged(self._name) from error
            raise


def _as_typed(cell: Any) -> Any:
    """Workbooks keep every number as a fraction, but nobody typed 1.0 for 1."""
    return int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 1e15 else cell


def _filled_down(
    rows: Iterator[list[Any]], left: int, spans: dict[tuple[int, int], int]
) -> Iterator[list[Any]]:
    starts: dict[int, list[tuple[int, int]]] = {}
    for (top, column), bottom in spans.items():
        starts.setdefault(top, []).append((column - left, bottom))
    running: dict[int, tuple[Any, int]] = {}
    for index, row in enumerate(rows):
        for column, bottom in starts.get(index, ()):
            if 0 <= column < len(row):
                running[column] = row[column], bottom
        for column, (value, bottom) in running.items():
            if index <= bottom:
                row[column] = value
        yield row
