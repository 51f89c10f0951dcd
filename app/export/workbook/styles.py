"""The formats of the added cells, appended to those that the workbook has."""

from ..answers import UNSURE_COLOUR
from .markup import elements, prefixed, replaced, required
from .package import Package

_GENERAL, _PERCENT = 0, 9  # among the number formats that every workbook has
_SECOND_FILL = '<fill><patternFill patternType="gray125"/></fill>'  # Excel shows this whatever stands there
_UNSURE_FILL = f'<patternFill patternType="solid"><fgColor rgb="FF{UNSURE_COLOUR}"/></patternFill>'

Styles = dict[tuple[bool, bool], int]  # by whether the cell holds a number, and whether its row is unsure


def add_styles(package: Package) -> Styles:
    part = package.only_related(package.workbook, "styles")
    if len(elements(required(package.read(part), "fills").content, "fill")) < 2:
        _ensure(package, part, "fills", "fill", _SECOND_FILL)
    fill = _ensure(package, part, "fills", "fill", f"<fill>{_UNSURE_FILL}</fill>")
    return {
        (number, unsure): _ensure(
            package, part, "cellXfs", "xf", _format(_PERCENT if number else _GENERAL, fill if unsure else 0)
        )
        for number in (False, True)
        for unsure in (False, True)
    }


def _format(number_format: int, fill: int) -> str:
    """Unlocked, so that a category can be corrected on a protected sheet."""
    return (
        f'<xf numFmtId="{number_format}" fontId="0" fillId="{fill}" borderId="0" applyNumberFormat="1"'
        ' applyFill="1" applyAlignment="1" applyProtection="1">'
        '<alignment horizontal="left"/><protection locked="0"/></xf>'
    )


def _ensure(package: Package, part: str, group: str, kind: str, new: str) -> int:
    """The position of an entry in its group. One that an earlier sorting added is used again."""
    xml = package.read(part)
    found = required(xml, group)
    entries = [found.content[entry.start : entry.end] for entry in elements(found.content, kind)]
    if (entry := prefixed(new, found.prefix)) in entries:
        return entries.index(entry)
    package.change(part, replaced(xml, found.appended(new).set("count", len(entries) + 1)))
    return len(entries)
