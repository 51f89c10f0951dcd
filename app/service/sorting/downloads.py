"""A person's own file with today's answers. A small one is written at once, and a large one by a job."""

import dataclasses
import shutil
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO

import msgspec
import numpy as np
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from ...engine.arrays import Keys
from ...errors import Conflict, NotFound
from ...jobs import state as jobs
from ...records.access import allows
from ...records.limits import MB
from ...records.results import Result
from ...repository.classifier import Classifier
from ...repository.erasures import any_erased
from ...repository.files import Rows, find_file, load_rows
from ...repository.fingerprints import document_keys
from ...repository.head import FileRef
from ...repository.sorted_files import has_lines, part_texts
from ...repository.texts import stored_texts
from ..classifying import Sorter, open_sorter
from ..imports.code_frames import frames_apart
from ..imports.uploads import stored_sources
from ..table.rows import stored_documents
from ..training.trainer import Trainer
from . import parts
from .files import Sorted
from .outputs import SortSummary, write_sorted
from .unsorted import Unsorted, as_unsorted

_SMALL_BYTES, _SMALL_ROWS = 2 * MB, 1000
_NO_ANSWERS = "The classifier cannot sort yet, so this is the file as it was sent."


def readable_file(classifier: Classifier, id: str) -> FileRef:
    """A kept file, for a caller who may have all its columns. To others it is as unknown as any other."""
    ref = find_file(classifier.head, id)
    if not classifier.caller.may_read_file(ref.sender):
        raise NotFound("This file may hold private columns. Only its sender and the owner can download it.")
    if ref.content is None:
        raise Conflict(f"Only the texts of “{ref.name}” are here, and not the file itself. Add it again.")
    return ref


def is_small(ref: FileRef) -> bool:
    return ref.size <= _SMALL_BYTES and ref.rows <= _SMALL_ROWS


def write_kept(trainer: Trainer, task: jobs.Resort, out: IO[bytes]) -> SortSummary:
    """Here and now, with no write to the store."""
    classifier = trainer.classifier
    ref = readable_file(classifier, task.file or "")
    if not classifier.head.can_answer:
        return _write_as_sent(classifier, ref, out)
    sorter = open_sorter(trainer)
    sorter.keep_vectors()
    results = (
        result
        for numbers in parts.in_parts(document_numbers(classifier, ref), ref.size // max(ref.rows, 1))
        for result in parts.sort_texts(
            sorter, task, parts.without_ids(stored_documents(classifier, numbers))
        ).results
    )
    with open_kept(classifier, ref, task) as unsorted:
        batches = aligned(unsorted, load_rows(classifier, ref.key), results, trainer.jobs.report_progress)
        return write_sorted(out, unsorted, batches)


def written_today(trainer: Trainer, task: jobs.Resort, seconds: float) -> jobs.Job:
    """The job that writes this file with every change so far. It is started unless one has done so."""
    queue, sorter = trainer.jobs, open_sorter(trainer)
    if task.job and _is_unchanged(sorter, queue.finished_sort(task.job), task):
        return queue.find(task.job)
    head = sorter.classifier.head
    state = task, sorter.version, head.changes, head.segments, head.category_history, head.memory.files
    id = xxh3_64_hexdigest(msgspec.json.encode(state))
    record = queue.load(id)
    if record is None or record.job.state == "failed":
        queue.enqueue(_writing_job(trainer, id, replace(task, model=sorter.ref)), record)
    if (job := queue.wait_for(id, seconds)).state == "failed":
        raise job.failure()
    return job


def refuse_if_erased(classifier: Classifier, job: str, task: jobs.Sort) -> None:
    """Nobody has asked to keep this file, so it must not show a deleted text."""
    texts = (document_keys(part_texts(classifier, job, part)) for part in range(task.parts or 0))
    if allows(classifier.caller.level, "teach") and any_erased(classifier, task.revision, texts):
        raise NotFound("This file is no longer kept, because texts have been deleted since. Sort it again.")


def document_numbers(classifier: Classifier, ref: FileRef) -> Keys:
    """The number of the document that has each row's text. No document has 0."""
    texts = stored_texts(classifier)
    return np.append(texts.numbers, np.uint64(0))[texts.follow(load_rows(classifier, ref.key).keys)]


@contextmanager
def open_kept(classifier: Classifier, ref: FileRef, task: jobs.Resort) -> Iterator[Unsorted]:
    from ...ingest.reading import read

    original, head = load_rows(classifier, ref.key).original, classifier.head
    assert ref.content is not None
    assert original is not None
    remembered = replace(original.remembered, classifier=head.id, classifier_name=head.settings.name)
    with stored_sources(classifier, ref.content, original.parts) as sources:
        _, readings = frames_apart(read(sources, original.options, purpose="teach", remembered=remembered))
        unsorted = as_unsorted(head, readings, task.format or "same", task.indicators)
        yield dataclasses.replace(unsorted, is_kept=True)


def aligned(
    unsorted: Unsorted, rows: Rows, results: Iterator[Result], on_progress: Callable[[float], None]
) -> Sorted:
    """Pairs by a row's place in the file, so that no answer shifts if a later release reads other rows."""
    noted = zip(rows.lines, results, strict=True)
    line, result = next(noted, (None, None))
    for batch in unsorted.batches():
        paired = []
        for number, document in zip(batch.rows, batch.documents, strict=True):
            while line is not None and line < (batch.table, number):
                line, result = next(noted, (None, None))
            own = result if result and line == (batch.table, number) else Result("none", [], "left_out", [])
            if own.reason == "left_out" and not document.text.strip():
                own = replace(own, reason="empty")
            paired.append(own)
        yield batch, paired
        on_progress(batch.progress)


def _writing_job(trainer: Trainer, id: str, task: jobs.Resort) -> jobs.Job:
    """If the first job did not note where in the file each row is, its upload is sorted from the start."""
    job = jobs.Job(id=id, task=task, caller=trainer.classifier.caller, created=time.time())
    if task.job is None or has_lines(trainer.classifier, task.job):
        return job
    first = trainer.jobs.finished_sort(task.job)
    again = jobs.Sort(
        first.upload,
        first.options,
        task.format or first.format,
        task.top,
        task.people,
        first.previewed,
        task.indicators,
    )
    return replace(job, task=again, caller=trainer.jobs.find(task.job).caller)


def _write_as_sent(classifier: Classifier, ref: FileRef, out: IO[bytes]) -> SortSummary:
    original = load_rows(classifier, ref.key).original
    with stored_sources(classifier, ref.content or "", original.parts if original else ()) as sources:
        if len(sources) == 1:
            name = PurePosixPath(sources[0].name).name
            with sources[0].open() as file:
                shutil.copyfileobj(file, out)
        else:
            name = "files.zip"
            with zipfile.ZipFile(out, "w") as archive:
                for source in sources:
                    path = "/".join(part for part in source.parts if part != "..")
                    with source.open() as file, archive.open(path, "w") as entry:
                        shutil.copyfileobj(file, entry)
    return SortSummary(name, ref.rows, notice=_NO_ANSWERS)


def _is_unchanged(sorter: Sorter, first: jobs.Sort, task: jobs.Resort) -> bool:
    """Whether the file as it was first sorted is still right."""
    changes = first.model and first.model.changes
    then = first.version, changes, first.people, first.indicators
    return then == (sorter.version, sorter.classifier.head.changes, task.people, task.indicators)
