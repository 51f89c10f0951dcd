"""The results of a sorted file, and the file again with the corrections that have been made since."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby

import numpy as np
from msgspec import UNSET, Struct
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from ...errors import NotFound
from ...ingest.sources import Source
from ...jobs import state as jobs
from ...jobs.leases import Lease
from ...jobs.queue import JobQueue
from ...records.documents import Document
from ...records.imports import ReadOptions
from ...records.results import Result
from ...repository.classifier import Classifier
from ...repository.fingerprints import document_keys
from ...repository.sealing import get_sealed, put_file, seal
from ...repository.tallies import Tally, file_tally_key, load_tally
from ..answering import follow_renames
from ..classifying import open_sorter
from ..imports.uploads import name_of, staged_sources
from ..sorting import batches
from ..sorting.files import Sorted, sort_batches
from ..sorting.outputs import write_sorted
from ..sorting.tallying import Tallier
from ..sorting.unsorted import Unsorted, open_unsorted
from ..training.trainer import Trainer
from .census import Census, labels_since, names_of, take_census


class _Amendments(Struct):
    labels: dict[int, tuple[str, ...]]  # by text key
    renamed: dict[str, str | None]  # the file's categories that have another name now, or are gone


def file_census(classifier: Classifier, job: jobs.Job, *, corrected: bool) -> Census:
    """Without `corrected`, it says nothing of the stored documents."""
    task, _ = batches.finished_sort(classifier, job)
    tally = file_tally(classifier, job.id)
    labels = labels_since(classifier, tally.revision) if corrected else {}
    texts = partial(_texts, classifier, job.id, task)
    return take_census(classifier.head.taxonomy, name_of(classifier, task.upload), tally, texts, labels)


def file_tally(classifier: Classifier, job: str) -> Tally:
    try:
        return load_tally(classifier, file_tally_key(classifier, job))
    except NotFound:
        raise NotFound("The results of this file are no longer kept. Sort it again.") from None


def sort_for_census(
    trainer: Trainer, sources: Sequence[Source], options: ReadOptions, on_progress: Callable[[float], None]
) -> Census:
    """For a file that is sorted here and now, and not kept."""
    unsorted = open_unsorted(trainer.classifier, sources, options, "csv")
    sorted_batches = sort_batches(open_sorter(trainer), unsorted, 1, people=True, on_progress=on_progress)
    head = trainer.classifier.head
    tallier = Tallier(head.taxonomy, head.revision)
    for _ in tallier.watch(unsorted, sorted_batches):
        pass
    return take_census(head.taxonomy, unsorted.readings[0].name, tallier.tally(), lambda _: iter(()), {})


def amend(
    classifier: Classifier, queue: JobQueue, job: jobs.Job, task: jobs.Sort, seconds: float
) -> jobs.Job:
    """The job whose result is the file with every correction and rename so far. With none, that is `job`."""
    if not task.part_rows:  # a job of release 0.1 has no tally
        return job
    labels = labels_since(classifier, task.revision)
    tally, taxonomy = file_tally(classifier, job.id), classifier.head.taxonomy
    keys = np.intersect1d(np.fromiter(labels, np.uint64, len(labels)), tally.rows["key"]).tolist()
    then = {identity: name for name, identity in task.identities.items()}
    given = sorted({identity for label in tally.labels for identity in label if identity})
    now = {then.get(each, each): next(iter(names_of(taxonomy, (each,))), None) for each in given}
    renamed = {old: new for old, new in now.items() if new != old}
    if not keys and not renamed:
        return job
    amendments = seal(_Amendments({key: names_of(taxonomy, labels[key]) for key in keys}, renamed))
    id = xxh3_64_hexdigest(job.id.encode() + amendments)
    record = queue.load(id)
    if record is None or record.job.state == "failed":
        classifier.store.put(_amendments_key(classifier, id), amendments)
        queue.enqueue(jobs.Job(id=id, task=jobs.Amend(job.id, task)), record)
    if (amended := queue.wait_for(id, seconds)).state == "failed":
        raise amended.failure()
    return amended


def run_amend(classifier: Classifier, task: jobs.Amend, lease: Lease) -> None:
    amendments, sort = (
        get_sealed(classifier.store, _amendments_key(classifier, lease.job.id), _Amendments),
        task.sort,
    )
    rows = batches.sorted_rows(classifier, task.job, sort)

    def amended(unsorted: Unsorted) -> Sorted:
        for batch in unsorted.batches():
            keys = document_keys(batch.documents)
            yield (
                batch,
                [_amended(next(rows)[1], amendments.labels.get(key), amendments.renamed) for key in keys],
            )
            lease.advance(batch.progress)

    with staged_sources(classifier, sort.upload) as sources, tempfile.TemporaryFile() as out:
        unsorted = open_unsorted(classifier, sources, sort.options, sort.format, guess=True)
        write_sorted(out, unsorted, amended(unsorted))
        out.seek(0)
        lease.confirm()
        put_file(classifier.store, batches.result_key(classifier, lease.job.id), out)


def _amended(result: Result, label: tuple[str, ...] | None, renamed: Mapping[str, str | None]) -> Result:
    if renamed:
        follow_renames(result, renamed)
    if label is None:
        return result
    return replace(
        result,
        verdict="sure" if label else "none",
        reason=None if label else "no_match",
        categories=list(label),
        unsure=UNSET if result.unsure is UNSET else [],
        source="person",
        rule=UNSET,
        votes=UNSET,
    )


def _texts(
    classifier: Classifier, job: str, task: jobs.Sort, rows: Sequence[int]
) -> Iterator[tuple[int, Document]]:
    starts = np.cumsum([0, *task.part_rows])
    for part, within in groupby(rows, lambda row: int(starts.searchsorted(row, "right")) - 1):
        documents = batches.part_texts(classifier, job, part)
        yield from ((row, documents[row - starts[part]]) for row in within)


def _amendments_key(classifier: Classifier, id: str) -> str:
    return classifier.key("tmp", f"batches/{id}/amendments")
