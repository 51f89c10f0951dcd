"""Opens a workbook within the limits on its size, and gives the rows of its sheets."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ...errors import Invalid
from ...records.documents import category_key
from ...records.imports import ALL_SHEETS
from ..blocks import OLE, damaged, head, needs_password, whole_bytes
from ..sources import Source
from .sheet_sizes import check_size


class Sheet(NamedTuple):
    rows: Callable[[], Iterator[list[Any]]]  # from row 1 on
    left: int  # the position of its first filled column
    height: int  # from its first filled row to its last
    last_row: int


class Workbook:
    def __init__(self, source: Source, format: str) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        self.name, self.format = source.name, format
        if head(source, len(OLE)) == OLE:
            from .encryption import decrypted

            source = decrypted(source)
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

    def sheet(self, name: str) -> Sheet | None:
        """None if it is empty."""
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

        return Sheet(rows, left, sheet.height, sheet.total_height + 1)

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
