"""Loose documents as one table: a row for each file, with its subfolder as its category."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ...errors import SortwellError, TooLarge, Unreadable
from ...records.documents import Document
from ...records.imports import DOCUMENTS_FORMAT, Layout, Problem, ReadOptions
from ..batches import Batch, Purpose, Reading, fault_of
from ..blocks import BLOCK_BYTES, AllTooLarge
from ..sources import Source
from .text import plain_text

_FILES_A_BATCH = 200
# Folders that part a data set, and hold the categories' folders.
SPLITS = frozenset({"train", "training", "test", "testing", "dev", "val", "valid", "validation"})


@dataclass(frozen=True)
class LooseFile:
    source: Source
    format: str
    error: SortwellError | None = None  # why it is already known to be unreadable


class Extracted(NamedTuple):
    text: str
    fault: str | None = None


class DocumentReading(Reading):
    def __init__(
        self, name: str, files: list[LooseFile], options: ReadOptions, purpose: Purpose, alone: bool
    ):
        """A file that came `alone` is read at once, so that its fault is an error, not a skipped row."""
        self.name, self._files, self._purpose = name, files, purpose
        self._only_text = _text_of(files[0]) if alone else None
        self.texts: Callable[[], Iterator[Extracted]] | None = None  # for a caller who has kept them
        if options.category is not None or options.category_columns == ():
            self._categories = [(options.category or "").strip()] * len(files)
        else:
            self._categories = folder_categories([file.source.parts[:-1] for file in files])
        self.layout = Layout(
            format=DOCUMENTS_FORMAT,
            sheets=[],
            sheet=None,
            header=True,
            columns=["file", "text", "category" if purpose == "teach" else "problem"],
            text_columns=["text"],
            category_columns=["category"] if purpose == "teach" and any(self._categories) else [],
            multi_label=False,
            doubts={},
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
        while done < len(self._files):
            batch, done = self._batch(done, texts)
            yield batch

    def _batch(self, done: int, texts: Iterator[Extracted]) -> tuple[Batch, int]:
        documents: list[Document] = []
        rows, problems, cells, sources, unreadable, length = [], [], [], [], {}, 0
        for file in self._files[done : done + _FILES_A_BATCH]:
            category = self._categories[done] if self._purpose == "teach" else ""
            done += 1
            text, fault = next(texts)
            blank = not fault and not text.strip()
            document = Document(text, (category,) if category else ())
            fault = fault or fault_of(document)
            if fault and self._purpose == "teach":
                problems.append(Problem(done, fault, file.source.name))
                continue
            if fault and not blank:
                unreadable[len(documents)] = fault
            document = Document("") if fault else document
            documents.append(document)
            rows.append(done)
            cells.append([file.source.name, document.text, fault or category])
            sources.append(file.source)
            length += len(document.text)
            if length > BLOCK_BYTES:
                break
        return Batch(documents, rows, problems, cells, done / len(self._files), sources, unreadable), done


def _text_of(file: LooseFile) -> str:
    if file.error:
        raise file.error
    match file.format:
        case "pdf":
            from .pdf import pdf_text

            text = pdf_text(file.source)
        case "docx":
            from .docx import docx_text

            text = docx_text(file.source)
        case "eml":
            from .mail import mail_text

            text = mail_text(file.source)
        case "html":
            from .html import html_text

            text = html_text(plain_text(file.source, markup=True))
        case _:
            text = plain_text(file.source)
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def folder_categories(folders: list[list[str]]) -> list[str]:
    """The first folder in which the paths differ. A top folder that holds every file is no category."""
    depth = 0
    while True:
        names = {path[depth].casefold() for path in folders if len(path) > depth}
        goes_deeper = any(len(path) > depth + 1 for path in folders)
        if not goes_deeper or not (len(names) == 1 or names <= SPLITS):
            break
        depth += 1
    if depth == 0 and len(names) == 1 and all(folders):
        return [""] * len(folders)
    return [path[depth].strip() if len(path) > depth else "" for path in folders]
