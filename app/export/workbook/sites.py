"""Finds the place for a sheet's new columns, in which they are sorted and filtered with their rows."""

from typing import NamedTuple

from ..answers import SortedTable
from .filters import tables_of, takes_columns
from .markup import LAST_COLUMN, Area, Uneditable, elements
from .notes import are_only_notes
from .package import Package
from .rows import SheetRows, cells_of


class Site(NamedTuple):
    rows: SheetRows  # which have been read
    header_style: int
    area: Area  # of the table, which the new columns follow
    excel_table: str | None = None  # the part of the one that takes them in
    needs_filter: bool = True
    moved_by: int = 0  # how far the notes to its right give way
    is_copied: bool = False


def find_site(package: Package, sheet: str, table: SortedTable, count: int) -> Site:
    """For `count` new columns."""
    placement, rows = table.placement, SheetRows(package.blocks(sheet))
    filled, style = _survey(rows, table)
    if filled.right + count > LAST_COLUMN:
        raise Uneditable
    area = filled._replace(bottom=min(filled.bottom, placement.bottom or filled.bottom))
    if own := placement.own:
        area = area._replace(left=placement.left + own.start + 1, right=placement.left + own.stop)
    earlier = max((placement.left + index + 1 for index in table.earlier.values()), default=0)
    area = area._replace(right=max(area.right, earlier))
    copy = Site(rows, style, area, is_copied=True)

    tables, text = tables_of(package, sheet), placement.left + placement.text + 1
    texts = area._replace(left=text, right=text)
    home = next((part for part, each in tables.items() if each.area.overlaps(texts)), None)
    if home and earlier <= tables[home].area.right:
        excel_table = tables.pop(home)
        if count and not (takes_columns(excel_table) and excel_table.area.top == placement.header):
            return copy
        area = excel_table.area._replace(bottom=max(area.bottom, excel_table.area.bottom))
    else:
        home = None
    # An Excel table is sorted by itself, and a filter may not overlap it.
    is_shared = any(each.area.overlaps(area) for each in tables.values())
    site = Site(rows, style, area, home, needs_filter=not (home or is_shared))
    if not count:
        return site
    if is_shared:
        return copy
    # One more column stays empty, or a spreadsheet would take what follows for part of the table.
    wanted = area._replace(left=area.right + 1, right=area.right + count + 1)
    merges = [each.area for each in elements(rows.tail, "mergeCell") if each.area.overlaps(wanted)]
    if not (merges or (filled.right > area.right and _is_taken(package, sheet, wanted))):
        return site
    is_cut = any(merge.left <= area.right for merge in merges)
    return (
        site._replace(moved_by=count) if not is_cut and are_only_notes(package, sheet, area.right) else copy
    )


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
                like = cells_of(cells).get(placement.left + placement.own.stop if placement.own else last)
                style = int((like and like.get("s")) or 0)
    if top is None:
        raise Uneditable
    merged = (cells.area for cells in elements(rows.tail, "mergeCell"))
    right = max([right, *(area.right for area in merged if area.bottom >= top and area.top <= bottom)])
    return Area(placement.left + 1, top, right, bottom), style


def _is_taken(package: Package, sheet: str, wanted: Area) -> bool:
    """In any row, since some of the new columns are hidden."""
    rows = SheetRows(package.blocks(sheet))
    return any(
        cell.content and wanted.left <= column <= wanted.right
        for _, _, cells in rows
        if rows.last_filled(cells) >= wanted.left
        for column, cell in cells_of(cells).items()
    )
