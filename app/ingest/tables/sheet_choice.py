"""Chooses the sheet of a workbook that holds the documents."""

from typing import NamedTuple

from ...errors import Invalid, Unreadable
from ...records.imports import ReadOptions
from ..batches import Purpose, Reading
from ..sources import Source
from .formats.workbooks import Workbook
from .reading import TableReading


class _Sheet(NamedTuple):
    name: str
    height: int
    reading: Reading

    @property
    def merit(self) -> tuple[bool, bool]:
        """Notes and instructions have neither categories nor a header."""
        layout = self.reading.layout
        return bool(layout.category_columns), layout.header and len(layout.columns) > 1


def workbook_reading(
    source: Source, format: str, options: ReadOptions, purpose: Purpose, remembered: ReadOptions | None
) -> Reading:
    workbook = Workbook(source, format)
    sheets, mismatch = [], None
    for name in workbook.candidates(options.sheet):
        if found := workbook.table(name, options):
            table, height = found
            try:
                sheets.append(
                    _Sheet(name, height, TableReading(source.name, table, options, purpose, remembered))
                )
            except Invalid as error:  # the columns asked for may be on another sheet
                mismatch = mismatch or error
    if not sheets:
        place = f"The sheet “{options.sheet}” of {source.name}" if options.sheet else source.name
        raise mismatch or Unreadable(f"{place} is empty. Choose one that holds your texts.")

    tallest = max(sheet.height for sheet in sheets)
    sizeable = [sheet for sheet in sheets if sheet.height >= tallest / 5]
    best = max(sizeable, key=lambda sheet: (sheet.merit, sheet.height))
    layout = best.reading.layout
    rivals = [
        sheet.name
        for sheet in sheets
        if (sheet in sizeable and sheet.merit == best.merit)
        or (layout.header and sheet.height > 1 and sheet.reading.layout.columns == layout.columns)
    ]
    last_used = [sheet for sheet in sheets if remembered and sheet.name == remembered.sheet]
    if last_used and last_used[0].name in rivals:
        best, rivals = last_used[0], []
    layout = best.reading.layout
    layout.sheets, layout.sheet = workbook.sheets, best.name
    if len(rivals) > 1:
        names = " or ".join(f"“{name}”" for name in rivals)
        layout.doubts["sheet"] = f"The texts in {source.name} could be on the sheet {names}. Say which."
    return best.reading
