"""Writes rows as an Excel workbook, and refuses what Excel would cut."""

import math
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from typing import IO, Any

import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from ..errors import TooLarge
from ..records.imports import cell_text
from ..records.sorted_files import HIDDEN_ROLES, Added
from .answers import UNSURE_COLOUR, width_of

CELL_CHARACTERS = 32_767
SHEET_ROWS = 1_048_576
_TIME_FORMATS = {
    date: "yyyy-mm-dd",
    datetime: "yyyy-mm-dd hh:mm:ss",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


def write_xlsx(
    out: IO[bytes],
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    added: Mapping[Added, int],
    footer: Iterable[Sequence[Any]] = (),
) -> None:
    """`added` has the positions of the columns that sorting has added. The filter ends above `footer`."""
    with tempfile.TemporaryDirectory() as scratch:
        book = xlsxwriter.Workbook(out, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = book.add_worksheet()
        formats = {kind: book.add_format({"num_format": code}) for kind, code in _TIME_FORMATS.items()}
        sheet.set_column(0, len(columns) - 1, 20)
        number = 0
        sheet.freeze_panes(1, 0)
        try:
            bold = book.add_format({"bold": True})
            for column, name in enumerate(columns):
                write_text(sheet, 0, column, name, bold)
            for number, row in enumerate(rows, 1):
                _write_row(sheet, number, row, formats)
            for below, row in enumerate(footer, number + 1):
                _write_row(sheet, below, row, formats)
        except BaseException:
            sheet.row_data_fh.close()  # closing the book would write half a sheet to `out`
            raise
        if added:
            _mark_answers(book, sheet, added, number, len(columns) - 1)
        book.close()


def _mark_answers(book: Any, sheet: Any, added: Mapping[Added, int], last_row: int, last_column: int) -> None:
    for role, column in added.items():
        format = book.add_format({"num_format": "0%", "align": "left"}) if role == "likelihood" else None
        sheet.set_column(column, column, width_of(role), format, {"hidden": role in HIDDEN_ROLES})
    sheet.autofilter(0, 0, last_row, last_column)
    unsure = {
        "type": "formula",
        "criteria": f'=${xl_col_to_name(added["verdict"])}1="unsure"',
        "format": book.add_format({"bg_color": f"#{UNSURE_COLOUR}"}),
    }
    sheet.conditional_format(0, min(added.values()), last_row, max(added.values()), unsure)


def _write_row(sheet: Any, number: int, row: Sequence[Any], formats: dict[type, Any]) -> None:
    if number >= SHEET_ROWS:
        raise TooLarge(f"An Excel sheet holds at most {SHEET_ROWS:,} rows. Choose CSV or JSONL.")
    for column, cell in enumerate(row):
        _write_cell(sheet, number, column, cell, formats)


def _write_cell(sheet: Any, row: int, column: int, cell: Any, formats: dict[type, Any]) -> None:
    kind = type(cell)
    if kind is bool:
        sheet.write_boolean(row, column, cell)
    # Excel keeps 15 digits, which would change a long id.
    elif (kind is int and abs(cell) < 1e15) or (kind is float and math.isfinite(cell)):
        sheet.write_number(row, column, cell)
    elif kind in formats:
        sheet.write_datetime(row, column, cell, formats[kind])
    elif text := cell_text(cell):
        write_text(sheet, row, column, text)


def write_text(sheet: Any, row: int, column: int, text: str, format: Any = None) -> None:
    # Excel counts an emoji as two characters.
    if len(text) > CELL_CHARACTERS // 2 and len(text.encode("utf-16-le")) // 2 > CELL_CHARACTERS:
        raise TooLarge(
            f"Row {row + 1:,} has a text of {len(text):,} characters, and an Excel cell holds at most "
            f"{CELL_CHARACTERS:,}. Choose JSONL, which keeps every text whole."
        )
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own XML
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(row, column, text, format)
