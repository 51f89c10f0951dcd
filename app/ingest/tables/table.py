"""What every tabular format is read into: named columns, and rows that come in chunks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, Protocol, TypeVar

from ...errors import TooLarge
from ...records import limits
from ...records.documents import category_key
from ...records.imports import cell_text
from ...records.sorted_files import Placement
from ..workbooks.excel_tables import ExcelTable

Row = Sequence[Any]

_ENOUGH_ROWS = 50
_SAMPLE_CHUNKS = 4
_SAMPLE_ROWS = 1000
_SAMPLE_CELLS = 300_000


@dataclass
class Chunk:
    """Some rows with their numbers. In a `Table`, each row has a cell for every column, and may have more."""

    numbers: Sequence[int]
    rows: Sequence[Row]
    progress: float
    last: bool
    faults: dict[int, str] = field(default_factory=dict)  # why a row cannot be read, by its number
    garbled: Sequence[int] = ()  # the numbers of the rows with bytes that did not fit the encoding

    def column(self, index: int) -> list[Any]:
        return [row[index] for row in self.rows]

    def field(self, key: str) -> list[Any]:
        """Each row's value under this key, which only JSON records can have."""
        return []

    def is_gap(self, position: int) -> bool:
        """Whether this is an empty line rather than a row."""
        return all(map(is_blank, self.rows[position]))


@dataclass(frozen=True)
class SampledRows:
    rows: list[Row]
    complete: bool  # whether the rows are spread over the whole table


@dataclass
class Table:
    format: str
    columns: list[str]
    chunks: Callable[[], Iterator[Chunk]]
    start: list[Chunk]  # the first chunks, already read
    header: Row | None = None  # the row that named the columns, if one did
    named: bool = True  # whether the names are the file's own
    separator: str | None = None  # what was between the cells, where a text can spill into the next ones
    paths: dict[str, list[str]] = field(default_factory=dict)
    manifest: dict[str, Any] | None = None
    # Where the format itself says that the text and categories are. Of several for categories, one is chosen.
    text_columns: list[str] = field(default_factory=list)
    category_columns: list[str] | None = None  # empty: the format has none
    category_doubt: str | None = None  # why those are not taken without asking
    placement: Placement = field(default_factory=Placement)
    excel_tables: Sequence[ExcelTable] = ()  # of its sheet, with columns counted as its own are

    @cached_property
    def sample(self) -> SampledRows:
        return SampledRows(self._spread(self.start, self._sample_rows), self.start[-1].last)

    def wide_sample(self) -> SampledRows:
        """Rows from all through the table, at the cost of reading it."""
        rows = self._spread(self.chunks(), self._sample_rows // 10)
        return SampledRows(self.sample.rows + rows, True)

    @property
    def _sample_rows(self) -> int:
        return min(_SAMPLE_ROWS, _SAMPLE_CELLS // len(self.columns))

    def _spread(self, chunks: Iterable[Chunk], most: int) -> list[Row]:
        width = len(self.columns)
        rows: list[Row] = []
        for chunk in chunks:
            for position in spread(range(len(chunk.rows)), most):
                if chunk.numbers[position] not in chunk.faults and not chunk.is_gap(position):
                    rows.append(chunk.rows[position])
            rows = spread(rows, 2 * self._sample_rows)
        # A row with cells to spare may have them under the wrong names.
        return [row for row in rows if len(row) == width] or [row[:width] for row in rows]


class _HasRows(Protocol):
    @property
    def rows(self) -> Sequence[Any]: ...


_Part = TypeVar("_Part", bound=_HasRows)


def first_chunks(chunks: Iterator[_Part]) -> list[_Part]:
    """Enough of a table to find its layout from."""
    start = []
    for chunk in islice(chunks, _SAMPLE_CHUNKS):
        start.append(chunk)
        if sum(len(chunk.rows) for chunk in start) >= _ENOUGH_ROWS:
            break
    return start


def spread(items: Sequence[Any], most: int) -> list[Any]:
    """At most `most` items from all over. The steps are uneven, so as not to fall in with a pattern."""
    if len(items) <= most:
        return list(items)
    step = len(items) / most
    return [items[int((i + i * 0.618 % 1) * step)] for i in range(most)]


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and (not cell or cell.isspace()))


def too_many_columns(file: str) -> TooLarge:
    return TooLarge(f"{file} has more than {limits.COLUMNS:,} columns. Remove those that you do not need.")


def distinct_names(cells: Row, file: str) -> list[str]:
    """Column names that differ by more than case and spacing, made up where a cell is blank."""
    if len(cells) > limits.COLUMNS:
        raise too_many_columns(file)
    names: dict[str, str] = {}
    for number, cell in enumerate(cells, 1):
        name = cell_text(cell).strip() or f"Column {number}"
        while category_key(name) in names:
            name = f"{name} ({number})"
        names[category_key(name)] = name
    return list(names.values())
