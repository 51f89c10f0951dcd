"""Sorting a staged file as a job: split it, sort each part, join. Each step that is done is a checkpoint."""

import tempfile
from collections.abc import Callable, Iterator

import msgspec
from msgspec.structs import replace

from ...errors import Conflict, NotFound
from ...jobs import state as jobs
from ...jobs.leases import Lease, Suspend
from ...jobs.runners import Ticket
from ...records.documents import Document
from ...records.imports import ImportSummary
from ...records.results import Result
from ...repository.classifier import Classifier
from ...repository.erasures import any_erased
from ...repository.fingerprints import document_keys
from ...repository.models import ModelLost
from ...repository.sealing import get_sealed, put_file, seal
from ...repository.tallies import file_tally_key, store_tally
from ..classifying import Sorter, open_sorter
from ..encoders import Encoders
from ..imports.uploads import staged_sources
from ..training.trainer import Trainer
from .files import Sorted, sort_documents
from .outputs import SortSummary, write_sorted
from .tallying import Tallier
from .unsorted import Unsorted, open_unsorted

_PART_DOCUMENTS = 4000
_PART_CHARACTERS = 8_000_000
# One runner sorts this many parts sooner than others could be started.
_PARTS_ALONE = {True: 1, False: 20}  # by whether the model needs the encoder
_FAN_OUT_SECONDS = 1800.0
_SPLIT_SHARE, _SORT_SHARE = 0.1, 0.75  # of the progress


def run_sort(
    trainer: Trainer, task: jobs.Sort, lease: Lease, fan_out: Callable[[Ticket, int], None] | None
) -> SortSummary:
    from ..imports.extraction import extract_ahead

    classifier, id = trainer.classifier, lease.job.id
    with staged_sources(classifier, task.upload) as sources:
        unsorted = open_unsorted(classifier, sources, task.options, task.format, guess=task.previewed)
        extract_ahead(classifier, unsorted.readings, lease, _SPLIT_SHARE)
        if task.parts is None:
            sorter = open_sorter(trainer)
            sizes: list[int] = []
            for documents, progress in _parts(unsorted):
                classifier.store.put(_key(classifier, id, f"texts/{len(sizes)}"), seal(documents))
                sizes.append(len(documents))
                lease.advance(_SPLIT_SHARE * progress)
            head, parts = classifier.head, len(sizes)
            task = replace(
                task,
                model=sorter.ref,
                parts=parts,
                part_rows=tuple(sizes),
                revision=head.revision,
                identities=head.taxonomy.renamed_identities(),
            )
            lease.confirm(task=task)
            if fan_out and parts > _PARTS_ALONE[sorter.model.encoder is not None]:
                raise Suspend(lambda ticket: fan_out(ticket, parts), _FAN_OUT_SECONDS)

        assert task.parts is not None
        # From the end, and looking again each time: others may still be at work from the beginning.
        while left := set(range(task.parts)) - _sorted_parts(classifier, id):
            _sort_part(classifier, trainer.encoders, id, task, max(left))
            lease.advance(_SPLIT_SHARE + _SORT_SHARE * (1 - (len(left) - 1) / task.parts))
            if lease.out_of_time:
                raise Suspend

        def joined() -> Sorted:
            results = _results(classifier, id, task)
            for batch in unsorted.batches():
                yield batch, [next(results) for _ in batch.documents]
                lease.advance(1 - (1 - _SPLIT_SHARE - _SORT_SHARE) * (1 - batch.progress))

        tallier = Tallier(classifier.head.taxonomy, task.revision)
        with tempfile.TemporaryFile() as out:
            summary = write_sorted(out, unsorted, tallier.watch(unsorted, joined()))
            out.seek(0)
            lease.confirm()
            put_file(classifier.store, result_key(classifier, id), out)
        store_tally(classifier, file_tally_key(classifier, id), tallier.tally())
    return summary


def sort_part(classifier: Classifier, encoders: Encoders, id: str, part: int) -> None:
    """One step of a split job, for a runner that was handed only this step. Safe to run twice."""
    record = jobs.load(classifier, id)
    if record and isinstance(record.job.task, jobs.Sort) and not record.job.over:
        _sort_part(classifier, encoders, id, record.job.task, part)


def progress_of(classifier: Classifier, job: jobs.Job) -> float:
    """While other runners sort the parts, the job's own record stands still."""
    if job.state == "queued" and isinstance(job.task, jobs.Sort) and job.task.parts:
        share = len(_sorted_parts(classifier, job.id)) / job.task.parts
        return max(job.progress, _SPLIT_SHARE + _SORT_SHARE * share)
    return job.progress


def finished_sort(classifier: Classifier, job: jobs.Job) -> tuple[jobs.Sort, SortSummary]:
    """Of a job whose file may be shown."""
    if not isinstance(job.task, jobs.Sort):
        raise NotFound("This job sorts no file.")
    if job.state != "done":
        raise job.failure() if job.over else Conflict("The file is still being sorted. Wait for the job.")
    texts = (document_keys(part_texts(classifier, job.id, part)) for part in range(job.task.parts or 0))
    if job.task.people and any_erased(classifier, job.task.revision, texts):
        raise NotFound("This file is no longer kept, because texts have been deleted since. Sort it again.")
    return job.task, msgspec.convert(job.result, SortSummary)


def send_unsure_to_review(classifier: Classifier, job: jobs.Job) -> ImportSummary:
    """Store the rows that the model was not sure of as uncategorised documents."""
    from ..imports.importing import import_documents

    id, (task, summary) = job.id, finished_sort(classifier, job)
    doubtful = [
        Document(document.text, fields=document.fields)
        for document, result in sorted_rows(classifier, id, task)
        if result.verdict != "sure" and result.reason != "empty"
    ]
    if not doubtful:
        raise Conflict("Every row of this file was sorted with confidence, so there is nothing to review.")
    return import_documents(classifier, doubtful, f"Unsure rows of {summary.filename}", copied=True)


def sorted_rows(classifier: Classifier, id: str, task: jobs.Sort) -> Iterator[tuple[Document, Result]]:
    documents = (each for part in range(task.parts or 0) for each in part_texts(classifier, id, part))
    return zip(documents, _results(classifier, id, task), strict=True)


def first_texts(classifier: Classifier, id: str) -> list[str]:
    """Those of the first part of a sorted file that has rows."""
    return [each.text for each in part_texts(classifier, id, 0) if each.text.strip()]


def result_key(classifier: Classifier, id: str) -> str:
    return _key(classifier, id, "result")


def _parts(unsorted: Unsorted) -> Iterator[tuple[list[Document], float]]:
    part: list[Document] = []
    characters = 0
    for batch in unsorted.batches():
        for document in batch.documents:
            part.append(document)
            characters += len(document.text)
            if len(part) >= _PART_DOCUMENTS or characters >= _PART_CHARACTERS:
                yield part, batch.progress
                part, characters = [], 0
    if part:
        yield part, 1.0


def _sort_part(classifier: Classifier, encoders: Encoders, id: str, task: jobs.Sort, part: int) -> None:
    assert task.model is not None
    try:
        sorter = Sorter(classifier, task.model, encoders)
    except ModelLost:
        raise Conflict("The model that began this file is no longer kept. Sort the file again.") from None
    results = sort_documents(
        sorter, part_texts(classifier, id, part), task.format, task.top, people=task.people
    )
    classifier.store.put(_key(classifier, id, f"results/{part}"), seal(results))


def _sorted_parts(classifier: Classifier, id: str) -> set[int]:
    prefix = _key(classifier, id, "results/")
    return {int(entry.key.removeprefix(prefix)) for entry in classifier.store.list(prefix)}


def part_texts(classifier: Classifier, id: str, part: int) -> list[Document]:
    return get_sealed(classifier.store, _key(classifier, id, f"texts/{part}"), list[Document])


def _results(classifier: Classifier, id: str, task: jobs.Sort) -> Iterator[Result]:
    for part in range(task.parts or 0):
        yield from get_sealed(classifier.store, _key(classifier, id, f"results/{part}"), list[Result])


def _key(classifier: Classifier, id: str, name: str) -> str:
    return classifier.key("tmp", f"batches/{id}/{name}")
