"""Jobs: long work whose state is in the store, so that any process can report on it or take it over."""

import time
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ..errors import NotFound, SortwellError, Unavailable
from ..records.imports import ReadOptions
from ..stores.protocol import Changed, Versioned
from .classifier import Classifier, is_id, new_id
from .head import ModelRef
from .installation import Ticket

QUEUE_SECONDS = 60.0  # for a runner to begin
ATTEMPTS = 3
TRAINING = "train"  # the id of a classifier's one training job
INTERIM = "interim"  # the lease for a quick model while that job is encoding

# What a sorted file can come back as. "zip" is the documents themselves, in category folders.
Output = Literal["json", "jsonl", "csv", "xlsx", "zip"]


class Train(Struct, frozen=True, tag="train"):
    changes: int
    encoding: bool = False  # it has met more texts to encode than an answer can wait for


class Import(Struct, frozen=True, tag="import"):
    upload: str
    options: ReadOptions
    merges: dict[str, str | None]
    previewed: bool = False


class Sort(Struct, frozen=True, tag="sort"):
    upload: str
    options: ReadOptions
    format: Output
    top: int
    people: bool  # whether a person's answer counts before the model's
    previewed: bool = False
    # Filled in once the file is split.
    model: ModelRef | None = None
    parts: int | None = None


class Job(Struct, frozen=True, kw_only=True):
    id: str
    task: Train | Import | Sort
    state: Literal["queued", "running", "done", "failed"] = "queued"
    holder: str = ""  # the id of the write that queued or claimed it
    expires: float = 0
    attempts: int = 0
    progress: float = 0
    checkpoints: tuple[int, ...] = (0,)  # how many files had been read at each
    result: Any = None
    error: str | None = None
    error_kind: str | None = None

    @property
    def over(self) -> bool:
        return self.state in ("done", "failed")

    @property
    def alive(self) -> bool:
        return not self.over and self.expires > time.time()

    def failure(self) -> SortwellError:
        kinds = {kind.__name__: kind for kind in SortwellError.__subclasses__()}
        return kinds.get(self.error_kind or "", Unavailable)(self.error or "")


class Record(NamedTuple):
    job: Job
    stored: Versioned


def load(classifier: Classifier, id: str) -> Record | None:
    try:
        stored = classifier.store.get_versioned(classifier.key("tmp", f"jobs/{id}"))
    except NotFound:
        return None
    return Record(msgspec.json.decode(stored.data, type=Job), stored)


def save(classifier: Classifier, job: Job, over: Record | None) -> Record | None:
    """Write a job in place of what was read, or return None if someone else wrote first."""
    key, data = classifier.key("tmp", f"jobs/{job.id}"), msgspec.json.encode(job)
    try:
        return Record(job, classifier.store.swap(key, data, over.stored.version if over else None))
    except (Changed, Unavailable) as error:
        present = load(classifier, job.id)
        if present and present.stored.data == data:  # only the reply was lost
            return present
        if isinstance(error, Unavailable):
            raise
        return None


def enqueue(classifier: Classifier, job: Job, over: Record | None = None, *, patient: bool = False) -> None:
    queued = replace(job, state="queued", holder=new_id(), expires=time.time() + QUEUE_SECONDS)
    if save(classifier, queued, over):
        dispatch(classifier, job.id, patient=patient)


def submit(classifier: Classifier, task: Import | Sort) -> str:
    job = Job(id=new_id(), task=task)
    enqueue(classifier, job)
    return job.id


def dispatch(classifier: Classifier, id: str, *, patient: bool = False) -> None:
    ticket = Ticket(classifier.head.id, classifier.head.incarnation, id, patient)
    if classifier.installation.dispatch:
        classifier.installation.dispatch(ticket)
    else:
        from .runner import run_job  # which imports every kind of work, and they this module

        run_job(classifier.installation, ticket)


def poll(classifier: Classifier, id: str) -> Job:
    """A job's state. One whose runner has died is started again, a bounded number of times."""
    record = load(classifier, id) if is_id(id) or id == TRAINING else None
    if record is None:
        raise NotFound("There is no such job. Jobs and their results are kept for a week.")
    if record.job.over or record.job.alive:
        return record.job
    revive(classifier, record)
    return (load(classifier, id) or record).job


def revive(classifier: Classifier, record: Record) -> None:
    if job := next_attempt(classifier, record):
        enqueue(classifier, job, record)


def next_attempt(classifier: Classifier, record: Record) -> Job | None:
    """The job of a dead runner, to be run again. If it has been tried enough, it fails instead."""
    job = replace(record.job, attempts=record.job.attempts + 1)
    if job.attempts < ATTEMPTS:
        return job
    error = (
        f"The work was interrupted {ATTEMPTS} times, perhaps for lack of memory or time. "
        "Nothing was lost. Try again with less at once."
    )
    save(classifier, replace(job, state="failed", error=error, expires=time.time()), record)
    return None


def wait_for(classifier: Classifier, id: str, seconds: float) -> Job:
    deadline, pause = time.monotonic() + seconds, 0.01
    while not (job := poll(classifier, id)).over and time.monotonic() < deadline:
        time.sleep(pause := min(pause * 1.3, 0.25))
    return job
