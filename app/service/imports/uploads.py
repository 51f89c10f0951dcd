"""Staged uploads: files that wait in the store for a preview or a job. They are one object, end to end."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import NamedTuple

from ...errors import Conflict, Damaged, Invalid, NotFound, TooLarge
from ...formats.jobs import present_upload
from ...ingest.sources import Source
from ...jobs import state as jobs
from ...records import limits
from ...records.ids import is_id, new_id
from ...records.imports import ReadOptions
from ...repository.classifier import Classifier
from ...repository.files import Part
from ...repository.lifecycle import marker
from ...repository.sealing import damaged, get_file, get_sealed, put_file, seal
from ...stores.protocol import UploadLink
from .slices import slice_source


class Upload(NamedTuple):
    files: list[Part]
    revision: int = 0  # of the head, when it was staged
    job: str | None = None  # the last one that took it
    options: ReadOptions = ReadOptions()  # with which it was imported
    sender: str = ""  # the seat from which it came


def stage(classifier: Classifier, sources: Sequence[Source]) -> str:
    id = _announce(classifier, [Part(source.name, source.size) for source in sources])
    put_sources(classifier, _key(classifier, id, "bytes"), sources)
    return id


def put_sources(classifier: Classifier, key: str, sources: Sequence[Source]) -> None:
    if len(sources) == 1:
        with sources[0].open() as file:
            put_file(classifier.store, key, file)
        return
    with tempfile.TemporaryFile() as joined:
        for source in sources:
            with source.open() as file:
                shutil.copyfileobj(file, joined)
        joined.seek(0)
        put_file(classifier.store, key, joined)


def invite(classifier: Classifier, files: list[Part]) -> tuple[str, UploadLink]:
    """Let a client send these files, joined in order, straight to the store."""
    id = _announce(classifier, files)
    link = classifier.store.upload_link(_key(classifier, id, "bytes"), sum(file.size for file in files))
    if link is None:
        raise Conflict("This store takes no direct uploads. Send the file itself as the form field “file”.")
    return id, link


def find_upload(classifier: Classifier, id: str) -> Upload:
    """One that the caller may not read is as unknown as one that was never sent."""
    with suppress(NotFound):
        if is_id(id):
            upload = get_sealed(classifier.store, _key(classifier, id, "files"), Upload, present_upload)
            if classifier.caller.may_read_file(upload.sender):
                return upload
    raise NotFound("There is no such upload. Uploads are kept for a week; send the file again.")


def name_of(classifier: Classifier, id: str) -> str:
    try:
        files = find_upload(classifier, id).files
    except (NotFound, Damaged):
        return "A file"
    return files[0].name if len(files) == 1 else f"{len(files):,} files"


def staged_sources(classifier: Classifier, id: str) -> AbstractContextManager[list[Source]]:
    files = find_upload(classifier, id).files
    return stored_sources(classifier, _key(classifier, id, "bytes"), files)


@contextmanager
def stored_sources(classifier: Classifier, key: str, files: Sequence[Part]) -> Iterator[list[Source]]:
    with tempfile.TemporaryFile() as joined:
        try:
            get_file(classifier.store, key, joined)
        except NotFound:
            if key.startswith(classifier.key("data", "")):
                raise damaged(key, "missing") from None
            raise Conflict(
                "The upload has not arrived in the store. Send the file to its link first."
            ) from None
        if joined.tell() != sum(file.size for file in files):
            raise Invalid("The upload does not have the size that was announced. Send the file again.")
        sources, start = [], 0
        for name, size in files:
            sources.append(slice_source(name, joined, start, size))
            start += size
        yield sources


def note_job(classifier: Classifier, job: str, task: jobs.Import | jobs.Sort) -> None:
    upload = find_upload(classifier, task.upload)._replace(job=job)
    if isinstance(task, jobs.Import):
        upload = upload._replace(options=task.options)
    classifier.store.put(_key(classifier, task.upload, "files"), seal(upload))


def discard(classifier: Classifier, id: str) -> None:
    """Drop an upload. A classifier that was made only to hold it goes too."""
    job = find_upload(classifier, id).job
    if job and (record := jobs.load(classifier, job)) and not record.job.over:
        raise Conflict("This file is being added or sorted just now. Wait until that is done.")
    classifier.store.delete(_key(classifier, id, part) for part in ("bytes", "bytes-checksum", "files"))
    if classifier.head.provisional and not any(classifier.store.list(classifier.key("tmp", "uploads/"))):
        classifier.update(lambda head: marker(head) if head.provisional else head)


def _announce(classifier: Classifier, files: list[Part]) -> str:
    if sum(file.size for file in files) > limits.FILE_BYTES or len(files) > limits.ARCHIVE_FILES:
        raise TooLarge(
            f"An upload can be at most {limits.FILE_BYTES // limits.MB:,} MB, in at most "
            f"{limits.ARCHIVE_FILES:,} files. Send it in parts."
        )
    id = new_id()
    upload = Upload(files, revision=classifier.head.revision, sender=classifier.caller.seat)
    classifier.store.put(_key(classifier, id, "files"), seal(upload))
    return id


def _key(classifier: Classifier, id: str, part: str) -> str:
    return classifier.key("tmp", f"uploads/{id}-{part}")
