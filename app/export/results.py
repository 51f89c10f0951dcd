"""Gives a person's rows back with a category, a likelihood and a verdict on each."""

from collections.abc import Iterable, Sequence
from typing import IO, Any

from ..records.documents import category_key
from ..records.imports import DOCUMENTS_FORMAT, Layout
from ..records.results import Result
from .sheets import Format, write_json_lines, write_sheet

_ADDED = ("category", "likelihood", "verdict")
_BEGINNING_CHARACTERS = 200


def write_results(
    out: IO[bytes], format: Format, layout: Layout, rows: Iterable[tuple[Sequence[Any], Result]]
) -> None:
    """Cells beyond the layout's columns are kept too, after the added ones."""
    columns = layout.columns
    if layout.format == DOCUMENTS_FORMAT:
        columns = ["beginning" if column == "text" else column for column in columns]
        rows = (([file, _beginning(text), *rest], result) for (file, text, *rest), result in rows)
    paths = [layout.paths.get(column, [column]) for column in columns]
    added = _added_columns([*columns, *(path[0] for path in paths)])
    width = len(columns)
    if format == "jsonl":
        keys = [*columns, *added] if paths == [[column] for column in columns] else None
        records = (
            dict(zip(keys, (*cells, *_answer(result)), strict=False))
            if keys and len(cells) == width
            else _record(paths, cells, added, _answer(result))
            for cells, result in rows
        )
        write_json_lines(out, records)
    else:
        full = ([*cells[:width], *_answer(result), *cells[width:]] for cells, result in rows)
        write_sheet(out, format, [*columns, *added], full)


def _added_columns(columns: list[str]) -> list[str]:
    """All three get the same prefix if any would clash with a column of the person's."""
    taken = set(map(category_key, columns))
    names, attempt = list(_ADDED), 1
    while not taken.isdisjoint(names):
        names = [f"sortwell_{name}" + (f"_{attempt}" if attempt > 1 else "") for name in _ADDED]
        attempt += 1
    return names


def _answer(result: Result) -> tuple[str, float | None, str]:
    """Several categories are as likely as the least likely of them."""
    names = " | ".join(result.categories)
    if result.source == "person":
        return names, None, "yours"
    for ranked in reversed(result.ranking):
        if ranked.id in result.categories:
            return names, round(ranked.likelihood, 4), result.verdict
    return names, None, result.verdict


def _record(paths: list[list[str]], cells: Sequence[Any], added: list[str], answer: Sequence[Any]) -> object:
    record: dict[str, Any] = {}
    for path, cell in zip(paths, cells, strict=False):
        inner = record
        for key in path[:-1]:
            inner = inner.setdefault(key, {})
        inner[path[-1]] = cell
    if len(cells) > len(paths):
        for number, cell in enumerate(cells[len(paths) :], len(paths) + 1):
            record |= cell if isinstance(cell, dict) else {f"Column {number}": cell}
        added = _added_columns(list(record)) if record.keys() & added else added
    record.update(zip(added, answer, strict=True))
    return record


def _beginning(text: str) -> str:
    start = " ".join(text[: 4 * _BEGINNING_CHARACTERS].split())
    return start if len(start) <= _BEGINNING_CHARACTERS else start[:_BEGINNING_CHARACTERS] + "…"
