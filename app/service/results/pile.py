"""Tallying the pile, as a job: for its results, and as a spot check's model saw it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

import msgspec
import numpy as np
from xxhash import xxh3_64_hexdigest

from ...errors import Conflict, Damaged, NotFound, Unwritable
from ...jobs import state as jobs
from ...jobs.leases import Lease, Suspend
from ...jobs.queue import JobQueue
from ...records.documents import Document
from ...records.fields import field_key
from ...repository.classifier import Classifier
from ...repository.corpus import Corpus
from ...repository.fingerprints import content_key
from ...repository.head import Head
from ...repository.segments import Stored
from ...repository.tallies import Mark, Tally, load_tally, store_tally
from ...repository.vectors import StoredVectors
from ..classifying import Sorter, open_sorter
from ..sorting.tallying import Row, Tallier
from ..training.trainer import Trainer, require_model
from .census import Census, labels_since, take_census

JOB = "0" * 16  # a classifier has one such job, whose result is the version of its latest tally

_BATCH_DOCUMENTS, _BATCH_CHARACTERS = 4000, 8_000_000


def recount(trainer: Trainer, seconds: float) -> jobs.Job | None:
    """Have the pile tallied unless its tally is up to date. Returns the job if it takes longer than so long.

    Where the store takes no writes, the tally is made here and kept in this process.
    """
    classifier = trainer.classifier
    require_model(classifier.head)
    if _unsaved(classifier):
        return None
    with suppress(Unwritable):
        job = _recount_by_job(classifier, trainer.jobs, seconds)
        return None if job.over else job
    sorter, head = _keeping_vectors(classifier, open_sorter(trainer)), classifier.head
    tally = _tally(head, sorter, _batches(classifier))
    classifier.objects.keep(_key(classifier, "unsaved"), _version(head), tally, tally.size)
    return None


def _recount_by_job(classifier: Classifier, queue: JobQueue, seconds: float) -> jobs.Job:
    wanted = _version(classifier.head)
    for _ in range(2):  # a tally that is under way may have begun before the latest change
        record = queue.load(JOB)
        if record is None or record.job.over:
            latest = record.job.result if record and _latest(classifier, record.job) else None
            if record and latest == wanted:
                return record.job
            queue.enqueue(jobs.Job(id=JOB, task=jobs.TallyPile(), result=latest), record)
        job = queue.wait_for(JOB, seconds / 2)
        wanted = _version(classifier.refresh())
        if job.state == "failed":
            raise job.failure()
    return job


def pile_census(classifier: Classifier, queue: JobQueue, *, examples: bool = False) -> Census | None:
    """From the latest tally, if there is one."""
    record = queue.load(JOB)
    tally = _unsaved(classifier) or (_latest(classifier, record.job) if record else None)
    if tally is None:
        return None
    labels = labels_since(classifier, tally.revision)
    living = np.isin(tally.rows["row"], classifier.reading(lambda: Corpus(classifier).numbers()))
    head, texts = classifier.head, partial(_texts, classifier)
    name = head.settings.name or head.id
    return take_census(head.taxonomy, name, tally, texts, labels, living=living, examples=examples)


def counted_pile(trainer: Trainer, seconds: float, *, examples: bool) -> Census:
    recount(trainer, seconds)
    if census := pile_census(trainer.classifier, trainer.jobs, examples=examples):
        return census
    raise Conflict("The pile is still being counted. Try again in a moment.")


def tally_pile(trainer: Trainer, lease: Lease) -> str:
    """Returns the version that it has tallied."""
    classifier, sorter = trainer.classifier, _keeping_vectors(trainer.classifier, open_sorter(trainer))
    head = classifier.head
    tally = _tally(head, sorter, _batches(classifier, lease))
    lease.confirm()
    store_tally(classifier, _key(classifier), tally)
    return _version(head, sorter.ref.key)


def _tally(head: Head, sorter: Sorter, batches: Iterable[list[Stored]]) -> Tally:
    tallier, spellings = Tallier(head.taxonomy, head.revision), dict[str, str]()
    for batch in batches:
        results = iter(sorter.answer([_given(each) for each in batch if not each.label], None))
        rows: list[Row] = []
        columns: dict[str, list[str]] = {}
        for at, each in enumerate(batch):
            label, mark = (each.label, _mark(each)) if each.label else tallier.answer(next(results))
            rows.append((each.number, each.text_key, label, each.repeats, mark))
            for name, value in (each.fields or {}).items():
                spelling = spellings.setdefault(field_key(name), name)
                (columns.get(spelling) or columns.setdefault(spelling, [""] * len(batch)))[at] = value
        tallier.add(rows, columns)
    return tallier.tally()


def tally_baseline(trainer: Trainer, task: jobs.TallyBaseline, lease: Lease) -> None:
    """What the model alone said of the pile when a spot check was drawn, before it learnt from that."""
    classifier = trainer.classifier
    sorter = _keeping_vectors(classifier, Sorter(classifier, task.model, trainer.encoders))
    tallier = Tallier(classifier.head.taxonomy, task.revision)
    for batch in _batches(classifier, lease):
        older = (each for each in batch if each.number < task.first_new)
        pile = [each for each in older if not each.label or each.labelled > task.revision]
        rows: list[Row] = []
        for each, result in zip(pile, sorter.answer_alone(list(map(_given, pile))), strict=True):
            label, mark = tallier.answer(result)
            rows.append((each.number, each.text_key, label, 1, mark))
        tallier.add(rows, {})
    store_tally(classifier, task.key, tallier.tally())


def _latest(classifier: Classifier, job: jobs.Job) -> Tally | None:
    with suppress(NotFound, Damaged):  # then it is tallied again
        return load_tally(classifier, _key(classifier), job.result) if job.result else None
    return None


def _unsaved(classifier: Classifier) -> Tally | None:
    tally: Tally | None = classifier.objects.peek(_key(classifier, "unsaved"), _version(classifier.head))
    return tally


def _batches(classifier: Classifier, lease: Lease | None = None) -> Iterator[list[Stored]]:
    """A runner that is out of time hands on. The next begins again, but finds the texts encoded.

    Each gets further than the one before it, so that the job ends.
    """
    reached = lease.progress + 0.001 if lease else 0  # as it was rounded
    batch, characters, total = list[Stored](), 0, classifier.head.documents
    for done, document in enumerate(Corpus(classifier).documents(), 1):
        batch.append(document)
        characters += len(document.text)
        if len(batch) >= _BATCH_DOCUMENTS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
            if lease:
                lease.advance(done / total)
                if lease.out_of_time and lease.progress > reached:
                    raise Suspend
    yield batch


def _keeping_vectors(classifier: Classifier, sorter: Sorter) -> Sorter:
    sorter.encode = partial(StoredVectors(classifier).of, encode=sorter.encode)
    return sorter


def _mark(document: Stored) -> Mark:
    # In an imported classifier, a document's first row is among its other origins.
    came_unlabelled = content_key(document.text_key, ()) in (document.origin, *document.origins)
    return Mark.LABELLED if came_unlabelled else Mark.EXAMPLE


def _given(document: Stored) -> Document:
    return Document(document.text, id=document.id, tokens=document.tokens, fields=document.fields)


def _texts(classifier: Classifier, numbers: Sequence[int]) -> Iterator[tuple[int, Document]]:
    for each in classifier.reading(lambda: list(Corpus(classifier).fetch(numbers))):
        yield each.number, _given(each)


def _version(head: Head, model: str | None = None) -> str:
    """A digest of all that the pile's answers depend on."""
    model = model or (head.in_use.key if head.in_use else "")
    return xxh3_64_hexdigest(msgspec.json.encode((model, head.changes, head.segments, head.memory.rules)))


def _key(classifier: Classifier, name: str = "pile") -> str:
    return classifier.key("tmp", f"tallies/{name}")
