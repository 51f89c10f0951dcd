"""The one way in: files as people have them become readings."""

from collections.abc import Sequence

from msgspec.structs import replace

from ..errors import Invalid, TooLarge, Unreadable
from ..records.imports import ReadOptions
from .batches import Batch, Purpose, Reading
from .blocks import AllTooLarge
from .documents.reading import SPLITS, DocumentReading, LooseFile, folder_categories
from .formats import WORKBOOKS, text_table
from .sources import Source
from .tables.formats.json_files import json_table
from .tables.reading import TableReading
from .unpacking import unpack

__all__ = ["Batch", "Purpose", "Reading", "read"]

_NO_OPTIONS = ReadOptions()


def read(
    sources: Sequence[Source],
    options: ReadOptions = _NO_OPTIONS,
    *,
    purpose: Purpose = "teach",
    remembered: ReadOptions | None = None,
) -> list[Reading]:
    """A reading for each table, and then one for all the loose documents and unreadable files.

    `remembered` holds the columns used last time. They apply where a file has them and `options` are silent.
    """
    if not sources:
        raise Invalid("There is no file to read. Choose a file, or a folder that holds some.")
    name = sources[0].name if len(sources) == 1 else f"{len(sources):,} files"
    files = unpack(sources)
    alone = len(sources) == 1 and any(file.source is sources[0] for file in files)
    folders = folder_categories([file.source.parts[:-1] for file in files])
    tables: list[Reading] = []
    loose: list[LooseFile] = []
    if purpose == "sort" and len(files) > 1 and not options.lines and not all(map(_is_plainly_table, files)):
        return [DocumentReading(name, files, options, purpose, alone)]  # one odd file must not block the rest
    for file, folder in zip(files, folders, strict=True):
        try:
            table = _table(file, options, purpose, remembered, alone, folder)
        except (Unreadable, TooLarge) as error:
            if alone or isinstance(error, AllTooLarge):
                raise
            table, file = None, LooseFile(file.source, "", error.with_traceback(None))
        if table:
            table.source = file.source
            tables.append(table)
        else:
            loose.append(file)
    if loose:
        return [*tables, DocumentReading(name, loose, options, purpose, alone)]
    if not tables:
        raise Unreadable(f"There is nothing to read in {name}: hidden files and empty folders do not count.")
    return tables


def _is_plainly_table(file: LooseFile) -> bool:
    return file.format in WORKBOOKS or file.source.suffix in (".csv", ".tsv", ".jsonl")


def _table(
    file: LooseFile,
    options: ReadOptions,
    purpose: Purpose,
    remembered: ReadOptions | None,
    alone: bool,
    folder: str,
) -> Reading | None:
    """The file as a table, if it is one. Rows with no category column take that of the file's `folder`."""
    source, filed = file.source, bool(folder) and folder.casefold() not in SPLITS
    reading: Reading
    if file.format in WORKBOOKS:
        from .tables.sheet_choice import workbook_reading

        reading = workbook_reading(source, file.format, options, purpose, remembered)
    elif file.format == "json" and not filed and not options.lines:
        reading = TableReading(
            source.name, json_table(source, options, utf8=True), options, purpose, remembered
        )
    elif file.format in ("text", "json") and (
        found := text_table(source, options, purpose, alone=alone, filed=filed)
    ):
        reading = TableReading(source.name, found, options, purpose, remembered)
    else:
        return None
    left_open = purpose == "teach" and options.category is None and options.category_columns is None
    if filed and left_open and not reading.layout.category_columns:
        return _table(file, replace(options, category=folder), purpose, remembered, alone, folder)
    return reading
