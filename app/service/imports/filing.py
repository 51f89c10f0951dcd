"""Entering an import's rows in the table. A file that comes again takes the place of its earlier version."""

import time
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from msgspec import UnsetType
from msgspec.structs import replace
from xxhash import xxh3_64

from ...errors import TooLarge
from ...records import limits
from ...records.documents import Document
from ...records.imports import Problem, cell_text
from ...repository.classifier import Classifier
from ...repository.files import (
    BLANK,
    Original,
    Rows,
    kept_files,
    load_rows,
    new_file_key,
    present_files,
    store_rows,
)
from ...repository.fingerprints import as_array
from ...repository.head import FileRef, Head
from ...repository.segments import Numbers
from ...stores.pieces import PIECE_BYTES, cut
from ..recording import RowRecorder, has_text
from .intake import Intake
from .overlap import overlap_notes
from .replacing import withdraw
from .uploads import put_sources

if TYPE_CHECKING:
    from ...ingest.reading import Batch, Reading
    from ...ingest.sources import Source

_MOST_HASHED = 100  # files; more are told by their names and sizes


class Filing:
    """A file that is kept has an `original`. Of anything else, only the rows without a category count."""

    def __init__(self, intake: Intake, checksum: int = 0, original: Original | None = None) -> None:
        self._intake, self._checksum, self._original = intake, checksum, original
        self._classifier, self._head = intake.draft.classifier, intake.draft.head
        self._recorder = RowRecorder(with_columns=original is not None)
        self._counts: list[int] = []  # how many rows each stands for
        self._same_file = next((each for each in self._files if checksum and each.checksum == checksum), None)
        intake.is_kept, intake.is_again = original is not None, self._same_file is not None

    @property
    def _files(self) -> list[FileRef]:
        return present_files(self._head.memory.files.values())[::-1]

    def take_documents(self, documents: Sequence[Document]) -> None:
        keys = self._intake.take(documents, range(1, len(documents) + 1))
        self._recorder.add_documents(documents, keys)
        self._note_counting(documents, keys)

    def take_batch(self, readings: Sequence["Reading"], batch: "Batch", file: str | UnsetType) -> None:
        self._intake.skip([replace(each, file=each.file or file) for each in batch.problems])
        if self._original is None:
            keys = self._intake.take(batch.documents, batch.rows, file, batch.corrections)
        else:
            keys = self._take_every_row(batch, file)
        if readings[batch.table].manifest is None:  # an exported classifier brings its own files
            self._recorder.add_batch(readings, batch, keys)
            self._note_counting(batch.documents, keys)

    def finish(self, name: str, sources: Sequence["Source"] = ()) -> dict[str, FileRef]:
        """The entry for the head, if it needs one."""
        intake, version = self._intake, self._intake.summary.id
        rows = self._recorder.rows(self._original)
        if not rows.keys.any() or not (any(self._counts) or self._checksum):
            return {}
        earlier = self._same_file or same_rows(
            self._classifier, self._files, self._recorder.fingerprint, rows
        )
        rows = replace(rows, packed_keys=self._counted_keys(rows).tobytes())
        ref = FileRef(
            id=earlier.id if earlier else version,
            name=name,
            created=time.time(),
            stamp=intake.draft.stamp,
            kept=self._original is not None,
            rows=len(rows.keys),
            first_row=intake.next_number,
            sender=self._classifier.caller.seat,
            checksum=self._checksum,
            fingerprint=self._recorder.fingerprint,
        )
        if ref.kept:
            ref, intake.summary.file = self._with_content(ref, sources), ref.id
            if earlier and earlier.kept:
                intake.summary.notes.append(f"It has the rows of “{earlier.name}”, and takes its place.")
            else:
                intake.summary.notes += overlap_notes(self._classifier, rows.keys)
        if earlier and not ref.kept and not earlier.kept and earlier.rows > ref.rows:
            ref = replace(
                ref, key=earlier.key, rows=earlier.rows
            )  # a row that has been labelled is still one
        elif ref.rows:
            ref = replace(ref, key=store_rows(self._classifier, new_file_key(self._classifier), rows))
        if earlier:
            withdraw(intake, ref, labels=earlier is self._same_file)
        return {version: ref}

    def _take_every_row(self, batch: "Batch", file: str | UnsetType) -> list[int]:
        readable = [at for at, each in enumerate(batch.documents) if has_text(each)]
        problems = []
        for at in sorted({*range(len(batch.documents))}.difference(readable)):
            if at in batch.unreadable or any(cell_text(cell).strip() for cell in batch.cells[at]):
                cause = batch.unreadable.get(at, "The text is blank.")
                problems.append(Problem(batch.rows[at], cause, batch.files[at].name if batch.files else file))
        self._intake.skip(problems)
        documents, rows = [batch.documents[at] for at in readable], [batch.rows[at] for at in readable]
        keys = dict(zip(readable, self._intake.take(documents, rows, file, batch.corrections), strict=True))
        return [keys.get(at, BLANK) for at in range(len(batch.documents))]

    def _note_counting(self, documents: Sequence[Document], keys: Sequence[int]) -> None:
        """A document with an id is counted by itself. An exported sheet says how often a row came."""
        self._counts += [
            1 if self._original else each.repeats * (key != BLANK and not each.label and each.id is None)
            for each, key in zip(documents, keys, strict=True)
        ]

    def _counted_keys(self, rows: Rows) -> Numbers:
        if sum(self._counts) > limits.ROWS:
            raise TooLarge(
                f"An import can have at most {limits.ROWS:,} rows, with its repeats. Send it in parts."
            )
        keys = rows.keys.repeat(self._counts)
        stand_ins = self._intake.stand_ins() if len(keys) else {}
        return as_array(stand_ins.get(key, key) for key in keys.tolist()) if stand_ins else keys

    def _with_content(self, ref: FileRef, sources: Sequence["Source"]) -> FileRef:
        ref = replace(ref, size=sum(each.size for each in sources))
        check_room(self._head, [ref])
        if self._same_file and self._same_file.content:
            return replace(ref, content=self._same_file.content)
        key = new_content_key(self._classifier)
        put_sources(self._classifier, key, sources)
        return replace(ref, content=key)


def new_content_key(classifier: Classifier) -> str:
    return f"{new_file_key(classifier)}-bytes"


def same_rows(
    classifier: Classifier, files: Iterable[FileRef], fingerprint: int, rows: Rows
) -> FileRef | None:
    """The file that has the same texts as often, and agrees on every column that both have."""
    for ref in files:
        if ref.key and ref.fingerprint == fingerprint:
            theirs = load_rows(classifier, ref.key).digests
            if all(theirs[name] == rows.digests[name] for name in theirs.keys() & rows.digests.keys()):
                return ref
    return None


def checksum_of(sources: Sequence["Source"], readings: Sequence["Reading"]) -> int:
    """Another sheet of the same workbook is another file."""
    checksum = xxh3_64(repr([reading.layout.sheet for reading in readings]).encode())
    for source in sources:
        checksum.update(repr((source.name if len(sources) > 1 else "", source.size)).encode())
        if len(sources) <= _MOST_HASHED:
            with source.open() as file:
                for piece in cut(file, PIECE_BYTES):
                    checksum.update(piece)
    return checksum.intdigest()


def check_room(head: Head, added: Sequence[FileRef]) -> None:
    files = {each.id: each for each in (*kept_files(head), *added) if each.kept}.values()
    for used, most, what in (
        (len(files), limits.KEPT_FILES, "files"),
        (sum(each.size for each in files) / limits.MB, limits.KEPT_BYTES // limits.MB, "MB of files"),
        (sum(each.rows for each in files), limits.KEPT_ROWS, "rows"),
    ):
        if used > most:
            raise TooLarge(
                f"A classifier can keep at most {most:,} {what}, and nothing was added. "
                "Delete a file that you no longer need, or sort this one without keeping it."
            )
