"""A sheet's XML as a stream of rows, and putting cells into a row."""

import re
from collections.abc import Iterator, Mapping

from .markup import PREFIX, Element, Uneditable, attribute, column_letters, column_number, elements

_SHEET_DATA = re.compile(rf"<({PREFIX})sheetData\s*>")
_SPANS = re.compile(r"""\sspans=(["']).*?\1""")  # a hint of the row's columns, which would now be wrong


class SheetRows:
    """`head` is the XML before the rows. `tail`, the XML after them, is known once they have been read."""

    def __init__(self, blocks: Iterator[str]) -> None:
        self._blocks, self.tail = blocks, ""
        start = ""
        while not (found := _SHEET_DATA.search(start)):
            start += self._next_block()
        self.head, self.prefix, self._start = start[: found.start()], found[1], start[found.end() :]

    def __iter__(self) -> Iterator[tuple[int, str, str]]:
        """Each row's number, attributes and cells."""
        number = 0
        for piece in self._pieces():
            attributes, _, rest = piece.partition(">")
            # A row with no number follows the one before it.
            previous, number = number, int(attribute(attributes, "r") or number + 1)
            if number <= previous:
                raise Uneditable
            yield number, attributes.removesuffix("/"), rest[: max(0, rest.rfind("</"))]

    def row(self, attributes: str, cells: str, new: Mapping[int, str], number: int) -> str:
        """A row's XML with `new` cells, by their columns. An empty one takes the old cell away."""
        if new:
            if self._last_column(cells, len(cells)) < min(new):
                cells += "".join(new[column] for column in sorted(new))
            else:
                cells = self._merged(cells, new, number)
        return f"<{self.prefix}row{_SPANS.sub('', attributes)}>{cells}</{self.prefix}row>"

    def last_filled(self, cells: str) -> int:
        """The last column with a value or a formula, or 0. Cells that are only formatted do not count."""
        content = max(cells.rfind(f"<{self.prefix}{tag}") for tag in ("v", "f", "is"))
        return self._last_column(cells, content) if content >= 0 else 0

    def _last_column(self, cells: str, end: int) -> int:
        """That of the last cell that starts before `end`."""
        start = cells.rfind(f"<{self.prefix}c", 0, end)
        if start < 0:
            return 0
        if name := attribute(cells[start : cells.find(">", start)], "r"):
            return _column_of(name)
        return max(column for column, cell in cells_of(cells).items() if cell.start < end)

    def _merged(self, cells: str, new: Mapping[int, str], number: int) -> str:
        merged = dict(new)
        for column, cell in cells_of(cells).items():
            # A formula is the person's wherever it stands, and other parts of the workbook refer to it.
            if column not in new or re.search(rf"<{self.prefix}f[\s/>]", cell.content):
                named = cells[cell.start : cell.end] if cell.get("r") else None
                merged[column] = named or str(cell.set("r", f"{column_letters(column)}{number}"))
        return "".join(merged[column] for column in sorted(merged))

    def _pieces(self) -> Iterator[str]:
        """What stands between the start of one row and that of the next."""
        closing, rest, begun = f"</{self.prefix}sheetData>", self._start, False
        while True:
            body, closed, tail = rest.partition(closing)
            # Only in a comment or in CDATA can a `<` be anything but the start of a tag.
            if "<!" in body or f"<{self.prefix}extLst" in body:
                raise Uneditable
            *pieces, rest = body.split(f"<{self.prefix}row")
            if closed:
                pieces.append(rest)
            yield from pieces if begun else pieces[1:]
            begun = begun or bool(pieces)
            if closed:
                self.tail = tail + "".join(self._blocks)
                return
            rest += self._next_block()

    def _next_block(self) -> str:
        if block := next(self._blocks, None):
            return block
        raise Uneditable


def cells_of(row: str) -> dict[int, Element]:
    """By their columns. A cell with no name follows the one before it."""
    cells, column = {}, 0
    for cell in elements(row, "c"):
        column = _column_of(name) if (name := cell.get("r")) else column + 1
        cells[column] = cell
    return cells


def _column_of(cell_name: str) -> int:
    return column_number(cell_name.rstrip("0123456789"))
