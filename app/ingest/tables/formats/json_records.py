"""Lays JSON records out as a table, with a column for each key, nested ones too."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

from ....records.imports import DETAILS_KEY, ReadOptions
from ...batches import Purpose
from ..layout.categories import NAME_KEYS, is_choice
from ..layout.names import meaning
from ..table import Chunk, Row, Table, distinct_names, first_chunks
from .annotations import tool_of
from .grids import grid_table

Path = tuple[str, ...]

_DEPTH = 4
_NESTED_KEYS = 50  # an object with more keys than this is a mapping, not a group of columns
_NAME_OBJECT_KEYS = frozenset({*NAME_KEYS, "href"}) - {"title"}


class Unparsed(NamedTuple):
    line: str
    reason: str


GAP = Unparsed("", "The line is empty.")


class Records(NamedTuple):
    first: int  # the number of the first
    rows: list[Any]
    progress: float
    last: bool

    @property
    def numbers(self) -> range:
        return range(self.first, self.first + len(self.rows))

    def faults(self) -> dict[int, str]:
        return {n: item.reason for n, item in enumerate(self.rows, self.first) if type(item) is Unparsed}


def records_table(
    name: str, format: str, options: ReadOptions, purpose: Purpose, stream: Callable[[], Iterator[Records]]
) -> Table:
    start = first_chunks(stream())
    manifest = _manifest(start[0].rows)

    objects = [record for part in start for record in part.rows if type(record) is dict]
    tool = tool_of(objects) if purpose == "teach" else None  # a file to sort comes back as it was

    def prepared(records: Records) -> Records:
        if tool:
            rows = [tool.labelled(record) if type(record) is dict else record for record in records.rows]
            return records._replace(rows=rows)
        is_first = manifest is not None and records.first == 1
        return records._replace(first=2, rows=records.rows[1:]) if is_first else records

    values = [record for part in map(prepared, start) for record in part.rows]
    kinds = set(map(type, values))
    if list in kinds and dict not in kinds:
        return grid_table(name, format, lambda: map(_grid_chunk, stream()), options, ",")
    paths = _paths([_as_object(record) for record in values]) or [("text",)]
    columns = distinct_names([".".join(path) for path in paths], name)

    def chunk(records: Records) -> Chunk:
        return _RecordChunk(prepared(records), paths)

    return Table(
        format,
        columns,
        lambda: map(chunk, stream()),
        list(map(chunk, start)),
        paths={column: list(path) for column, path in zip(columns, paths, strict=True) if path != (column,)},
        manifest=manifest,
        category_columns=tool.keys if tool else None,
    )


def _grid_chunk(records: Records) -> Chunk:
    rows = [item if type(item) is list else [*_as_object(item).values()] for item in records.rows]
    return Chunk(records.numbers, rows, records.progress, records.last, records.faults())


class _RecordRows(Sequence[Row]):
    """Rows that are not made until they are looked at. Keys with no column follow as one more cell."""

    def __init__(self, objects: list[dict[str, Any]], paths: list[Path]) -> None:
        self.objects, self.paths = objects, paths
        self._keys = {path[0] for path in paths}

    def __len__(self) -> int:
        return len(self.objects)

    def __iter__(self) -> Iterator[Row]:
        return map(self._row, self.objects)

    def __getitem__(self, at: Any) -> Any:
        return (
            list(map(self._row, self.objects[at])) if isinstance(at, slice) else self._row(self.objects[at])
        )

    def _row(self, record: dict[str, Any]) -> Row:
        row = [record.get(path[0]) if len(path) == 1 else _nested(record, path) for path in self.paths]
        if not self._keys.issuperset(record):
            row.append({key: value for key, value in record.items() if key not in self._keys})
        return row


class _RecordChunk(Chunk):
    rows: _RecordRows

    def __init__(self, records: Records, paths: list[Path]) -> None:
        self._records = objects = records.rows
        faults = {}
        if set(map(type, objects)) != {dict}:
            faults = records.faults()
            objects = [_as_object(item) or _unparsed_object(item) for item in objects]
        super().__init__(records.numbers, _RecordRows(objects, paths), records.progress, records.last, faults)

    def field(self, key: str) -> list[Any]:
        return list(map(dict.get, self.rows.objects, repeat(key)))

    def column(self, index: int) -> list[Any]:
        path = self.rows.paths[index]
        if len(path) == 1:
            return list(map(dict.get, self.rows.objects, repeat(path[0])))
        return [_nested(record, path) for record in self.rows.objects]

    def is_gap(self, position: int) -> bool:
        return self._records[position] is GAP


def _manifest(records: list[Any]) -> dict[str, Any] | None:
    match records[:1]:
        case [{"sortwell": dict(manifest), **others}] if not others:
            return manifest
    return None


def _as_object(record: Any) -> dict[str, Any]:
    if isinstance(record, dict):
        return record
    return {"text": record} if isinstance(record, str) else {}


def _unparsed_object(record: Any) -> dict[str, Any]:
    content = record.line if isinstance(record, Unparsed) else record
    return {"unreadable": content} if content else {}


def _paths(objects: list[dict[str, Any]], above: Path = ()) -> list[Path]:
    paths: list[Path] = []
    keys = dict.fromkeys(chain.from_iterable(objects))
    nesting = {key for record in objects[:200] for key, value in record.items() if type(value) is dict}
    for key in keys:
        inner = [record[key] for record in objects if record.get(key) is not None] if key in nesting else []
        if key == DETAILS_KEY:
            continue
        if key not in ("tokens", "tones") and len(above) < _DEPTH and _is_group(key, inner):
            paths += _paths(inner, (*above, key))
        else:
            paths.append((*above, key))
    return paths


def _is_group(key: str, values: list[Any]) -> bool:
    """Whether these are objects whose keys are columns. `{"id": "billing"}` is just a category."""
    if not all(isinstance(value, dict) for value in values):
        return False
    keys = set(chain.from_iterable(values))
    if keys == {"choices"} or (meaning(key).role == "category" and all(map(is_choice, values))):
        return False
    return len(keys) <= _NESTED_KEYS and not keys <= _NAME_OBJECT_KEYS


def _nested(value: Any, path: Path) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value
