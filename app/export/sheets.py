"""Writes rows as CSV, XLSX or JSON Lines, one at a time. No cell becomes a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import IO, Any, Literal

import msgspec

from ..records.imports import FORMULA_START, cell_text

Format = Literal["csv", "xlsx", "jsonl"]

_FORMULA = re.compile(rf"(?![-+]?\d+(?:[.,]\d+)?\Z){FORMULA_START}")  # a plain number does no harm
_BUFFER = 256 * 1024


def write_sheet(
    out: IO[bytes], format: Format, columns: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    if format == "jsonl":
        write_json_lines(out, (dict(zip(columns, row, strict=True)) for row in rows))
    elif format == "xlsx":
        from .xlsx import write_xlsx

        write_xlsx(out, columns, rows)
    else:
        _write_csv(out, columns, rows)


def write_json_lines(out: IO[bytes], records: Iterable[object]) -> None:
    encoder, buffer = msgspec.json.Encoder(), bytearray()
    for record in records:
        encoder.encode_into(record, buffer, -1)
        buffer += b"\n"
        if len(buffer) > _BUFFER:
            out.write(bytes(buffer))
            buffer.clear()
    out.write(bytes(buffer))


def _write_csv(out: IO[bytes], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    buffer = io.StringIO(newline="")
    buffer.write("\ufeff")  # without it, Excel takes UTF-8 for the local code page
    writer = csv.writer(buffer)
    writer.writerow(map(_csv_cell, columns))
    for row in rows:
        writer.writerow(map(_csv_cell, row))
        if buffer.tell() > _BUFFER:
            out.write(buffer.getvalue().encode())
            buffer.seek(0)
            buffer.truncate()
    out.write(buffer.getvalue().encode())


def _csv_cell(cell: Any) -> str:
    if type(cell) is not str:
        return cell_text(cell)
    return f"'{cell}" if _FORMULA.match(cell) else cell
