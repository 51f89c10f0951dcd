"""A new sheet with a copy of a table's values and formats, for a table that cannot take new columns."""

import posixpath
import re
from itertools import count

from .markup import (
    PREFIX,
    Area,
    Element,
    as_xml,
    column_letters,
    edited,
    element,
    elements,
    replaced,
    required,
)
from .package import Package, links_part
from .rows import cells_of

_NAME_CHARACTERS = 31
_FORMULA = re.compile(rf"<{PREFIX}f(?:\s[^<>]*)?(?:/>|>[^<]*</{PREFIX}f>)")
_ROOT = re.compile(rf"<{PREFIX}worksheet\b[^<>]*>")
_SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"


def add_sheet(package: Package, original: str) -> str:
    """Lists an empty sheet last in the workbook, which then opens on it. Returns its name."""
    taken = {name.casefold() for name in package.sheet_names()}
    endings = (" sorted" + f" {number}" * (number > 1) for number in count(1))
    names = (original[: _NAME_CHARACTERS - len(ending)] + ending for ending in endings)
    name = next(name for name in names if name.casefold() not in taken)
    folder = posixpath.dirname(package.workbook)
    number = next(n for n in count(1) if f"{folder}/worksheets/sorted{n}.xml" not in package.parts)
    link = f"sorted{number}"
    target = f"worksheets/{link}.xml"

    for _, part in package.sheets().values():
        if "tabSelected" in next(package.blocks(part), ""):
            package.change(part, unselected(package.read(part)))
    package.add(f"{folder}/{target}")
    override = f'<Override PartName="/{folder}/{target}" ContentType="{_SHEET_TYPE}"/>'
    _append(package, "[Content_Types].xml", "Types", override)
    links = elements(package.read(links_part(package.workbook)), "Relationship")
    like = next(each for each in links if (each.get("Type") or "").endswith("/worksheet"))
    new_link = like._replace(prefix="").set("Id", link).set("Target", target)
    _append(package, links_part(package.workbook), "Relationships", str(new_link))

    xml = package.read(package.workbook)
    sheets = elements(xml, "sheet")
    [link_name] = re.findall(r"\s([\w.-]+:id)\s*=", sheets[0].attributes)
    id = max(int(sheet.get("sheetId") or 0) for sheet in sheets) + 1
    new = sheets[0]._replace(prefix="").set("name", as_xml(name)).set("sheetId", id).set(link_name, link)
    package.change(package.workbook, edited(xml, "workbookView", lambda it: it.set("activeTab", len(sheets))))
    _append(package, package.workbook, "sheets", str(new.set("state", "visible")))
    return name


def unselected(sheet: str) -> str:
    """If it stayed selected beside the new one, both sheets would take what is typed into one."""
    return edited(sheet, "sheetView", lambda it: it.set("tabSelected", 0))


def copied_head(head: str) -> str:
    """Of the XML before a sheet's rows, only the widths of its columns are wanted."""
    return str(_ROOT.findall(head)[0]) + str(element(head, "cols") or "")


def copied_tail(tail: str, prefix: str, area: Area) -> str:
    merges = "".join(str(each) for each in elements(tail, "mergeCell") if area.union(each.area) == area)
    return (str(Element(0, 0, prefix, "mergeCells", "", merges)) if merges else "") + f"</{prefix}worksheet>"


def copied_cells(cells: str, row: int, area: Area) -> str:
    """A formula would refer to other cells on the new sheet, so its value stands for it."""
    return "".join(
        str(_value(cell).set("r", f"{column_letters(column)}{row}"))
        for column, cell in cells_of(cells).items()
        if area.left <= column <= area.right
    )


def _value(cell: Element) -> Element:
    attributes = re.sub(r"""\scm=(["'])\d+\1""", "", cell.attributes)  # the mark of an array formula
    return cell._replace(attributes=attributes, content=_FORMULA.sub("", cell.content))


def _append(package: Package, part: str, parent: str, new: str) -> None:
    xml = package.read(part)
    package.change(part, replaced(xml, required(xml, parent).appended(new)))
