"""The sheets of Excel's XML Spreadsheet 2003, which many programs still save under the name .xls."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from ..blocks import damaged, whole_bytes
from ..markup import walk_xml
from ..sources import Source, bytes_source


@dataclass
class XmlSheet:
    """Rows and columns count from 0."""

    name: str
    visible: bool = True
    cells: dict[int, dict[int, Any]] = field(default_factory=dict)  # the filled ones, by row and column
    spans: dict[tuple[int, int], int] = field(default_factory=dict)  # the last row of a cell merged downwards

    @property
    def reach(self) -> tuple[int, int]:
        """The number of rows and of columns."""
        return max(self.cells, default=-1) + 1, max(map(max, self.cells.values()), default=-1) + 1

    def rows(self) -> Iterator[list[Any]]:
        height, width = self.reach
        for number in range(height):
            row: list[Any] = [""] * width
            for column, value in self.cells.get(number, {}).items():
                row[column] = value
            yield row


def xml_sheets(source: Source) -> list[XmlSheet]:
    try:
        return _sheets(bytes_source(source.name, whole_bytes(source)))
    except (ValueError, LookupError) as error:
        raise damaged(source.name) from error


def _sheets(source: Source) -> list[XmlSheet]:
    sheets: list[XmlSheet] = []
    row = column = next_row = next_column = 0
    kind, pieces, previous = "", list[str](), ""
    for tag, attributes, text in walk_xml(source):
        given = {name.rpartition(":")[2]: value for name, value in (attributes or {}).items()}
        if kind:  # inside a cell's value, whose tags only format it
            pieces.append(text)
            if tag == "Data":
                if value := "".join(pieces):
                    sheets[-1].cells.setdefault(row, {})[column] = _typed(value, kind)
                kind, pieces = "", []
        elif attributes is None:
            if tag == "Visible" and sheets:
                sheets[-1].visible = "Hidden" not in text
        elif tag == "Worksheet":
            sheets.append(XmlSheet(given.get("Name", f"Sheet{len(sheets) + 1}")))
            next_row = 0
        elif tag == "Row":
            row = max(next_row, int(given.get("Index", 0)) - 1)
            next_row, next_column = row + 1 + max(0, int(given.get("Span", 0))), 0
        elif tag == "Cell":
            column = max(next_column, int(given.get("Index", 0)) - 1)
            next_column = column + 1 + max(0, int(given.get("MergeAcross", 0)))
            if "MergeDown" in given and "MergeAcross" not in given:
                sheets[-1].spans[row, column] = row + int(given["MergeDown"])
        elif tag == "Data" and previous != "Comment":
            kind = given.get("Type") or "String"
        previous = tag if attributes is not None else ""
    return sheets


def _typed(value: str, kind: str) -> Any:
    with suppress(ValueError):
        match kind:
            case "Number":
                return float(value)
            case "Boolean":
                return value == "1"
            case "DateTime":
                moment = datetime.fromisoformat(value).replace(tzinfo=None)
                return moment.date() if moment.time() == datetime.min.time() else moment
    return value
