"""Measures a workbook before calamine opens it.

calamine holds a sheet as one rectangle, at 32 bytes a cell however few are filled, with a copy of each
repeated text. Where that does not fit in memory, it ends the process. Walking a sheet's XML is slow, so
that is done only where a quick upper bound is too large.
"""

import io
import re
import struct
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from ...errors import TooLarge
from ...records import limits
from ..archives import Archive
from ..blocks import BLOCK_BYTES, byte_blocks, check_growth, damaged, whole_bytes
from ..markup import is_plain_xml, walk_xml
from ..sources import Source

# A small workbook may span two whole columns. A filled cell takes a few bytes of a larger one.
_FREE_CELLS = 2_200_000
_CELLS_A_BYTE = 50

_COLUMN = re.compile(rb'<c r="([A-Z]{1,3})\d')
_ROW = re.compile(rb'<c r="[A-Z]+(\d+)')
_REFERENCE = re.compile(r"([A-Za-z]{1,8})(\d{1,12})")
_UNUSUAL_CELL = re.compile(rb'<c(?! r="[A-Z]{1,3}\d{1,7}")[\s/>].{16}', re.DOTALL)  # not as Excel writes it

_ODS_ROW_OR_END = re.compile(rb"<(?=table:table-row[ >]|/table:table>)")
_ODS_GRID_TAG = re.compile(rb"table-(?:row|cell)[\s/>]")
_ODS_GAP = re.compile(rb'<table:table-cell(?: table:(?:style-name|number-columns-repeated)="\w*")*/>')
_ODS_HEIGHT, _ODS_WIDTH, _ODS_SPACES = (
    re.compile(name + rb"""\s*=\s*["']([^"']*)""")
    for name in (b"rows-repeated", b"columns-repeated", b"text:c")
)

# Kinds of record in an XLS file, from [MS-XLS] 2.3. That of a filled cell starts with its row and column.
_XLS_SHEET, _XLS_ENCRYPTED, _XLS_DIMENSIONS, _XLS_NUMBERS = 0x809, 0x2F, 0x200, 0xBD
_XLS_CELLS = frozenset({0x06, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E, _XLS_NUMBERS})
_XLS_ROWS, _XLS_COLUMNS = 65_536, 256


@dataclass
class _Size:
    """How far the filled cells of a sheet reach, and how much text they repeat."""

    rows: int = 0
    columns: int = 0
    characters: int = 0

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    def reach(self, row: int, column: int) -> None:
        self.rows, self.columns = max(self.rows, row), max(self.columns, column)


def check_size(source: Source, format: str) -> None:
    measures: dict[str, Callable[[Source], Iterable[_Size]]] = {
        "xlsx": _xlsx_sizes,
        "ods": _ods_sizes,
        "xls": _xls_sizes,
    }
    try:
        sizes = list(measures[format](source))
    except (ValueError, LookupError, OSError, struct.error) as error:
        raise damaged(source.name) from error
    _check(source, sizes)


def check_reach(source: Source, sheets: Iterable[tuple[int, int]]) -> None:
    """For sheets whose numbers of rows and columns are known."""
    _check(source, [_Size(*reach) for reach in sheets])


def _check(source: Source, sizes: list[_Size]) -> None:
    if _span_too_far(source, sizes):
        largest = max(sizes, key=lambda size: size.cells)
        raise TooLarge(
            f"{source.name} has a sheet that spans more than Sortwell reads: "
            f"its cells reach to row {largest.rows:,} and column {largest.columns:,}. "
            "Delete the rows and columns that you do not need, or save it as CSV."
        )
    check_growth(source, sum(size.characters for size in sizes))


def _span_too_far(source: Source, sizes: list[_Size]) -> bool:
    cells = [0, *(size.cells for size in sizes)]
    return max(cells) > limits.SHEET_CELLS or sum(cells) > _FREE_CELLS + _CELLS_A_BYTE * source.packed_size


def _fit(source: Source, sizes: list[_Size]) -> bool:
    return not _span_too_far(source, sizes) and sum(size.characters for size in sizes) <= source.room


def _parts(source: Source) -> dict[str, Source]:
    archive = Archive(source)
    parts = {name: archive.part(name) for name in archive.part_names()}
    check_growth(source, sum(part.size for part in parts.values()))
    return parts


def _xlsx_sizes(source: Source) -> list[_Size]:
    parts = _parts(source)
    tables = [part for name, part in parts.items() if name.lower().endswith("sharedstrings.xml")]
    shared = [len(item) for part in tables for item in whole_bytes(part).split(b"si>")[1::2]]
    longest = max(shared, default=0)
    sheets = [(part, bound) for part in parts.values() if (bound := _xlsx_bound(part, longest))]
    bounds = [bound for _, bound in sheets]
    return bounds if _fit(source, bounds) else [_xlsx_size(part, shared) for part, _ in sheets]


def _xlsx_bound(part: Source, longest_text: int) -> _Size | None:
    """It counts empty cells too. None if the part is no sheet."""
    size, tail, is_sheet = _Size(), b"", False
    for block in byte_blocks(part):
        data, tail = tail + block.data, block.data[-32:]
        is_sheet = is_sheet or b"sheetData" in data
        if is_sheet:
            rows, columns = _ROW.findall(data), set(_COLUMN.findall(data))
            widest = max((_column_number(letters.decode()) for letters in columns), default=0)
            size.reach(max(map(int, set(rows)), default=0), widest)
            size.characters += len(rows) * longest_text
            if b":sheetData" in data or _UNUSUAL_CELL.search(data):
                size.reach(limits.SHEET_CELLS, limits.SHEET_CELLS)  # there is no telling
    return size if is_sheet else None


def _xlsx_size(part: Source, shared: list[int]) -> _Size:
    size, row, column, is_shared = _Size(), 0, 0, False
    for tag, attributes, text in walk_xml(part):
        if attributes is None:
            if tag == "v" and is_shared and text.strip().isdecimal() and int(text) < len(shared):
                size.characters += shared[int(text)]
        elif tag == "row":
            row, column = int(attributes.get("r", row + 1)), 0
        elif tag == "c":
            row, column = cell_position(attributes.get("r", "")) or (row, column + 1)
            is_shared = attributes.get("t") == "s"
        elif tag in ("v", "is"):
            size.reach(row, column)
    return size


def cell_position(name: str) -> tuple[int, int] | None:
    """The row and column of a cell such as B7, from 1."""
    place = _REFERENCE.fullmatch(name)
    return (int(place[2]), _column_number(place[1])) if place else None


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _ods_sizes(source: Source) -> Iterable[_Size]:
    part = _parts(source)["content.xml"]
    bounds = _ods_bounds(part) if is_plain_xml(part) else None
    return bounds if bounds and _fit(source, bounds) else _ods_walked(part)


def _ods_bounds(part: Source) -> list[_Size] | None:
    """None if there is no telling. Rows and cells count twice, by their opening and closing tags."""
    sizes, rows, tail = list[_Size](), 0, b""
    for block in byte_blocks(part):
        pieces = _ODS_ROW_OR_END.split(tail + block.data)
        tail = b"" if block.last else pieces.pop()
        if len(tail) > BLOCK_BYTES:
            return None
        for piece in pieces:
            if piece.startswith(b"table:table-row"):
                rows = _bound_ods_row(sizes[-1], piece, rows)
            elif _ODS_GRID_TAG.search(piece):
                return None
            else:  # what comes before a sheet's rows
                sizes.append(_Size())
                rows = 0
    return sizes


def _bound_ods_row(size: _Size, row: bytes, rows_above: int) -> int:
    """Returns the number of rows so far. The empty cells that end a row take no room."""
    heights = _counts(_ODS_HEIGHT, row)
    rows = rows_above + row.count(b"table-row") + sum(heights)
    if (last := max(row.rfind(b"office:"), row.rfind(b"table:formula"))) >= 0:
        filled = row[:last] + row[last:].partition(b"<")[0]
        widths = _counts(_ODS_WIDTH, filled)
        size.reach(rows, filled.count(b"table-cell") + sum(widths))
        widths = widths and _counts(_ODS_WIDTH, _ODS_GAP.sub(b"", filled))
        size.characters += (
            (len(row) + sum(_counts(_ODS_SPACES, row))) * max([1, *heights]) * max([1, *widths])
        )
    return rows


def _counts(attribute: re.Pattern[bytes], data: bytes) -> list[int]:
    """One that is not a plain number could be any."""
    values = attribute.findall(data)
    return [int(value) if value.isdigit() and len(value) < 10 else sys.maxsize for value in values]


def _ods_walked(part: Source) -> Iterator[_Size]:
    size, row, column, height, copies = _Size(), 0, 0, 1, 1
    for tag, attributes, text in walk_xml(part):
        size.characters += len(text) * copies
        if attributes is None:
            if tag == "table":
                yield size
                size, row, copies = _Size(), 0, 1
        elif tag == "table-row":
            height = max(1, int(attributes.get("table:number-rows-repeated", 1)))
            row, column, copies = row + height, 0, 0
        elif tag in ("table-cell", "covered-table-cell"):
            width = max(1, int(attributes.get("table:number-columns-repeated", 1)))
            column, copies = column + width, 0
            if any(name.startswith("office:") or name == "table:formula" for name in attributes):
                copies = height * width
                size.reach(row, column)
                size.characters += copies * sum(
                    len(attributes.get(name, "")) for name in ("office:string-value", "table:formula")
                )
        elif tag == "s":
            size.characters += copies * max(1, int(attributes.get("text:c", 1)))
    yield size


def _xls_sizes(source: Source) -> Iterator[_Size]:
    import olefile

    with olefile.OleFileIO(io.BytesIO(whole_bytes(source))) as container:
        data = container.openstream("Workbook" if container.exists("Workbook") else "Book").read()
    size, start = _Size(), 0
    while start + 8 <= len(data):
        kind, length, row, column = struct.unpack_from("<4H", data, start)
        if kind == _XLS_ENCRYPTED:  # calamine will say so
            return
        if kind == _XLS_SHEET:
            yield size
            size = _Size()
        elif kind in _XLS_CELLS:
            size.reach(row + 1, column + (length // 6 - 1 if kind == _XLS_NUMBERS else 1))
        elif kind == _XLS_DIMENSIONS and length == 14:
            # calamine sets room aside for what the sheet declares.
            _, rows, _, columns = struct.unpack_from("<IIHH", data, start + 4)
            if rows * columns > _XLS_ROWS * _XLS_COLUMNS:
                size.reach(rows, columns)
        start += 4 + length
    yield size
