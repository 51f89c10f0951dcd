"""A file that is to be sorted: its tables, and the form in which it comes back."""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from ...errors import Invalid, TooLarge
from ...jobs.state import Output
from ...records import limits
from ...records.imports import DOCUMENTS_FORMAT, RECORD_FORMATS, ReadOptions
from ...records.numbers import decimal_mark_of
from ...repository.classifier import Classifier
from ...repository.head import Head
from ..imports.readings import open_readings

if TYPE_CHECKING:
    from ...export.delimited import CsvStyle
    from ...ingest.reading import Batch, Reading
    from ...ingest.sources import Source

WORKBOOKS = ("xlsx", "xls", "ods")
_OWN_FORMATS: dict[str, Output] = {
    DOCUMENTS_FORMAT: "zip",
    "json": "jsonl",
    "jsonl": "jsonl",
    **dict.fromkeys((*WORKBOOKS, *RECORD_FORMATS), "xlsx"),
}
_ROWS_LOOKED_AT = 1000
_SEPARATOR_NOTE = re.compile(r'"?sep=.', re.IGNORECASE)


@dataclass(frozen=True)
class Unsorted:
    readings: Sequence["Reading"]  # one for each table or sheet, and one for all loose documents
    format: Output
    categories: Mapping[str, str]  # by name, the group of each or ""
    multi_label: bool
    separator: str | None = None  # of a CSV file, in place of its own
    is_kept: bool = False  # then the corrections in it have been learnt, and later ones overrule them
    tone: bool = False
    indicators: bool = False  # it gets a 0/1 column for each category

    @property
    def is_one_file(self) -> bool:
        return all(each.source is self.readings[0].source for each in self.readings)

    def files(self) -> list["Unsorted"]:
        """Each table in its own format. Other files, such as unreadable ones, are listed in a sheet."""
        groups = (list(group) for _, group in groupby(self.readings, lambda each: id(each.source)))
        return [
            replace(
                self, readings=group, format=own_format(group[0].layout.format) if group[0].source else "csv"
            )
            for group in groups
        ]

    @property
    def stem(self) -> str:
        if not self.is_one_file:
            return "files"
        return PurePosixPath(self.readings[0].name.removesuffix(".gz")).stem[:100] or "documents"

    @property
    def classifier(self) -> str:
        return self.readings[0].signature.classifier

    @property
    def notice(self) -> str | None:
        return next(filter(None, (reading.layout.notice for reading in self.readings)), None)

    def batches(self) -> Iterator["Batch"]:
        for table, reading in enumerate(self.readings):
            for batch in reading.batches():
                progress = (table + batch.progress) / len(self.readings)
                corrections = {} if self.is_kept else batch.corrections
                yield replace(batch, table=table, progress=progress, corrections=corrections)

    def csv_style(self) -> "CsvStyle":
        """That of the file, if it is CSV itself."""
        from ...export.delimited import CsvStyle
        from ...ingest.blocks import FIRST_BLOCK_BYTES, encoding_of, head, text_blocks

        reading = self.readings[0]
        if reading.layout.format not in ("csv", "tsv") or reading.source is None:
            return CsvStyle(self.separator or ",")
        separator = self.separator or (reading.layout.separator or ",")[0]
        style = CsvStyle(separator, _decimal_mark(reading, separator))
        start = head(reading.source, FIRST_BLOCK_BYTES)
        if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            style = style._replace(encoding="utf-16")  # Excel parts at tabs only in this encoding
        if _SEPARATOR_NOTE.match(next(text_blocks(reading.source)).data):
            style = style._replace(opening=f"sep={separator}\r\n")
            # Below such a note, Excel reads even marked UTF-8 in the local code page.
            if not start.isascii() and _can_spell(own := encoding_of(start, reading.name), self.categories):
                style = style._replace(encoding=own)
        return style


def open_unsorted(
    classifier: Classifier,
    sources: Sequence["Source"],
    options: ReadOptions,
    format: Output,
    *,
    guess: bool = False,
    indicators: bool = False,
) -> Unsorted:
    readings = open_readings(classifier, sources, options, "sort", guess=guess)
    return as_unsorted(classifier.head, readings, format, indicators)


def as_unsorted(head: Head, readings: Sequence["Reading"], format: Output, indicators: bool) -> Unsorted:
    categories = {name: head.taxonomy.groups.get(name, "") for name in head.categories}
    unsorted = Unsorted(
        readings, format, categories, head.multi_label, tone=head.settings.tone, indicators=indicators
    )
    first = readings[0]
    own = own_format(first.layout.format) if unsorted.is_one_file else "zip"
    if format == "zip" and own != "zip":
        raise Invalid(f"{first.name} is a table. Only documents can be sorted into folders; ask for a sheet.")
    if format == "same":
        unsorted = replace(unsorted, format="xlsx" if indicators and own == "zip" else own)
    if indicators:
        _check_indicators(unsorted)
    return unsorted


def _check_indicators(unsorted: Unsorted) -> None:
    if unsorted.format in ("json", "zip"):
        raise Invalid("Only a sheet can have a 0/1 column for each category. Ask for csv, xlsx or jsonl.")
    if len(unsorted.categories) > limits.INDICATORS:
        raise TooLarge(f"A sheet can have 0/1 columns for at most {limits.INDICATORS:,} categories.")
    is_unnamed = any(each.layout.format in WORKBOOKS and not each.layout.header for each in unsorted.readings)
    if unsorted.format == "xlsx" and unsorted.is_one_file and is_unnamed:
        raise Invalid(
            "The sheet has no row of column names, which 0/1 columns need. Add one, or ask for csv."
        )


def own_format(read_as: str) -> Output:
    """The nearest that Sortwell writes to the format of a file."""
    return _OWN_FORMATS.get(read_as, "csv")


def _decimal_mark(reading: "Reading", separator: str) -> str:
    """Spreadsheets part cells by semicolons where the comma is taken by numbers."""
    rows = next(reading.batches()).cells[:_ROWS_LOOKED_AT]
    cells = (cell for row in rows for cell in row if isinstance(cell, str))
    return decimal_mark_of(cells, "," if separator == ";" else ".")


def _can_spell(encoding: str, names: Iterable[str]) -> bool:
    return all(name.encode(encoding, "replace").decode(encoding) == name for name in names)
