"""Loose documents as one table: a row for each file, with its subfolder as its category."""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ...errors import SortwellError, TooLarge, Unreadable
from ...records.documents import Document
from ...records.imports import DOCUMENTS_FORMAT, Layout, Problem, ReadOptions
from ...records.results import Correction
from ...records.sorted_files import NAME_JOINT
from ..batches import Batch, Purpose, Reading, fault_of
from ..blocks import BLOCK_BYTES, AllTooLarge
from ..sources import Source
from .text import plain_text

_FILES_A_BATCH = 200
_BATCH_SECONDS = 1.0  # scans take seconds each, and a preview can stop only between batches


@dataclass(frozen=True)
class LooseFile:
    source: Source
    format: str
    error: SortwellError | None = None  # why it is already known to be unreadable
    correction: Correction | None = None  # of a sorted document that a person has moved
    folder: str = ""  # the category that its place gives it


class Extracted(NamedTuple):
    text: str
    fault: str | None = None


class DocumentReading(Reading):
    def __init__(
        self,
        name: str,
        files: list[LooseFile],
        options: ReadOptions,
        purpose: Purpose,
        alone: bool,
        *,
        moved: bool = False,
    ):
        """A file that came `alone` is read at once, so that its fault is an error, not a skipped row.

        `moved` says that they are sorted documents, whose categories are their corrections.
        """
        self.name, self._files, self._purpose = name, files, purpose
        self._every_row = purpose == "sort" or options.every_row
        self._only_text = _text_of(files[0]) if alone else None
        self.texts: Callable[[], Iterator[Extracted]] | None = None  # for a caller who has kept them
        self._categories = [
            _categories(
                options.of_file(file.source.name),
                file.correction.categories if file.correction else [file.folder],
            )
            for file in files
        ]
        self.layout = Layout(
            format=DOCUMENTS_FORMAT,
            sheets=[],
            sheet=None,
            header=True,
            columns=["file", "text", "category" if purpose == "teach" else "problem"],
            text_columns=["text"],
            category_columns=["category"] if purpose == "teach" and any(self._categories) else [],
            multi_label=purpose == "teach" and any(len(names) > 1 for names in self._categories),
            doubts={},
            corrections=moved,
        )

    def __len__(self) -> int:
        return len(self._files)

    def extract(self, start: int = 0) -> Iterator[Extracted]:
        """The text of each file from this one on. It is the slow part of reading."""
        for file in self._files[start:]:
            try:
                yield Extracted(self._only_text or _text_of(file))
            except AllTooLarge:
                raise
            except (Unreadable, TooLarge) as error:
                yield Extracted("", error.detail)

    def batches(self) -> Iterator[Batch]:
        done, texts = 0, self.texts() if self.texts else self.extract()
        while True:
            batch, done = self._batch(done, texts)
            yield batch
            if done == len(self._files):
                return

    def _batch(self, done: int, texts: Iterator[Extracted]) -> tuple[Batch, int]:
        documents: list[Document] = []
        problems: list[Problem] = []
        rows, cells, sources, unreadable, length = [], [], [], {}, 0
        corrections, end = {}, time.monotonic() + _BATCH_SECONDS
        for file in self._files[done : done + _FILES_A_BATCH]:
            if (documents or problems) and (length > BLOCK_BYTES or time.monotonic() > end):
                break
            categories = self._categories[done] if self._purpose == "teach" else ()
            done += 1
            text, fault = next(texts)
            blank = not fault and not text.strip()
            document = Document(text, categories)
            fault = fault or fault_of(document)
            if fault and not self._every_row:
                problems.append(Problem(done, fault, file.source.name))
                continue
            if fault and not blank:
                unreadable[len(documents)] = fault
            document = Document("") if fault else document
            documents.append(document)
            rows.append(done)
            cells.append([file.source.name, document.text, fault or NAME_JOINT.join(categories)])
            if file.correction:
                corrections[done] = file.correction
            sources.append(file.source)
            length += len(document.text)
        progress = done / len(self._files) if self._files else 1.0
        batch = Batch(
            documents, rows, problems, cells, progress, sources, unreadable, corrections=corrections
        )
        return batch, done


def overrules_folders(options: ReadOptions) -> bool:
    return options.category is not None or options.category_columns == ()


def _categories(options: ReadOptions, folders: list[str]) -> tuple[str, ...]:
    return tuple(filter(None, [(options.category or "").strip()] if overrules_folders(options) else folders))


def _text_of(file: LooseFile) -> str:
    if file.error:
        raise file.error
    match file.format:
        case "pdf":
            from .pdf import pdf_text

            text = pdf_text(file.source)
        case "picture":
            from .pictures import picture_text

            text = picture_text(file.source)
        case "docx":
            from .docx import docx_text

            text = docx_text(file.source)
        case "eml":
            from .mail import mail_text

            text = mail_text(file.source)
        case "emlx":
            from .mail import apple_mail_text

            text = apple_mail_text(file.source)
        case "msg":
            from .outlook import outlook_text

            text = outlook_text(file.source)
        case "xlsx" | "xls" | "ods":
            from .workbook import workbook_text

            text = workbook_text(file.source, file.format)
        case "html":
            from .html import html_text

            text = html_text(plain_text(file.source, markup=True))
        case _:
            text = plain_text(file.source)
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)
