"""Writes a person's rows and their results to a new CSV, XLSX or JSON Lines file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import IO, Any

import msgspec

from ..records.imports import DOCUMENTS_FORMAT
from ..records.sorted_files import Added, Placement
from .answers import SortedRow, SortedTable
from .delimited import CsvStyle, guarded, write_csv
from .sheets import Format, write_json_lines

_BEGINNING_CHARACTERS = 200


def write_results(
    out: IO[bytes], format: Format, tables: Sequence[SortedTable], roles: Sequence[Added], style: CsvStyle
) -> None:
    table = tables[0] if len(tables) == 1 else _stacked(tables)
    if table.layout.format == DOCUMENTS_FORMAT:
        table = _with_beginnings(table)
    if format == "jsonl":
        write_json_lines(out, _records(table, roles))
        return
    columns = table.own(table.layout.columns)
    names = table.added_names(roles, columns)
    # Cells beyond the table's columns are kept too, after the added ones.
    own = table.placement.own
    at = min(table.earlier.values(), default=own.stop if own else len(columns))
    rows = (
        _inserted(table.own(cells), at, table.answer_cells(roles, result)) for _, cells, result in table.rows
    )
    footer = (_inserted(table.own(cells), at, [""] * len(roles)) for cells in table.footer)
    if format == "xlsx":
        from .xlsx import write_xlsx

        added = {role: at + n for n, role in enumerate(roles)}
        write_xlsx(out, _inserted(columns, at, names), rows, added, footer)
    else:
        write_csv(out, chain(_top_rows(table, at, names), rows, footer), guarded, style)


def _inserted(cells: Sequence[Any], at: int, added: Sequence[Any]) -> list[Any]:
    return [*cells[:at], *added, *cells[at:]]


def _top_rows(table: SortedTable, at: int, names: list[str]) -> Iterator[Sequence[Any]]:
    """A CSV file's titles and header, as they were typed. Any other file gets the names of its columns."""
    layout, placement = table.layout, table.placement
    if layout.format not in ("csv", "tsv") or placement.header is None:
        yield _inserted(table.own(layout.columns), at, names)
        return
    width = len(layout.columns)
    for number in range(1, max(placement.above) + 1):
        cells = placement.above.get(number, [])
        if number == placement.header:
            cells = _inserted(table.own([*cells, *[""] * width][:width]), at, names)
        yield cells


def _stacked(tables: Sequence[SortedTable]) -> SortedTable:
    """Several sheets as one table, whose first column names the sheet."""
    columns = list(dict.fromkeys(name for table in tables for name in table.own(table.layout.columns)))

    def rows() -> Iterator[SortedRow]:
        for table in tables:
            names = table.own(table.layout.columns)
            for number, cells, result in table.rows:
                by_name = dict(zip(names, table.own(cells), strict=False))
                yield number, [table.layout.sheet, *map(by_name.get, columns)], result

    first = "sortwell_sheet" if "sheet" in columns else "sheet"
    layout = msgspec.structs.replace(tables[0].layout, columns=[first, *columns])
    return SortedTable(layout, Placement(), {}, rows(), tables[0].signature, categories=tables[0].categories)


def _with_beginnings(table: SortedTable) -> SortedTable:
    """A document's whole text would not fit in a cell."""
    columns = ["beginning" if column == "text" else column for column in table.layout.columns]
    rows = ((n, [file, _beginning(text), *rest], result) for n, (file, text, *rest), result in table.rows)
    return replace(table, layout=msgspec.structs.replace(table.layout, columns=columns), rows=rows)


def _beginning(text: str) -> str:
    start = " ".join(text[: 4 * _BEGINNING_CHARACTERS].split())
    return start if len(start) <= _BEGINNING_CHARACTERS else start[:_BEGINNING_CHARACTERS] + "…"


def _records(table: SortedTable, roles: Sequence[Added]) -> Iterator[object]:
    columns = table.own(table.layout.columns)
    paths = [table.layout.paths.get(column, [column]) for column in columns]
    names = table.added_names(roles, [*columns, *(path[0] for path in paths)])
    at = min(table.earlier.values(), default=len(columns))
    keys = _inserted(columns, at, names) if paths == [[column] for column in columns] else None
    for _, row, result in table.rows:
        cells, answer = table.own(row), table.answer_cells(roles, result)
        if keys and len(cells) == len(columns):
            yield dict(zip(keys, _inserted(cells, at, answer), strict=True))
        else:
            record = _nested(paths, cells)
            free = table.added_names(roles, record) if record.keys() & names else names
            yield record | dict(zip(free, answer, strict=True))


def _nested(paths: list[list[str]], cells: Sequence[Any]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for path, cell in zip(paths, cells, strict=False):
        inner = record
        for key in path[:-1]:
            inner = inner.setdefault(key, {})
        inner[path[-1]] = cell
    for number, cell in enumerate(cells[len(paths) :], len(paths) + 1):
        record |= cell if isinstance(cell, dict) else {f"Column {number}": cell}
    return record
