"""Brings the added columns into a sheet's filter or table, so that they move with their rows."""

from collections.abc import Sequence

from .markup import Area, Element, after, as_xml, edited, element, elements, prefixed, replaced, required
from .package import Package

_FILTER_NAME = "_xlnm._FilterDatabase"


def tables_of(package: Package, sheet: str) -> dict[str, Element]:
    """The sheet's Excel tables, by their parts."""
    return {part: required(package.read(part), "table") for part in package.related(sheet, "table").values()}


def takes_columns(table: Element) -> bool:
    """The columns of a table that a query fills are the query's."""
    return table.get("headerRowCount") != "0" and table.get("tableType") in (None, "worksheet")


def extend_table(package: Package, part: str, names: Sequence[str]) -> None:
    xml = package.read(part)
    table = required(xml, "table")
    area = table.area._replace(right=table.area.right + len(names))
    content = edited(table.content, "autoFilter", lambda it: _widened(it, area.right))
    content = edited(content, "tableColumns", lambda it: _with_columns(it, names))
    package.change(part, replaced(xml, table._replace(content=content).set("ref", area.ref())))


def with_filter(tail: str, prefix: str, wanted: Area) -> tuple[str, Area | None]:
    """The XML after a sheet's rows, and the area of its filter if that has changed."""
    at = after(tail, "sheetCalcPr", "sheetProtection", "protectedRanges", "scenarios")
    present = element(tail, "autoFilter")
    if present is None or tail[at : present.start].strip():  # one further on belongs to a saved view
        return tail[:at] + prefixed(f'<autoFilter ref="{wanted.ref()}"/>', prefix) + tail[at:], wanted
    area = present.area
    if not area.overlaps(wanted):  # it is another list's, and a sheet has only one
        return tail, None
    # Its conditions count their columns from its left edge.
    area = area.union(wanted)._replace(left=area.left, top=area.top)
    return replaced(tail, present.set("ref", area.ref())), area


def name_filter(package: Package, sheet: str, position: int, area: Area) -> None:
    """Spreadsheets find a sheet's filter by a hidden name."""
    xml = package.read(package.workbook)
    if not element(xml, "definedNames"):
        at = after(xml, "sheets", "functionGroups", "externalReferences")
        xml = xml[:at] + prefixed("<definedNames/>", required(xml, "sheets").prefix) + xml[at:]
    names = required(xml, "definedNames")
    kept = "".join(
        names.content[name.start : name.end]
        for name in elements(names.content, "definedName")
        if (name.get("name"), name.get("localSheetId")) != (_FILTER_NAME, str(position))
    )
    quoted = as_xml(sheet.replace("'", "''"))
    attributes = f'name="{_FILTER_NAME}" localSheetId="{position}" hidden="1"'
    new = f"<definedName {attributes}>'{quoted}'!{area.ref('$')}</definedName>"
    package.change(package.workbook, replaced(xml, names._replace(content=kept).appended(new)))


def _widened(filter: Element, right: int) -> Element:
    return filter.set("ref", filter.area._replace(right=right).ref())


def _with_columns(columns: Element, names: Sequence[str]) -> Element:
    ids = [int(column.get("id") or 0) for column in elements(columns.content, "tableColumn")]
    new = (f'<tableColumn id="{id}" name="{as_xml(name)}"/>' for id, name in enumerate(names, max(ids) + 1))
    return columns.appended("".join(new)).set("count", len(ids) + len(names))
