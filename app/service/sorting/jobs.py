"""The jobs that sort: an upload for the first time, and any rows again with today's answers."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ...engine.arrays import Keys
from ...jobs import state as jobs
from ...jobs.leases import Lease
from ...records.documents import Document
from ...records.results import Result
from ...repository.answers import Answers, joined, load_answers
from ...repository.checks import find_check, load_frame
from ...repository.classifier import Classifier
from ...repository.files import Rows, find_file, load_rows, store_rows
from ...repository.sealing import put_file, seal
from ...repository.sorted_files import answers_key, job_key, load_sorted_rows
from ...repository.texts import stored_texts
from ..classifying import Sorter, open_sorter
from ..imports.uploads import staged_sources
from ..recording import RowRecorder, row_keys
from ..table.drawing import complete_frame
from ..table.opening import keep_answers
from ..table.table import open_texts
from ..training.trainer import Trainer
from . import parts
from .downloads import aligned, document_numbers, open_kept
from .outputs import SortSummary, write_sorted
from .unsorted import Unsorted, open_unsorted


def run_sort(trainer: Trainer, task: jobs.Sort, lease: Lease, fan_out: parts.FanOut) -> SortSummary:
    classifier, id = trainer.classifier, lease.job.id
    with staged_sources(classifier, task.upload) as sources:
        unsorted = open_unsorted(
            classifier, sources, task.options, task.format, guess=task.previewed, indicators=task.indicators
        )
        _extract(classifier, unsorted, lease)
        if task.parts is None:
            sorter = open_sorter(trainer)
            task = parts.planned(task, sorter, _split(classifier, id, unsorted, lease), lease, fan_out)
        parts.sort_parts(classifier, trainer.encoders, task, lease)
        keep_answers(classifier, id, [Answers(task.version), *parts.sorted_answers(classifier, id, task)])
        return _write(classifier, task, unsorted, load_sorted_rows(classifier, id), lease)


def run_resort(
    trainer: Trainer, task: jobs.Resort, lease: Lease, fan_out: parts.FanOut
) -> SortSummary | None:
    classifier, id = trainer.classifier, lease.job.id
    if task.parts is None:
        sorter = (
            Sorter(classifier, task.model, trainer.encoders)
            if task.model
            else open_sorter(trainer, wait=False)
        )
        if task.job:
            sizes: Sequence[int] = trainer.jobs.finished_sort(task.job).part_rows
        else:
            numbers = _numbers_to_sort(sorter, task)
            sizes = parts.store_numbers(classifier, id, parts.in_parts(numbers, _mean_size(classifier)))
        task = parts.planned(task, sorter, sizes, lease, fan_out)
    parts.sort_parts(classifier, trainer.encoders, task, lease)
    answers, summary = [Answers(task.version), *parts.sorted_answers(classifier, id, task)], None
    classifier.refresh()
    if task.check:
        complete_frame(classifier, task.check, joined(answers[-1].version, answers))
    else:
        keep_answers(classifier, task.job, answers)
    if task.format and task.job:
        first = trainer.jobs.finished_sort(task.job)
        with staged_sources(classifier, first.upload) as sources:
            unsorted = open_unsorted(
                classifier, sources, first.options, task.format, guess=True, indicators=task.indicators
            )
            _extract(classifier, unsorted, lease)
            summary = _write(classifier, task, unsorted, load_sorted_rows(classifier, task.job), lease)
    elif task.format and task.file:
        ref = find_file(classifier.head, task.file)
        with open_kept(classifier, ref, task) as unsorted:
            _extract(classifier, unsorted, lease)
            summary = _write(classifier, task, unsorted, load_rows(classifier, ref.key), lease)
    parts.discard_parts(classifier, id, task)
    return summary


def _numbers_to_sort(sorter: Sorter, task: jobs.Resort) -> Keys:
    classifier = sorter.classifier
    texts = stored_texts(classifier)
    if task.file:
        return document_numbers(classifier, find_file(classifier.head, task.file))
    if task.check:
        frame = load_frame(classifier, find_check(classifier.head, task.check))
        places = texts.follow(frame.keys[np.array([not each for each in frame.labels])[frame.given]])
        return np.unique(texts.numbers[places[places >= 0]])
    known = load_answers(classifier, answers_key(classifier, None))
    return np.sort(
        texts.numbers[open_texts(sorter, texts, texts.keys) & known.lacks(texts.keys, sorter.version)]
    )


def _mean_size(classifier: Classifier) -> int:
    return sum(each.size for each in classifier.head.segments) // max(classifier.head.documents, 1)


def _extract(classifier: Classifier, unsorted: Unsorted, lease: Lease) -> None:
    from ..imports.extraction import extract_ahead

    extract_ahead(classifier, unsorted.readings, lease, parts.SPLIT_SHARE)


def _split(classifier: Classifier, id: str, unsorted: Unsorted, lease: Lease) -> list[int]:
    """Stores the file's texts and its rows. Returns the sizes of the parts."""
    recorder, sizes = RowRecorder(with_columns=True), list[int]()

    def documents() -> Iterator[Document]:
        for batch in unsorted.batches():
            recorder.add_batch(unsorted.readings, batch, row_keys(batch.documents))
            yield from batch.documents
            lease.advance(parts.SPLIT_SHARE * batch.progress)

    for part in _in_parts(documents()):
        classifier.store.put(job_key(classifier, id, f"texts/{len(sizes)}"), seal(part))
        sizes.append(len(part))
    store_rows(classifier, job_key(classifier, id, "rows"), recorder.rows())
    return sizes


def _in_parts(documents: Iterable[Document]) -> Iterator[list[Document]]:
    part, characters = list[Document](), 0
    for document in documents:
        part.append(document)
        characters += len(document.text)
        if len(part) >= parts.PART_DOCUMENTS or characters >= parts.PART_CHARACTERS:
            yield part
            part, characters = [], 0
    if part:
        yield part


def _write(
    classifier: Classifier, task: jobs.Sorting, unsorted: Unsorted, rows: Rows, lease: Lease
) -> SortSummary:
    id, left = lease.job.id, 1 - parts.SPLIT_SHARE - parts.SORT_SHARE
    results: Iterator[Result] = parts.sorted_results(classifier, id, task)
    with tempfile.TemporaryFile() as out:
        batches = aligned(unsorted, rows, results, lambda done: lease.advance(1 - left * (1 - done)))
        summary = write_sorted(out, unsorted, batches)
        out.seek(0)
        lease.confirm()
        put_file(classifier.store, job_key(classifier, id, "result"), out)
    return summary
