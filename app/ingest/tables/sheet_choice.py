"""Chooses the sheets of a workbook that hold the documents."""

from typing import NamedTuple

from msgspec.structs import replace

from ...errors import Invalid, Unreadable
from ...records.imports import ALL_SHEETS, ReadOptions
from ..batches import Purpose
from ..sources import Source
from ..workbooks.workbook import Workbook
from .formats.sheets import sheet_table
from .reading import TableReading


class _Sheet(NamedTuple):
    name: str
    height: int
    reading: TableReading

    @property
    def merit(self) -> tuple[bool, bool]:
        """Notes and instructions have neither categories nor a header."""
        layout = self.reading.layout
        return bool(layout.category_columns), layout.header and len(layout.columns) > 1

    def is_like(self, other: "_Sheet") -> bool:
        ours, theirs = self.reading.layout, other.reading.layout
        return self is other or (theirs.header and self.height > 1 and ours.columns == theirs.columns)


def workbook_readings(
    source: Source, format: str, options: ReadOptions, purpose: Purpose, remembered: ReadOptions | None
) -> list[TableReading]:
    """A reading for each sheet that was asked for, or else for the likeliest and those with its columns."""
    workbook = Workbook(source, format)
    asked = options.sheets or ((ALL_SHEETS,) if options.sheet_as_category else ())

    def sheet(name: str, options: ReadOptions) -> list[_Sheet]:
        if not (found := workbook.sheet(name)):
            return []
        table = sheet_table(workbook, found, options)
        options = replace(options, category=name) if options.sheet_as_category else options
        return [_Sheet(name, found.height, TableReading(source, table, options, purpose, remembered))]

    sheets, lacking = list[_Sheet](), dict[str, Invalid]()
    for name in workbook.named(asked):
        try:
            sheets += sheet(name, options)
        except Invalid as error:  # the columns asked for may be on another sheet
            lacking[name] = error
    if not sheets:
        place = f"The sheet “{asked[0]}” of {source.name}" if _names_sheets(asked) else source.name
        raise next(iter(lacking.values()), Unreadable(f"{place} is empty. Choose one that holds your texts."))
    for name in lacking if _names_sheets(asked) else ():
        sheets += sheet(name, replace(options, text_columns=None, category_columns=None, id_column=None))

    if options.code_frame and not asked:  # then any sheet reads as one, and its header must tell which is
        unasked = (sheet(each.name, ReadOptions()) for each in sheets)
        plain = {each.name for found in unasked for each in found if each.reading.layout.code_frame}
        sheets = [each for each in sheets if each.name in plain] or sheets
    sheets = sheets if asked else _likeliest(sheets, source.name)
    sheets.sort(key=lambda each: workbook.sheets.index(each.name))
    for each in sheets:
        layout = each.reading.layout
        layout.sheets, layout.sheet = workbook.sheets, each.name
        layout.sheets_read = [other.name for other in sheets]
    return [each.reading for each in sheets]


def _names_sheets(asked: tuple[str, ...]) -> bool:
    return bool(asked) and ALL_SHEETS not in asked


def _likeliest(sheets: list[_Sheet], file: str) -> list[_Sheet]:
    """A list of customers or codes may be far longer than the sheet that looks things up in it."""
    by_any = [sheet for sheet in sheets if sheet.reading.was_sorted]
    if sorted_before := [sheet for sheet in by_any if sheet.reading.is_own] or by_any:
        return sorted_before
    with_texts = [sheet for sheet in sheets if not sheet.reading.layout.code_frame]
    frames = [sheet for sheet in sheets if sheet not in with_texts]
    sheets = with_texts if any(sheet.reading.layout.header for sheet in with_texts) else frames or sheets
    if any(sheet.merit[1] and not sheet.reading.is_lookup for sheet in sheets):
        sheets = [sheet for sheet in sheets if not sheet.reading.is_lookup]
    tallest = max(sheet.height for sheet in sheets)
    sizeable = [sheet for sheet in sheets if sheet.height >= tallest / 5]
    best = max(sizeable, key=lambda sheet: (sheet.merit, sheet.height))
    alike = [sheet for sheet in sheets if sheet.is_like(best)]
    rivals = [
        sheet for sheet in sheets if sheet in alike or (sheet in sizeable and sheet.merit == best.merit)
    ]
    if len(rivals) > 1:
        names = " or ".join(f"“{sheet.name}”" for sheet in rivals)
        alike[0].reading.layout.doubts["sheet"] = (
            f"The texts in {file} could be on the sheet {names}. Say which: one, several or all."
        )
    return alike
