"""The text of a workbook that is a document, such as an invoice, and not a table of texts."""

from ...records.imports import cell_text
from ..sources import Source
from ..workbooks.workbook import Workbook
from .text import gathered


def workbook_text(source: Source, format: str) -> str:
    """A line for each row of the visible sheets."""
    workbook = Workbook(source, format)
    rows = (row for sheet in map(workbook.sheet, workbook.visible) if sheet for row in sheet.rows())
    lines = ("\t".join(filter(str.strip, map(cell_text, row))) for row in rows)
    return gathered((f"{line}\n" for line in lines if line), source.name).strip()
