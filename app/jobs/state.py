"""A job's state. It is in the store, so that any process can report on it or take it over."""

import time
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from ..errors import Damaged, Full, NotFound, SortwellError, Unavailable, Unwritable
from ..formats.jobs import present_job
from ..records.access import Caller
from ..records.downloads import Download
from ..records.imports import ReadOptions
from ..records.themes import Among
from ..repository.classifier import Classifier
from ..repository.head import ModelRef
from ..repository.sealing import seal, unseal
from ..stores.protocol import Changed, Versioned

TRAINING = "train"  # the id of a classifier's one training job

# What a sorted file can come back as. "zip" is the documents themselves, in category folders.
# "same" is whichever of them is nearest to the file's own format.
Output = Literal["json", "jsonl", "csv", "xlsx", "zip", "same"]


class Train(Struct, frozen=True, tag="train"):
    changes: int
    encoding: bool = False  # it has met more texts to encode than an answer can wait for
    download: Download | None = None  # of the encoder that it waits for


class Import(Struct, frozen=True, tag="import"):
    upload: str
    options: ReadOptions
    merges: dict[str, str | None]
    previewed: bool = False
    may_configure: bool = False  # whether an exported classifier may bring its settings
    keep: bool = False


class Sorting(Struct, frozen=True, kw_only=True):
    """Work on many texts, a part at a time. These fields are filled in once it is split."""

    revision: int = 0  # of the head
    model: ModelRef | None = None
    parts: int | None = None
    part_rows: tuple[int, ...] = ()
    version: str = ""  # of all that its answers depend on


class Sort(Sorting, frozen=True, tag="sort"):
    upload: str
    options: ReadOptions
    format: Output
    top: int
    people: bool  # whether a result says that it is a person's word or a rule's
    previewed: bool = False
    indicators: bool = False


class Resort(Sorting, frozen=True, tag="resort"):
    """Gives today's answers to a file that a `job` has sorted, to a kept `file`, or to all stored texts."""

    job: str | None = None
    file: str | None = None
    format: Output | None = None  # in which to write the file
    top: int = 1
    people: bool = True
    check: str | None = None  # whose frame lacks the answers of the `model` that it judges
    indicators: bool = False


class FindThemes(Struct, frozen=True, tag="themes"):
    count: int | None
    among: Among
    file: str | None = None
    keep_edits: bool = False
    multi_label: bool | None = None


class Job(Struct, frozen=True, kw_only=True):
    id: str
    task: Train | Import | Sort | Resort | FindThemes
    state: Literal["queued", "running", "done", "failed"] = "queued"
    holder: str = ""  # the id of the write that queued or claimed it
    expires: float = 0
    attempts: int = 0
    progress: float = 0
    caller: Caller = Caller()
    created: float = 0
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

    @property
    def busy(self) -> bool:
        return self.state == "running" and self.alive

    @property
    def download(self) -> Download | None:
        return self.task.download if self.alive and isinstance(self.task, Train) else None

    def failure(self) -> SortwellError:
        kinds: dict[str, type[SortwellError]] = {
            kind.__name__: kind for kind in (*SortwellError.__subclasses__(), Unwritable, Full)
        }
        return kinds.get(self.error_kind or "", Unavailable)(self.error or "")


class Record(NamedTuple):
    job: Job
    stored: Versioned


def load(classifier: Classifier, id: str) -> Record | None:
    """A job whose record is damaged has failed. So the next training takes the place of a damaged one."""
    key = classifier.key("tmp", f"jobs/{id}")
    try:
        stored = classifier.store.get_versioned(key)
        return Record(unseal(stored.data, Job, key, present_job), stored)
    except NotFound:
        return None
    except Damaged:
        error = f"The job's record {key} is damaged. Start the work again."
        return Record(Job(id=id, task=Train(0), state="failed", error=error, error_kind="Damaged"), stored)


def save(classifier: Classifier, job: Job, over: Record | None) -> Record | None:
    """Write a job in place of what was read, or return None if someone else wrote first."""
    key, data = classifier.key("tmp", f"jobs/{job.id}"), seal(job)
    try:
        return Record(job, classifier.store.swap(key, data, over.stored.version if over else None))
    except (Changed, Unavailable) as error:
        present = load(classifier, job.id)
        if present and present.stored.data == data:  # only the reply was lost
            return present
        if isinstance(error, Unavailable):  # although it has just been read
            raise error if isinstance(error, Unwritable) else Unwritable(error.detail) from None
        return None
