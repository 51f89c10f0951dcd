"""Noting each row's answer and other columns as a file or the pile is sorted, for its results."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import islice, zip_longest
from typing import Any

import numpy as np

from ...ingest.dates import are_dates, without_time
from ...records.documents import NONE, Label
from ...records.imports import cell_text
from ...records.numbers import are_numbers
from ...records.results import Result
from ...records.shares import ColumnKind
from ...records.taxonomy import Taxonomy
from ...repository.fingerprints import document_keys
from ...repository.tallies import CODE, ROW, Column, Mark, Tally
from .files import Sorted
from .unsorted import Unsorted

_MOST_COLUMNS = 200
_MOST_VALUES = 60_000  # of one column, so that two bytes number them
_VALUE_CHARACTERS = 100
_LOOKED_AT = 200  # values, to tell what kind a column is
_FEW_VALUES = 24
_NEARLY_UNIQUE = 0.9  # a column with as many values for each row is an id or a text, and groups nothing
_MARKS = {"sure": Mark.SURE, "unsure": Mark.UNSURE, "none": Mark.NONE}

Row = tuple[int, int, Label, int, Mark]  # as in ROW


class _Values:
    """One column so far."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._places = {"": 0}
        self._codes = bytearray()
        self._is_dated: bool | None = None  # until there is a value
        self._has_too_many = False

    def add(self, start: int, cells: Iterable[Any]) -> None:
        """The cells of the rows from `start` on."""
        if self._has_too_many:
            return
        values = [cell_text(cell)[:_VALUE_CHARACTERS].strip() for cell in cells]
        if self._is_dated is None and any(values):
            first = islice(filter(None, values), _LOOKED_AT)
            self._is_dated = are_dates([without_time(each, self.name) for each in first])
        if self._is_dated:
            days = {value: without_time(value, self.name) for value in set(values)}
            values = [days[value] for value in values]
        places = self._places
        codes = [places.setdefault(value, len(places)) for value in values]
        self._has_too_many = len(places) > _MOST_VALUES
        if not self._has_too_many:
            self._pad(start)
            self._codes += np.array(codes, CODE).tobytes()

    def column(self, rows: int) -> Column | None:
        """None if it cannot group the rows."""
        values = list(self._places)
        first = values[1 : _LOOKED_AT + 1]
        kind: ColumnKind = "date" if self._is_dated else "number" if are_numbers(first) else "text"
        is_unique = len(values) > max(_NEARLY_UNIQUE * rows, _FEW_VALUES)
        is_id = is_unique and (kind == "text" or (len(values) > rows and all(map(str.isdecimal, first))))
        if self._has_too_many or is_id or not first:
            return None
        self._pad(rows)
        return Column(self.name, kind, values, zlib.compress(self._codes, 1))

    def _pad(self, rows: int) -> None:
        self._codes += bytes(rows * CODE.itemsize - len(self._codes))


class Tallier:
    def __init__(self, taxonomy: Taxonomy, revision: int) -> None:
        self._revision = revision
        self._identity = cache(lambda name: taxonomy.find(name) or name)
        self._labels: dict[Label, int] = {}
        self._rows: list[np.ndarray[Any, Any]] = []
        self._columns: dict[str, _Values] = {}
        self.count = 0

    def answer(self, result: Result) -> tuple[Label, Mark]:
        label = tuple(map(self._identity, result.categories)) or NONE
        if result.reason in ("empty", "unreadable"):
            return label, Mark.BLANK
        return label, Mark.LABELLED if result.source == "person" else _MARKS[result.verdict]

    def add(self, rows: Sequence[Row], columns: Mapping[str, Iterable[Any]]) -> None:
        labels = self._labels
        coded = [(row, key, labels.setdefault(label, len(labels)), *rest) for row, key, label, *rest in rows]
        self._rows.append(np.array(coded, ROW))
        for name, cells in columns.items():
            if name in self._columns or len(self._columns) < _MOST_COLUMNS:
                self._columns.setdefault(name, _Values(name)).add(self.count, cells)
        self.count += len(rows)

    def watch(self, unsorted: Unsorted, batches: Sorted) -> Sorted:
        """Passes a file's batches on, and notes them."""
        for batch, results in batches:
            yield batch, results  # first, since the writer marks the files that could not be read
            reading = unsorted.readings[batch.table]
            layout, earlier = reading.layout, reading.answers.values()
            by_column = zip(layout.columns, zip_longest(*batch.cells), strict=False)
            columns: dict[str, Iterable[Any]] = {
                name: cells
                for at, (name, cells) in enumerate(by_column)
                if name not in layout.text_columns and at not in earlier
            }
            if len(unsorted.readings) > 1:
                columns.setdefault("sheet", [layout.sheet] * len(results))
            keys, answers = document_keys(batch.documents), map(self.answer, results)
            numbered = enumerate(zip(keys, answers, strict=True), self.count)
            self.add([(row, key, label, 1, mark) for row, (key, (label, mark)) in numbered], columns)

    def tally(self) -> Tally:
        columns = (each.column(self.count) for each in self._columns.values())
        rows = np.concatenate([np.empty(0, ROW), *self._rows])
        return Tally(self._revision, list(self._labels), rows, [each for each in columns if each])
