"""A table for a format that lists records of a fixed kind, such as transactions or references."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ....errors import TooLarge, Unreadable
from ....records import limits
from ...blocks import lines_of, text_blocks, whole_lines
from ...sources import Source
from ..table import Chunk, Row, Table, first_chunks

_RECORD_BYTES = 10 * limits.MB
_ROWS_A_CHUNK = 2000


class RecordFormat(NamedTuple):
    name: str
    holds: str  # what a person calls its records
    rows: Callable[[Source], Iterator[Row]]
    columns: list[str]
    text_columns: list[str]
    category_columns: list[str]


def record_table(source: Source, format: RecordFormat) -> Table:
    chunks = partial(_chunks, source, format)
    start = first_chunks(chunks())
    if not start[0].rows:
        raise Unreadable(f"{source.name} holds no {format.holds}. Export it again, or as CSV.")
    return Table(
        format.name,
        format.columns,
        chunks,
        start,
        text_columns=format.text_columns,
        category_columns=format.category_columns,
    )


def text_lines(source: Source) -> Iterator[str]:
    """Files that were joined end to end have a byte-order mark at the start of each."""
    for block in whole_lines(text_blocks(source), source.name):
        yield from (line.lstrip("\ufeff").rstrip() for line in lines_of(block.data))


def _chunks(source: Source, format: RecordFormat) -> Iterator[Chunk]:
    """Only one record and one chunk are in memory at a time, and both are bounded."""
    read = record_start = chunk_start = 0

    def charge(total: int) -> None:
        nonlocal read
        source.charge(read := total)
        if read - record_start > _RECORD_BYTES:
            raise TooLarge(
                f"{source.name} has a record of over {_RECORD_BYTES // limits.MB} MB. Export it as CSV."
            )

    first, rows = 1, list[Row]()
    for row in format.rows(replace(source, charge=charge)):
        if rows and (len(rows) == _ROWS_A_CHUNK or read - chunk_start > _RECORD_BYTES):
            yield Chunk(range(first, first + len(rows)), rows, min(1.0, read / source.size), False)
            first, rows, chunk_start = first + len(rows), [], read
        rows.append(row)
        record_start = read
    yield Chunk(range(first, first + len(rows)), rows, 1.0, True)
