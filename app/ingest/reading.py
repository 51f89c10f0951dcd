"""The one way in: files as people have them become readings."""

import dataclasses
from collections.abc import Sequence

from msgspec.structs import replace

from ..errors import Invalid, TooLarge, Unreadable
from ..records.imports import RECORD_FORMATS, ReadOptions
from ..records.sorted_files import Signature
from .batches import Batch, Purpose, Reading
from .blocks import AllTooLarge
from .documents.reading import DocumentReading, LooseFile, overrules_folders
from .folders import folder_categories
from .formats import TABLE_SUFFIXES, WORKBOOK_SUFFIXES, WORKBOOKS, listed_table, text_table
from .mail_folders import is_left_out, mailbox_categories, mailbox_path
from .sorted_folders import refuse_unlisted, sorted_folders
from .sources import Source
from .tables.formats.json_files import is_classifier, json_table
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
    """A reading for each table or sheet, and then one for all the loose documents and unreadable files.

    `remembered` holds the columns used last time. They apply where a file has them and `options` are silent.
    """
    if not sources:
        raise Invalid("There is no file to read. Choose a file, or a folder that holds some.")
    name = sources[0].name if len(sources) == 1 else f"{len(sources):,} files"
    files = unpack(sources)
    if remembered and remembered.field_columns:  # a row that has such a name is a header
        options = replace(options, other_columns=remembered.field_columns)
    if unknown := options.per_file.keys() - {file.source.name for file in files}:
        raise Invalid(f"There are options for “{min(unknown)[:200]}”, but no file has that name.")
    alone = len(sources) == 1 and any(file.source is sources[0] for file in files)
    files = files if alone else [file for file in files if not is_left_out(file.source, file.format)]
    folders = sorted_folders(files, purpose, remembered or _NO_OPTIONS)
    if folders.found and (purpose == "sort" or overrules_folders(options)):
        readings: list[Reading] = []
        if files := [*folders.documents, *folders.others]:
            readings = [DocumentReading(name, files, options, purpose, False)]
    else:
        if purpose == "teach" and not overrules_folders(options):
            refuse_unlisted(folders.others)
        readings = _readings(name, folders.others, options, purpose, remembered, alone)
        if folders.found:
            documents = folders.documents if options.every_row else folders.moved
            readings.append(DocumentReading(name, documents, options, purpose, False, moved=True))
    if not readings:
        raise Unreadable(f"There is nothing to read in {name}: hidden files and empty folders do not count.")
    signature = Signature((remembered or _NO_OPTIONS).classifier)
    for reading in readings:
        if isinstance(reading, DocumentReading):
            reading.signature = signature
    return readings


def _readings(
    name: str,
    files: list[LooseFile],
    options: ReadOptions,
    purpose: Purpose,
    remembered: ReadOptions | None,
    alone: bool,
) -> list[Reading]:
    if purpose == "sort" and len(files) > 1 and not options.lines and not all(map(_is_plainly_table, files)):
        return [DocumentReading(name, files, options, purpose, alone)]  # one odd file must not block the rest

    folders = _folders(files)
    filed = [file for file, folder in zip(files, folders, strict=True) if folder]
    reader = _TableReader(purpose, remembered, alone, 2 * sum(map(_is_plainly_table, filed)) < len(filed))
    tables: list[Reading] = []
    loose: list[LooseFile] = []
    for file, folder in zip(files, folders, strict=True):
        try:
            found = reader.tables(file, options.of_file(file.source.name), folder)
        except (Unreadable, TooLarge) as error:
            if alone or isinstance(error, AllTooLarge):
                raise
            found, file = [], LooseFile(file.source, "", error.with_traceback(None))
        tables += found
        loose += [] if found else [dataclasses.replace(file, folder=folder)]
    return [*tables, DocumentReading(name, loose, options, purpose, alone)] if loose else tables


def _is_plainly_table(file: LooseFile) -> bool:
    formats, suffixes = (*WORKBOOKS, *RECORD_FORMATS, "mbox"), (*TABLE_SUFFIXES, *WORKBOOK_SUFFIXES, ".jsonl")
    return file.format in formats or file.source.suffix in suffixes


def _folders(files: list[LooseFile]) -> list[str]:
    """The category that each file's place gives it, if any. Several mailboxes are folders themselves."""
    mailboxes = {
        at: path
        for at, file in enumerate(files)
        if file.format in ("mbox", "emlx") and (path := mailbox_path(file.source, file.format))
    }
    folders = folder_categories([mailboxes.get(at, file.source.parts)[:-1] for at, file in enumerate(files)])
    if len(set(map(tuple, mailboxes.values()))) > 1:
        for at, name in zip(mailboxes, mailbox_categories([*mailboxes.values()]), strict=True):
            folders[at] = name
    return folders


@dataclasses.dataclass(frozen=True)
class _TableReader:
    purpose: Purpose
    remembered: ReadOptions | None
    alone: bool
    among_documents: bool  # whether most files in the categories' folders are documents

    def tables(self, file: LooseFile, options: ReadOptions, folder: str) -> list[TableReading]:
        """None if the file is one document. Rows with no category column take that of the file's `folder`."""
        readings = self._readings(file, options, folder)
        if not readings or not folder or file.format == "mbox" or readings[0].manifest is not None:
            return readings
        asked = options.lines or options.sheets or options.text_columns or options.category_columns
        if self.among_documents and not asked and not any(each.lists_examples for each in readings):
            return []  # such as an invoice that was written in Excel
        left_open = self.purpose == "teach" and options.category is None and options.category_columns is None
        if left_open and not any(each.layout.category_columns for each in readings):
            return self._readings(file, replace(options, category=folder), folder)
        return readings

    def _readings(self, file: LooseFile, options: ReadOptions, folder: str) -> list[TableReading]:
        source, purpose, table = file.source, self.purpose, None
        if file.format in WORKBOOKS:
            from .tables.sheet_choice import workbook_readings

            return workbook_readings(source, file.format, options, purpose, self.remembered)
        if file.format == "mbox":
            from .tables.formats.mailboxes import mailbox_table

            table = mailbox_table(source, folder)
        elif file.format in RECORD_FORMATS:
            table = listed_table(source, file.format)
        elif file.format == "json" and (not (folder or options.lines) or is_classifier(source)):
            table = json_table(source, options, purpose, utf8=True)
        elif file.format in ("text", "json"):
            table = text_table(source, options, purpose, alone=self.alone, filed=bool(folder))
        return [TableReading(source, table, options, purpose, self.remembered)] if table else []
