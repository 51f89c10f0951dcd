"""The text of a workbook that is a document, such as an invoice, and not a table of texts."""

from ...records.imports import cell_text
from ..sources import Source
from ..tables.formats.workbooks import Workbook
from ..tables.table import is_blank
from .text import gathered


def workbook_text(source: Source, format: str) -> str:
    """A line for each row of the visible sheets."""
    workbook = Workbook(source, format)
    rows = (row for sheet in workbook.visible for row in workbook.rows(sheet))
    lines = ("\t".join(cell_text(cell) for cell in row if not is_blank(cell)) for row in rows)
    return gathered((f"{line}\n" for line in lines if line), source.name).strip()
