"""Plans where the results go on each sorted sheet, and then writes the workbook with them."""

import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any
from xml.etree.ElementTree import ParseError

from ...records.imports import cell_text
from ...records.sorted_files import Role
from ..answers import SortedRow, SortedTable
from .filters import extend_tables, name_filter, with_filter
from .markup import LAST_COLUMN, Area, Uneditable, as_xml, column_letters, edited, elements, prefixed
from .package import Package
from .rows import SheetRows, cells_of
from .styles import Styles, add_styles
from .widths import with_widths

_MALFORMED = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ParseError, LookupError, ValueError)


class EditedWorkbook:
    """Making one raises Uneditable, if anything does. So no result has been used up by then."""

    def __init__(self, stream: IO[bytes], tables: Sequence[SortedTable], roles: Sequence[Role]) -> None:
        try:
            self._package = Package(stream)
            self._package.check()
            self.has_macros = self._package.has_macros
            styles = add_styles(self._package)
            self._sheets = [_Sheet(self._package, table, roles, styles) for table in tables]
        except _MALFORMED as error:
            raise Uneditable from error

    def write(self, out: IO[bytes]) -> None:
        self._package.write(out, {sheet.part: sheet.xml() for sheet in self._sheets})


class _Sheet:
    def __init__(self, package: Package, table: SortedTable, roles: Sequence[Role], styles: Styles) -> None:
        self._package, self._table, self._styles = package, table, styles
        name, placement = table.layout.sheet or "", table.placement
        position, self.part = package.sheets()[name]
        rows = SheetRows(package.blocks(self.part))
        filled, self._header_style = _survey(rows, table)

        self._columns = {role: placement.left + index + 1 for role, index in table.earlier.items()}
        missing = [role for role in roles if role not in self._columns]
        added = {role: column for column, role in enumerate(missing, filled.right + 1)}
        self._columns = dict(sorted((self._columns | added).items(), key=lambda item: item[1]))
        names = dict(zip(roles, table.added_names(roles, table.own(table.layout.columns)), strict=True))
        self._headers = {column: names[role] for role, column in added.items() if placement.header}
        whole = filled._replace(right=max(self._columns.values()))
        if whole.right > LAST_COLUMN:
            raise Uneditable

        head = edited(rows.head, "dimension", lambda it: it.set("ref", it.area.union(whole).ref()))
        self._head, self._tail = with_widths(head, rows.prefix, added), rows.tail
        new_area = whole._replace(left=filled.right + 1)
        tables = extend_tables(package, self.part, new_area, list(self._headers.values()))
        # A table has a filter of its own, which the sheet's may not overlap.
        left = max([whole.left, *(area.right + 1 for area in tables if area.overlaps(whole))])
        if left <= self._columns["verdict"]:
            self._tail, area = with_filter(rows.tail, rows.prefix, whole._replace(left=left))
            if area:
                name_filter(package, name, position, area)

    def xml(self) -> Iterator[str]:
        rows = SheetRows(self._package.blocks(self.part))
        answers = self._new_cells(self._table.rows, rows.prefix)
        wanted, new = next(answers, (0, {}))
        yield f"{self._head}<{rows.prefix}sheetData>"
        for number, attributes, cells in rows:
            while 0 < wanted < number:  # an empty row, of which the sheet has no record
                wanted, new = next(answers, (0, {}))
            yield rows.row(attributes, cells, new if wanted == number else {}, number)
        yield f"</{rows.prefix}sheetData>{self._tail}"
        for _ in answers:  # the caller counts them, and has the next sheet's behind them
            pass

    def _new_cells(self, rows: Iterable[SortedRow], prefix: str) -> Iterator[tuple[int, dict[int, str]]]:
        """The number of each row that changes, and the XML of its new cells by their columns."""
        if header := self._table.placement.header:
            style = self._header_style
            yield header, {at: _cell(at, header, name, style, prefix) for at, name in self._headers.items()}
        roles, columns = list(self._columns), self._columns.values()
        for number, cells, result in rows:
            if result.reason == "empty" and not any(cell_text(cell) for cell in self._table.own(cells)):
                yield number, dict.fromkeys(columns, "") if self._table.earlier else {}
                continue
            unsure, new = result.verdict == "unsure" and not result.correction, {}
            for column, value in zip(columns, self._table.answer_cells(roles, result), strict=True):
                style = self._styles[isinstance(value, float), unsure]
                new[column] = _cell(column, number, value, style, prefix)
            yield number, new


def _survey(rows: SheetRows, table: SortedTable) -> tuple[Area, int]:
    """The area from the table's corner to the sheet's last filled row and column, and the header's style.

    It is wider than the table if a formula has no value yet, or merged cells stick out.
    """
    placement, style = table.placement, 0
    top, bottom, right = placement.header, 0, placement.left + len(table.layout.columns)
    for number, _, cells in rows:
        if last := rows.last_filled(cells):
            bottom, right = number, max(right, last)
            if top is None and number not in placement.above:
                top = number
            if number == placement.header:
                style = int(cells_of(cells)[last].get("s") or 0)
    if top is None:
        raise Uneditable
    merged = (cells.area for cells in elements(rows.tail, "mergeCell"))
    right = max([right, *(area.right for area in merged if area.bottom >= top and area.top <= bottom)])
    return Area(placement.left + 1, top, right, bottom), style


def _cell(column: int, row: int, value: Any, style: int, prefix: str) -> str:
    """Text goes into the cell itself, where it cannot be a formula and needs no shared string."""
    start = f'<c r="{column_letters(column)}{row}" s="{style}"'
    if isinstance(value, float):
        return prefixed(f"{start}><v>{value}</v></c>", prefix)
    text = f' t="inlineStr"><is><t xml:space="preserve">{as_xml(value)}</t></is></c>' if value else "/>"
    return prefixed(start + text, prefix)
