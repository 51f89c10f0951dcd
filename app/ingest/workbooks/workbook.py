"""Opens a workbook within the limits on its size, and gives the rows of its sheets."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from ...errors import Invalid
from ...records.documents import category_key
from ...records.imports import ALL_SHEETS
from ..blocks import OLE, damaged, head, needs_password, whole_bytes
from ..sources import Source
from .excel_tables import ExcelTable, excel_tables
from .sheet_sizes import check_reach, check_size
from .xml_workbook import XmlSheet, xml_sheets


class Sheet(NamedTuple):
    rows: Callable[[], Iterator[list[Any]]]  # from row 1 on
    left: int  # the position of its first filled column
    height: int  # from its first filled row to its last
    last_row: int
    tables: Sequence[ExcelTable] = ()


class Workbook:
    def __init__(self, source: Source, format: str) -> None:
        self.name, self.format = source.name, format
        self._xml_sheets: dict[str, XmlSheet] = {}
        self._tables: dict[str, list[ExcelTable]] = {}
        is_xml = format == "xls" and head(source, len(OLE)) != OLE
        shown = self._open_xml(source) if is_xml else self._open(source)
        self.sheets = list(shown)
        self.visible = [name for name, is_shown in shown.items() if is_shown] or self.sheets

    def _open_xml(self, source: Source) -> dict[str, bool]:
        self._xml_sheets = {sheet.name: sheet for sheet in xml_sheets(source)}
        check_reach(source, (sheet.reach for sheet in self._xml_sheets.values()))
        return {name: sheet.visible for name, sheet in self._xml_sheets.items()}

    def _open(self, source: Source) -> dict[str, bool]:
        """Returns whether each sheet is visible."""
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        if head(source, len(OLE)) == OLE:
            from .encryption import decrypted

            source = decrypted(source)
        check_size(source, self.format)
        with self._explained():
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(whole_bytes(source)))
        self._tables = excel_tables(source) if self.format == "xlsx" else {}
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        return {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets}

    def named(self, asked: tuple[str, ...]) -> list[str]:
        """The sheets asked for, or else those that a person sees."""
        if not asked or ALL_SHEETS in asked:
            return self.visible
        return list(dict.fromkeys(map(self._sheet_named, asked)))

    def sheet(self, name: str) -> Sheet | None:
        """None if it is empty."""
        if name in self._xml_sheets:
            return _xml_sheet(self._xml_sheets[name])
        has_merges = self.format != "ods"
        with self._explained():
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=has_merges)
        if sheet.start is None:
            return None
        left, merged = sheet.start[1], sheet.merged_cell_ranges if has_merges else []
        # A category is often typed once, in a cell merged down over its rows.
        spans = {top: bottom[0] for top, bottom in merged if top[1] == bottom[1]}

        def rows() -> Iterator[list[Any]]:
            with self._explained():
                yield from _filled_down((list(map(_as_typed, row)) for row in sheet.iter_rows()), left, spans)

        return Sheet(rows, left, sheet.height, sheet.total_height + 1, self._tables.get(name, ()))

    def _sheet_named(self, asked: str) -> str:
        found = [sheet for sheet in self.sheets if category_key(sheet) == category_key(asked)]
        if not found:
            names = ", ".join(f"“{sheet}”" for sheet in self.sheets)
            raise Invalid(f"{self.name} has no sheet “{asked}”. Choose one of {names}.", sheets=self.sheets)
        return found[0]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from python_calamine import CalamineError, PasswordError

        try:
            yield
        except PasswordError as error:
            raise needs_password(self.name) from error
        except BaseException as error:
            # A panic in Rust arrives as a BaseException of a class that cannot be imported.
            if (
                isinstance(error, CalamineError | ValueError | OSError)
                or type(error).__name__ == "PanicException"
            ):
                raise damaged(self.name) from error
            raise


def _xml_sheet(sheet: XmlSheet) -> Sheet | None:
    def rows() -> Iterator[list[Any]]:
        return _filled_down((list(map(_as_typed, row)) for row in sheet.rows()), 0, sheet.spans)

    last_row, _ = sheet.reach
    return Sheet(rows, 0, last_row - min(sheet.cells), last_row) if sheet.cells else None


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
