"""Plans where the results go on each sorted sheet, and then writes the workbook with them."""

import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any
from xml.etree.ElementTree import ParseError

from ...records.imports import cell_text
from ...records.sorted_files import Added
from ..answers import SortedRow, SortedTable
from .copies import add_sheet, copied_cells, copied_head, copied_tail, unselected
from .filters import extend_table, name_filter, with_filter
from .markup import Element, Uneditable, as_xml, column_letters, edited, prefixed
from .notes import moved_cells, moved_merges
from .package import Package
from .rows import SheetRows
from .sites import find_site
from .styles import Styles, add_styles
from .widths import with_widths

_MALFORMED = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ParseError, LookupError, ValueError)
_MOVED = "On the sheet “{}”, what stood to the right of the table has moved by {} columns, to make room."
_COPIED = (
    "The table on the sheet “{}” cannot take new columns without a change to what is around it. "
    "So the results are on a new sheet, “{}”, beside a copy of its values."
)


class EditedWorkbook:
    """Making one raises Uneditable, if anything does. So no result has been used up by then."""

    def __init__(self, stream: IO[bytes], tables: Sequence[SortedTable], roles: Sequence[Added]) -> None:
        try:
            self._package = Package(stream)
            self._package.check()
            self.has_macros = self._package.has_macros
            styles = add_styles(self._package)
            self._sheets = [_Sheet(self._package, table, roles, styles) for table in tables]
        except _MALFORMED as error:
            raise Uneditable from error
        self.notice = " ".join(sheet.notice for sheet in self._sheets if sheet.notice) or None

    def write(self, out: IO[bytes]) -> None:
        has_copy = any(sheet.site.is_copied for sheet in self._sheets)
        self._package.write(out, {sheet.part: sheet.xml(has_copy=has_copy) for sheet in self._sheets})


class _Sheet:
    """`part` is the one that gets the results: the sheet's own, or that of a copy."""

    def __init__(self, package: Package, table: SortedTable, roles: Sequence[Added], styles: Styles) -> None:
        self._package, self._table, self._styles = package, table, styles
        name, placement = table.layout.sheet or "", table.placement
        position, self._original = package.sheets()[name]
        self.part, self.notice = self._original, ""

        self._columns = {role: placement.left + index + 1 for role, index in table.earlier.items()}
        missing = [role for role in roles if role not in self._columns]
        self.site = site = find_site(package, self._original, table, len(missing))
        added = {role: column for column, role in enumerate(missing, site.area.right + 1)}
        self._columns = dict(sorted((self._columns | added).items(), key=lambda item: item[1]))
        names = dict(zip(roles, table.added_names(roles, table.own(table.layout.columns)), strict=True))
        self._headers = {column: names[role] for role, column in added.items() if placement.header}
        whole = site.area._replace(right=site.area.right + len(added))

        head, self._tail, prefix = site.rows.head, site.rows.tail, site.rows.prefix
        if site.is_copied:
            copy = add_sheet(package, name)
            self.notice = _COPIED.format(name, copy)
            name, (position, self.part) = copy, package.sheets()[copy]
            head, self._tail = copied_head(head), copied_tail(self._tail, prefix, site.area)
        elif site.moved_by:
            self.notice = _MOVED.format(name, site.moved_by)
            self._tail = moved_merges(self._tail, site.area.right, site.moved_by)

        def with_dimension(it: Element) -> Element:
            return it.set("ref", it.area._replace(right=it.area.right + site.moved_by).union(whole).ref())

        self._head = with_widths(edited(head, "dimension", with_dimension), prefix, added, site.moved_by)
        if site.excel_table and added:
            extend_table(package, site.excel_table, list(self._headers.values()))
        if site.needs_filter:
            self._tail, area = with_filter(self._tail, prefix, whole)
            if area:
                name_filter(package, name, position, area)

    def xml(self, *, has_copy: bool) -> Iterator[str]:
        rows, site = SheetRows(self._package.blocks(self._original)), self.site
        answers = self._new_cells(self._table.rows, rows.prefix)
        wanted, new = next(answers, (0, {}))
        yield f"{unselected(self._head) if has_copy else self._head}<{rows.prefix}sheetData>"
        for number, attributes, cells in rows:
            while 0 < wanted < number:  # an empty row, of which the sheet has no record
                wanted, new = next(answers, (0, {}))
            if site.is_copied:
                if number > site.area.bottom:
                    break
                attributes, cells = f' r="{number}"', copied_cells(cells, number, site.area)
            elif site.moved_by:
                cells = moved_cells(cells, number, site.area.right, site.moved_by)
            yield rows.row(attributes, cells, new if wanted == number else {}, number)
        yield f"</{rows.prefix}sheetData>{self._tail}"
        for _ in answers:  # the caller counts them, and has the next sheet's behind them
            pass

    def _new_cells(self, rows: Iterable[SortedRow], prefix: str) -> Iterator[tuple[int, dict[int, str]]]:
        """The number of each row that changes, and the XML of its new cells by their columns."""
        if header := self._table.placement.header:
            style = self.site.header_style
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


def _cell(column: int, row: int, value: Any, style: int, prefix: str) -> str:
    """Text goes into the cell itself, where it cannot be a formula and needs no shared string."""
    start = f'<c r="{column_letters(column)}{row}" s="{style}"'
    if isinstance(value, int | float):
        return prefixed(f"{start}><v>{value}</v></c>", prefix)
    text = f' t="inlineStr"><is><t xml:space="preserve">{as_xml(value)}</t></is></c>' if value else "/>"
    return prefixed(start + text, prefix)
