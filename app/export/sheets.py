"""Writes rows as CSV, XLSX or JSON Lines, one at a time. No cell becomes a formula."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import IO, Any, Literal

import msgspec

from .delimited import CsvStyle, escaped, write_csv

Format = Literal["csv", "xlsx", "jsonl"]

_BUFFER = 256 * 1024


def write_sheet(
    out: IO[bytes], format: Format, columns: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    if format == "jsonl":
        write_json_lines(out, (dict(zip(columns, row, strict=True)) for row in rows))
    elif format == "xlsx":
        from .xlsx import write_xlsx

        write_xlsx(out, columns, rows, {})
    else:
        write_csv(out, chain([columns], rows), escaped, CsvStyle())


def write_json_lines(out: IO[bytes], records: Iterable[object]) -> None:
    encoder, buffer = msgspec.json.Encoder(), bytearray()
    for record in records:
        encoder.encode_into(record, buffer, -1)
        buffer += b"\n"
        if len(buffer) > _BUFFER:
            out.write(bytes(buffer))
            buffer.clear()
    out.write(bytes(buffer))
