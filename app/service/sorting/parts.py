"""Answering many texts as a job: split them, sort each part, join. Each part that is done is a checkpoint."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace

from ...engine.arrays import Keys
from ...errors import Conflict
from ...jobs import state as jobs
from ...jobs.leases import Lease, Suspend
from ...jobs.runners import Ticket
from ...records.documents import Document
from ...records.results import Result
from ...repository.answers import Answers, load_answers, store_answers
from ...repository.classifier import Classifier
from ...repository.models import ModelLost
from ...repository.sealing import get_sealed, seal
from ...repository.sorted_files import job_key, part_texts
from ...repository.vectors import shelf_for
from ..classifying import Sorter
from ..encoders import Encoders
from ..table.guessing import as_answers
from ..table.rows import stored_documents
from .files import ranked_for

Task = TypeVar("Task", jobs.Sort, jobs.Resort)
FanOut = Callable[[Ticket, int], None] | None

PART_DOCUMENTS = 4000
PART_CHARACTERS = 8_000_000
SPLIT_SHARE, SORT_SHARE = 0.1, 0.75  # of the progress
# One runner sorts this many parts sooner than others could be started.
_PARTS_ALONE = {True: 1, False: 20}  # by whether the model needs the encoder
_FAN_OUT_SECONDS = 1800.0


class SortedPart(NamedTuple):
    answers: Answers  # for the table
    results: list[Result]  # for the file, if one is to be written


def in_parts(numbers: Keys, characters: int) -> list[Keys]:
    """Of stored documents whose texts have so many characters on average."""
    size = max(min(PART_DOCUMENTS, PART_CHARACTERS // max(characters, 1)), 1)
    return [numbers[start : start + size] for start in range(0, len(numbers), size)]


def store_numbers(classifier: Classifier, job: str, parts: Iterable[Keys]) -> list[int]:
    """A part of stored documents lists only their numbers. Returns the parts' sizes."""
    sizes: list[int] = []
    for numbers in parts:
        classifier.store.put(job_key(classifier, job, f"numbers/{len(sizes)}"), seal(numbers.tobytes()))
        sizes.append(len(numbers))
    return sizes


def planned(task: Task, sorter: Sorter, sizes: Sequence[int], lease: Lease, fan_out: FanOut) -> Task:
    """Notes how the work is split. Where other runners can share it, this one stops until they are done."""
    revision, parts = sorter.classifier.head.revision, len(sizes)
    task = replace(
        task, model=sorter.ref, version=sorter.version, revision=revision, parts=parts, part_rows=tuple(sizes)
    )
    lease.confirm(task=task)
    if fan_out and parts > _PARTS_ALONE[sorter.model.encoder is not None]:
        raise Suspend(lambda ticket: fan_out(ticket, parts), _FAN_OUT_SECONDS)
    return task


def sort_parts(
    classifier: Classifier, encoders: Encoders, task: jobs.Sort | jobs.Resort, lease: Lease
) -> None:
    """From the end, and looking again each time: others may still be at work from the beginning."""
    id, parts, sorter = lease.job.id, task.parts or 0, None
    while left := set(range(parts)) - _sorted_parts(classifier, id, task):
        sorter = sorter or _sorter_of(classifier, encoders, task)
        _sort_part(sorter, id, task, max(left))
        lease.advance(SPLIT_SHARE + SORT_SHARE * (1 - (len(left) - 1) / parts))
        if lease.out_of_time:
            raise Suspend


def sort_part(classifier: Classifier, encoders: Encoders, id: str, part: int) -> None:
    """One step of a split job, for a runner that was handed only this step. Safe to run twice."""
    record = jobs.load(classifier, id)
    task = record.job.task if record and not record.job.over else None
    if isinstance(task, jobs.Sort | jobs.Resort) and part < (task.parts or 0):
        _sort_part(_sorter_of(classifier, encoders, task), id, task, part)


def sorted_answers(classifier: Classifier, id: str, task: jobs.Sorting) -> list[Answers]:
    keys = (_key(classifier, id, task, f"answers/{part}") for part in range(task.parts or 0))
    return [load_answers(classifier, key) for key in keys]


def sorted_results(classifier: Classifier, id: str, task: jobs.Sorting) -> Iterator[Result]:
    for part in range(task.parts or 0):
        yield from get_sealed(classifier.store, _key(classifier, id, task, f"results/{part}"), list[Result])


def discard_parts(classifier: Classifier, id: str, task: jobs.Sorting) -> None:
    """They are joined, and the stored texts get new ones with every model."""
    classifier.store.delete([entry.key for entry in classifier.store.list(_key(classifier, id, task, ""))])


def progress_of(classifier: Classifier, job: jobs.Job) -> float:
    """While other runners sort the parts, the job's own record stands still."""
    if job.state == "queued" and isinstance(job.task, jobs.Sorting) and job.task.parts:
        share = len(_sorted_parts(classifier, job.id, job.task)) / job.task.parts
        return max(job.progress, SPLIT_SHARE + SORT_SHARE * share)
    return job.progress


def sort_texts(
    sorter: Sorter, task: jobs.Sort | jobs.Resort, documents: Sequence[Document | None]
) -> SortedPart:
    """A row whose text has been deleted has no document."""
    present = [each for each in documents if each is not None]
    guesses = sorter.guess(present, ranked_for(sorter, task.format, task.top))
    answers = as_answers(sorter, present, guesses)
    if task.format is None:
        return SortedPart(answers, [])
    results = iter(sorter.finish(present, guesses, people=task.people, mentions=task.format == "json"))
    return SortedPart(
        answers, [Result("none", [], "left_out", []) if each is None else next(results) for each in documents]
    )


def without_ids(documents: Iterable[Document | None]) -> list[Document | None]:
    """The ids are Sortwell's own, and not the file's."""
    return [each and replace(each, id=None) for each in documents]


def _sort_part(sorter: Sorter, id: str, task: jobs.Sort | jobs.Resort, part: int) -> None:
    classifier = sorter.classifier
    documents: Sequence[Document | None]
    if sorted_by := id if isinstance(task, jobs.Sort) else task.job:
        documents = part_texts(classifier, sorted_by, part)
    else:
        packed = get_sealed(classifier.store, job_key(classifier, id, f"numbers/{part}"), bytes)
        numbers = np.frombuffer(packed, np.uint64)
        documents = without_ids(stored_documents(classifier, numbers))
        sorter.keep_vectors(shelf_for(classifier, numbers))
    answers, results = sort_texts(sorter, task, documents)
    if task.format:
        classifier.store.put(_key(classifier, id, task, f"results/{part}"), seal(results))
    store_answers(classifier, _key(classifier, id, task, f"answers/{part}"), answers)


def _sorter_of(classifier: Classifier, encoders: Encoders, task: jobs.Sort | jobs.Resort) -> Sorter:
    assert task.model is not None
    try:
        return Sorter(classifier, task.model, encoders)
    except ModelLost:
        raise Conflict("The model that began this file is no longer kept. Sort the file again.") from None


def _sorted_parts(classifier: Classifier, id: str, task: jobs.Sorting) -> set[int]:
    prefix = _key(classifier, id, task, "answers/")
    return {int(entry.key.removeprefix(prefix)) for entry in classifier.store.list(prefix)}


def _key(classifier: Classifier, id: str, task: jobs.Sorting, name: str) -> str:
    """A job's id may be used again, but not at the same revision with another outcome."""
    return job_key(classifier, id, f"{task.revision}-{task.version}/{name}")
