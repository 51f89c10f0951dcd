"""Where the ranges lie that a workbook has formatted as tables.

calamine can list them too, but it copies each range into memory, however large the file says that it is.
"""

import posixpath
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ...records import limits
from ..archives import Archive
from ..markup import walk_xml
from ..sources import Source
from .sheet_sizes import cell_position


class ExcelTable(NamedTuple):
    columns: range  # from 0
    rows: range  # from 1, without its totals
    has_totals: bool
    names: tuple[str, ...]  # of its columns


def excel_tables(source: Source) -> dict[str, list[ExcelTable]]:
    """By the names of their sheets."""
    archive = Archive(source)
    if "xl/workbook.xml" not in archive or not any("/tables/" in name for name in archive.part_names()):
        return {}
    sheets = _linked(archive, "xl/workbook.xml", "worksheet")
    names = {
        sheets.get(link, ""): sheet.get("name", "")
        for sheet in _elements(archive, "xl/workbook.xml", "sheet")
        for key, link in sheet.items()
        if key.endswith(":id")
    }
    # Each part is read once, however many links lead to it.
    owners = {
        table: name for part, name in names.items() for table in _linked(archive, part, "table").values()
    }
    found: dict[str, list[ExcelTable]] = {}
    for part, name in owners.items():
        table = next(_elements(archive, part, "table"), {})
        first, _, last = table.get("ref", "").partition(":")
        if (start := cell_position(first)) and (end := cell_position(last)):
            totals = table.get("totalsRowCount", "0") != "0"
            rows = range(start[0], end[0] + 1 - totals)
            columns = islice(_elements(archive, part, "tableColumn"), limits.COLUMNS)
            headers = tuple(column.get("name", "") for column in columns)
            found.setdefault(name, []).append(ExcelTable(range(start[1] - 1, end[1]), rows, totals, headers))
    return found


def _linked(archive: Archive, part: str, kind: str) -> dict[str, str]:
    """The parts of one kind that this part links to, by the ids of the links."""
    folder, name = posixpath.split(part)
    return {
        link.get("Id", ""): posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))[1:]
        for link in _elements(archive, f"{folder}/_rels/{name}.rels", "Relationship")
        if link.get("Type", "").endswith(f"/{kind}")
    }


def _elements(archive: Archive, part: str, name: str) -> Iterator[dict[str, str]]:
    tags = walk_xml(archive.part(part)) if part in archive else ()
    return (attributes for tag, attributes, _ in tags if tag == name and attributes)
