"""Makes room for new columns where notes stand in their way, by moving those to the right."""

import re
from collections.abc import Iterator
from itertools import chain

from .markup import PREFIX, Area, column_letters, column_number, elements
from .package import Package
from .rows import SheetRows, cells_of

# The hidden name of a filter only repeats what its own sheet says.
_HOLDER = r"(?:f|formula\d?|sqref|\w+Formula|definedName(?![^<>]*_FilterDatabase))"
_FORMULA = re.compile(rf"<{PREFIX}{_HOLDER}(?:\s[^<>]*)?(?<!/)>([^<]*)")
_RANGE = re.compile(r"""\s(?:sq)?ref\s*=\s*["']([^"']*)""")
_COLUMN = re.compile(r"(?<![\w.])[A-Z]{1,3}(?=\d+(?![\w(]))|(?<=:)[A-Z]{1,3}\b")  # as in B2, or in A:B
_ON_A_SHEET = re.compile(r"![$A-Z\d:]+")


def are_only_notes(package: Package, sheet: str, edge: int) -> bool:
    """Whether the cells right of column `edge` hold plain values, to which nothing refers."""
    if package.has_macros or any("pivotCache" in part for part in package.parts):
        return False
    rows = SheetRows(package.blocks(sheet))
    for _, _, cells in rows:
        formula = f"<{rows.prefix}f"
        if formula in cells and (
            _reaches(_FORMULA.findall(cells), edge)
            or any(column > edge and formula in cell.content for column, cell in cells_of(cells).items())
        ):
            return False
    attached = [*package.related(sheet, "table").values(), *package.related(sheet, "comments").values()]
    own = re.sub(rf"<{PREFIX}mergeCell\s[^<>]*>", "", rows.tail) + "".join(map(package.read, attached))
    if _reaches([*_RANGE.findall(own), *_FORMULA.findall(own)], edge):
        return False
    return not _reaches(_ON_A_SHEET.findall(" ".join(_formulas(package))), edge)


def moved_cells(cells: str, row: int, edge: int, by: int) -> str:
    return "".join(
        str(cell.set("r", f"{column_letters(column + by * (column > edge))}{row}"))
        for column, cell in cells_of(cells).items()
    )


def moved_merges(tail: str, edge: int, by: int) -> str:
    """`tail` is the XML after a sheet's rows."""
    pieces, done = [], 0
    for merge in elements(tail, "mergeCell"):
        left, top, right, bottom = merge.area
        moved = Area(left + by * (left > edge), top, right + by * (right > edge), bottom)
        pieces += [tail[done : merge.start], str(merge.set("ref", moved.ref()))]
        done = merge.end
    return "".join([*pieces, tail[done:]])


def _formulas(package: Package) -> Iterator[str]:
    """Those of all sheets, charts and names."""
    parts = (part for part in package.parts if part.endswith(".xml") and "sharedStrings" not in part)
    return chain.from_iterable(_FORMULA.findall(package.read(part)) for part in parts)


def _reaches(references: list[str], edge: int) -> bool:
    columns = set(_COLUMN.findall(" ".join(references).replace("$", "")))
    return any(column_number(letters) > edge for letters in columns)
