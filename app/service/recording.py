"""Noting a file's rows as it is read: the key of each one's text, its place, and its other columns."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np
from xxhash import xxh3_64_intdigest

from ..engine.arrays import Keys, scrambled
from ..ingest.dates import are_dates, without_time
from ..records.documents import Document
from ..records.fields import field_key
from ..records.imports import DOCUMENTS_FORMAT, cell_text
from ..records.numbers import are_numbers
from ..records.shares import ColumnKind
from ..repository.files import BLANK, CODE, Column, Original, Rows, pack_lines
from ..repository.fingerprints import as_array, document_keys, fields_key

if TYPE_CHECKING:
    from ..ingest.reading import Batch, Reading

_MOST_COLUMNS = 200
_MOST_VALUES = 60_000  # of one column, so that two bytes number them
_VALUE_CHARACTERS = 100
_LOOKED_AT = 200  # values, to tell what kind a column is
_FEW_VALUES = 24
_NEARLY_UNIQUE = 0.9  # a column with as many values for each row is an id or a text, and groups nothing


class ColumnRecorder:
    """The columns of rows that come a batch at a time. Letter case in their names makes no difference."""

    def __init__(self) -> None:
        self._columns: dict[str, _Values] = {}
        self._rows = 0

    def add(self, rows: int, columns: Mapping[str, list[str]]) -> None:
        for name, values in columns.items():
            key = field_key(name)
            if key in self._columns or len(self._columns) < _MOST_COLUMNS:
                self._columns.setdefault(key, _Values(name)).add(self._rows, values)
        self._rows += rows

    def columns(self) -> list[Column]:
        """Those that can group the rows."""
        return list(filter(None, (each.column(self._rows) for each in self._columns.values())))


class RowRecorder:
    def __init__(self, *, with_columns: bool) -> None:
        self.fingerprint = 0  # of its texts, whatever their order and their fields
        self._keys: list[int] = []
        self._lines: list[tuple[int, int]] = []
        self._columns = ColumnRecorder() if with_columns else None
        self._digests: dict[str, int] = {}

    def add_batch(self, readings: Sequence["Reading"], batch: "Batch", keys: Sequence[int]) -> None:
        """`keys` are those of the rows' texts, or BLANK."""
        reading = readings[batch.table]
        layout, columns = reading.layout, {}
        others = {
            at: name
            for at, name in enumerate(layout.columns)
            if name not in (*layout.text_columns, *layout.category_columns)
            and at not in reading.answers.values()
        }
        if others and layout.format != DOCUMENTS_FORMAT:
            by_column = enumerate(zip_longest(*batch.cells))
            columns = {others[at]: values_of(cells) for at, cells in by_column if at in others}
        self._lines += [(batch.table, number) for number in batch.rows]
        self._note(batch.documents, keys, columns)
        if self._columns:
            if len(readings) > 1:
                is_one_file = reading.source is readings[0].source is readings[-1].source
                name, value = ("sheet", layout.sheet) if is_one_file else ("file", reading.title)
                columns.setdefault(name, values_of([value]) * len(keys))
            self._columns.add(len(keys), columns)

    def add_documents(self, documents: Sequence[Document], keys: Sequence[int]) -> None:
        self._note(documents, keys, fields_as_columns(documents))

    def rows(self, original: Original | None = None) -> Rows:
        return Rows(
            packed_keys=as_array(self._keys).tobytes(),
            packed_lines=pack_lines(self._lines) if self._columns else b"",
            columns=self._columns.columns() if self._columns else [],
            digests=self._digests,
            original=original,
        )

    def _note(
        self, documents: Sequence[Document], keys: Sequence[int], columns: Mapping[str, list[str]]
    ) -> None:
        self._keys += keys
        has_text = as_array(keys) != BLANK
        bare = as_array(keys) ^ as_array(fields_key(each.fields) for each in documents)
        self.fingerprint = _added(self.fingerprint, bare[has_text])
        for name, values in islice(columns.items(), _MOST_COLUMNS):
            cells = bare ^ as_array(xxh3_64_intdigest(value.encode()) for value in values)
            key = field_key(name)
            self._digests[key] = _added(self._digests.get(key, 0), cells[has_text])


def row_keys(documents: Sequence[Document]) -> list[int]:
    keys = zip(documents, document_keys(documents), strict=True)
    return [key if has_text(each) else BLANK for each, key in keys]


def has_text(document: Document) -> bool:
    return bool(document.tokens or (document.text and not document.text.isspace()))


def values_of(cells: Iterable[Any]) -> list[str]:
    return [cell_text(cell)[:_VALUE_CHARACTERS].strip() for cell in cells]


def fields_as_columns(documents: Sequence[Document]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    spellings: dict[str, str] = {}
    for at, document in enumerate(documents):
        for name, value in (document.fields or {}).items():
            spelling = spellings.setdefault(field_key(name), name)
            if spelling not in columns:
                columns[spelling] = [""] * len(documents)
            columns[spelling][at] = value
    return {name: values_of(values) for name, values in columns.items()}


def _added(digest: int, keys: Keys) -> int:
    """A sum does not depend on the order."""
    return (digest + int(scrambled(keys).sum())) % 2**64


class _Values:
    """One column so far."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._places = {"": 0}
        self._codes = bytearray()
        self._is_dated: bool | None = None  # until there is a value
        self._has_too_many = False

    def add(self, start: int, values: list[str]) -> None:
        """The values of the rows from `start` on."""
        if self._has_too_many:
            return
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
