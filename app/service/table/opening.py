"""Opening a table. A few texts that lack an answer get it at once, and many get it from a job."""

import math
import time
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

from ...engine.arrays import Flags
from ...errors import NotFound, Unavailable, Unwritable
from ...jobs import state as jobs
from ...jobs.queue import JobQueue
from ...records.access import allows
from ...repository import sorted_files, vectors
from ...repository.answers import Answers, joined, load_answers, store_answers
from ...repository.classifier import Classifier
from ...repository.erasures import erased_among
from ...repository.texts import stored_texts
from ..classifying import Sorter, open_sorter
from ..encoding_budget import affordable
from ..imports.uploads import name_of
from ..training.trainer import Trainer
from .guessing import guess
from .rows import RowSet, all_rows, file_rows, passing_rows
from .table import Table, answered_table

STORED_JOB = "0" * 16  # a classifier has one job that answers its stored texts

_AT_ONCE = 3000  # texts, in a request
_ENCODING_SECONDS = 1.0  # in a request
_MOST_ROUNDS = 5
_COMMON = 0.001  # of the rows; a text that has as many is never left to a sample


class Scope(NamedTuple):
    """Which rows: those of a kept file, those of the file that a job sorted, or else all."""

    file: str | None = None
    job: str | None = None
    examples: bool = False


class Opened(NamedTuple):
    table: Table
    sorter: Sorter
    running: jobs.Job | None = None  # while the table has an earlier model's answers, or lacks some


def open_rows(classifier: Classifier, queue: JobQueue, scope: Scope) -> RowSet:
    if scope.job is None:
        return (
            file_rows(classifier, scope.file) if scope.file else all_rows(classifier, examples=scope.examples)
        )
    task = queue.finished_sort(scope.job)
    rows = sorted_files.load_sorted_rows(classifier, scope.job)
    teaches = allows(classifier.caller.level, "teach")
    return passing_rows(
        name_of(classifier, task.upload),
        rows,
        partial(sorted_files.documents_at, classifier, scope.job, task.part_rows),
        scope.job,
        erased_among(classifier, task.revision, rows.keys) if teaches else None,
    )


def glance_at_table(trainer: Trainer, scope: Scope, *, wait: bool = True) -> Opened:
    """It starts no job, so of many texts the model in use has answered only a sample."""
    classifier, sorter = trainer.classifier, open_sorter(trainer, wait=wait)
    if scope.job:
        trainer.jobs.finished_sort(scope.job)  # the cache must not show it to another caller
    else:
        sorter.keep_vectors()
    head, caller = classifier.head, classifier.caller
    slot = head.incarnation, "table", scope, "" if allows(caller.level, "manage") else caller.seat
    version = head.revision, sorter.version
    if (table := classifier.objects.peek(slot, version)) is None:
        with classifier.objects.lock_for((head.incarnation, "answers", scope.job)):
            table = _fresh_table(sorter, open_rows(classifier, trainer.jobs, scope))
        if not table.lacking.any():
            classifier.objects.keep(slot, version, table, table.size)
    return Opened(table, sorter)


def open_table(trainer: Trainer, scope: Scope, seconds: float = math.inf, *, wait: bool = True) -> Opened:
    """Waits up to so many seconds for every answer. With `wait`, a quick training comes first."""
    deadline, rounds = time.monotonic() + seconds, 0
    while (opened := glance_at_table(trainer, scope, wait=wait)).table.lacking.any():
        if not trainer.jobs.has_background and trainer.classifier.head.documents <= vectors.MOST_ON_ONE_SHELF:
            return _without_a_job(trainer, opened)
        try:
            job = trainer.jobs.wait_for(_job_to_await(trainer, opened), deadline - time.monotonic())
        except Unwritable:
            return _without_a_job(trainer, opened)
        if job.state == "failed":
            raise job.failure()
        if not job.over:
            return opened._replace(running=job)
        if (rounds := rounds + 1) > _MOST_ROUNDS:  # others keep changing the classifier
            return _without_a_job(trainer, glance_at_table(trainer, scope, wait=False))
        trainer.classifier.refresh()
    return opened


def is_common(rows: RowSet) -> Flags:
    """(texts,)"""
    common: Flags = rows.repeats > max(_COMMON * rows.repeats.sum(), 1)
    return common


def keep_answers(classifier: Classifier, job: str | None, parts: list[Answers]) -> Answers:
    """Add to those of a sorted file or, with no `job`, of the stored texts."""
    key, version = sorted_files.answers_key(classifier, job), parts[0].version
    answers = joined(
        version, [*parts, classifier.objects.peek(key) or Answers(), load_answers(classifier, key)]
    )
    if job is None:
        answers = answers.only(stored_texts(classifier).keys)
    classifier.objects.keep(key, None, answers, len(answers.packed) + 500)
    if any(each.packed for each in parts):
        store_answers(classifier, key, answers)
    return answers


def _fresh_table(sorter: Sorter, rows: RowSet) -> Table:
    classifier = sorter.classifier
    key = sorted_files.answers_key(classifier, rows.job)
    table = answered_table(sorter, rows, classifier.objects.peek(key) or Answers())
    if table.lacking.any():  # another process may have answered them
        table = _with_answers(sorter, table, [Answers(sorter.version)])
    lacking, has_sample = table.lacking.nonzero()[0], table.answered >= _AT_ONCE // 3
    if not len(lacking) or (len(lacking) > _AT_ONCE and has_sample):
        return table
    # The order of the keys is as good as random.
    first = lacking[(~is_common(rows)[lacking]).argsort(kind="stable")][:_AT_ONCE]
    documents = affordable(sorter, list(filter(None, rows.read(first))), _ENCODING_SECONDS)
    return _with_answers(sorter, table, [guess(sorter, documents)])


def _with_answers(sorter: Sorter, table: Table, parts: list[Answers]) -> Table:
    classifier, rows = sorter.classifier, table.rows
    with suppress(Unavailable):  # this process has them, whether or not the store takes them
        keep_answers(classifier, rows.job, parts)
    cached = classifier.objects.peek(sorted_files.answers_key(classifier, rows.job))
    return answered_table(sorter, rows, cached or joined(sorter.version, parts))


def _without_a_job(trainer: Trainer, opened: Opened) -> Opened:
    """For a command, and for a store that takes no writes."""
    table, sorter, _ = opened
    lacking, answers = table.lacking.nonzero()[0], [Answers(sorter.version)]
    for start in range(0, len(lacking), _AT_ONCE):
        answers.append(guess(sorter, list(filter(None, table.rows.read(lacking[start : start + _AT_ONCE])))))
        trainer.jobs.report_progress(start / len(lacking))
    return Opened(_with_answers(sorter, table, answers), sorter)


def _job_to_await(trainer: Trainer, opened: Opened) -> str:
    queue, sorted_by = trainer.jobs, opened.table.rows.job
    if not opened.sorter.ref.final:  # a better model is on its way, and is encoding these very texts
        with suppress(NotFound):
            if not queue.poll(jobs.TRAINING).over:
                return jobs.TRAINING
    id = xxh3_64_hexdigest(f"answers of {sorted_by}".encode()) if sorted_by else STORED_JOB
    record = queue.load(id)
    if record is None or record.job.over:
        queue.submit(jobs.Resort(job=sorted_by), id, record)
    return id
