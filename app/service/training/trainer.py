"""When to train, and who does it. Nobody asks for a training: answers and writes bring it about."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Literal, TypeVar

from msgspec.structs import replace

from ...errors import Conflict, Damaged, Unavailable, Unwritable
from ...jobs.leases import Lease
from ...jobs.queue import JobQueue
from ...jobs.state import INTERIM, TRAINING, Job, Record, Train
from ...records.limits import MB
from ...repository import models
from ...repository.classifier import Classifier
from ...repository.head import Head, ModelRef
from ...repository.history import HISTORY
from ..encoders import Encoders, refuse_if_overdue
from .learning import QUICK_SECONDS, leans_on_pile, learn
from .steps import Phase, Situation, Step, next_step

T = TypeVar("T")
State = Literal["needs_examples", "training", "ready", "pinned", "failed"]

_ALWAYS_QUICK_CHARACTERS = 400_000  # however slow a busy machine made the last training
_UNMEASURED_QUICK_CHARACTERS = 8 * MB
_WAIT_SECONDS = 25.0  # for another caller's training; longer than a dead runner's lease
_FIRST_MODEL_SECONDS = 300.0
_RETRY_SECONDS = 300.0  # after a failure, if nothing has changed
_RETRY_UNAVAILABLE_SECONDS = 20.0  # after one that may pass by itself, such as a failed download
_HUB_SECONDS = 3.0  # for the hub to begin sending an encoder that was missed
_QUIET_SECONDS = 2.0  # without a write, for a burst to count as over
_LONGEST_PATIENCE = 20.0


class Trainer:
    """Hands out one classifier's models, and has them trained when they lack changes."""

    def __init__(self, classifier: Classifier, jobs: JobQueue, encoders: Encoders) -> None:
        self.classifier = classifier
        self.encoders = encoders
        self._jobs = jobs

    @property
    def jobs(self) -> JobQueue:
        return self._jobs

    def with_model(self, use: Callable[[ModelRef], T], *, wait: bool = True) -> T:
        """Call `use` with the model that answers now. A damaged one is rebuilt from the documents."""
        return self._mending(lambda: use(self.classifier.head.pinned_model or self._latest(wait)))

    def with_findings(self, use: Callable[[ModelRef], T], *, wait: bool = True) -> T:
        """The same, to read a report or audit. The latest model's serve if the pinned one has none."""

        def whole() -> ModelRef:
            pinned = self.classifier.head.pinned_model
            return pinned if pinned and not pinned.partial else self._latest(wait)

        return self._mending(lambda: use(whole()))

    def train_now(self) -> ModelRef | None:
        """The final model that covers every change so far, or None while that is still being trained."""
        self._retry_missed(_HUB_SECONDS, at_once=True)
        done = self._catch_up(final=True, quick=_is_quick(self.classifier.head), seconds=_WAIT_SECONDS)
        return self.classifier.head.latest if done else None

    def after_write(self) -> None:
        """A quick training is left to the next answer, so that a burst of writes causes none."""
        if not _is_quick(self.classifier.head):
            self.schedule()

    def schedule(self, *, throttled: bool = True, patient: bool = True) -> None:
        """See that a job is under way, if the model lacks changes and there is a background to run it."""
        head, cache = self.classifier.head, self.classifier.objects
        if head.trained or not head.trainable or not self._jobs.has_background:
            return
        # One look a second, so that a classify request stays at one read of the store.
        slot, second = (head.incarnation, "scheduled"), int(time.monotonic())
        if throttled and cache.peek(slot, second):
            return
        cache.keep(slot, second, True, 100)
        self.start(patient=patient)

    def start(self, *, patient: bool = False) -> None:
        """Start the job if the model lacks changes. Where there is no background, it runs here and now."""
        self._retry_missed()
        head = self.classifier.head
        if head.trained or not head.trainable:
            return
        with suppress(Unavailable):  # the next caller looks again
            self._start(patient=patient)

    def _start(self, *, patient: bool) -> None:
        record = self._jobs.load(TRAINING)
        if record and not record.job.over:
            if not record.job.alive:
                self._jobs.revive(record)
        elif not record or not _failed_lately(record.job, self.classifier.head):
            self._jobs.enqueue(self._job(), record, patient=patient)

    def status(self, *, look: bool = True) -> tuple[State, Job | None]:
        """To `look` is to ask after the job, and to start one if it is needed."""
        if look:
            self._retry_missed()
        head = self.classifier.head
        if look and head.trainable and not head.trained:
            try:
                self._start(patient=self._jobs.has_background and not _is_quick(head))
            except Unavailable as error:  # the next caller looks again
                if isinstance(error, Unwritable) and head.pinned is None:
                    detail = f"No new model can be stored, but classifying still works. {error.detail}"
                    return "failed", replace(self._job(), state="failed", error=detail)
            head = self.classifier.refresh()
        if not head.can_answer:
            return "needs_examples", None
        if head.pinned is not None:
            return "pinned", None
        if head.trained:
            return "ready", None
        record = self._jobs.load(TRAINING) if look else None
        job = record.job if record and record.job.state != "done" else None
        return "failed" if job and job.state == "failed" else "training", job

    def load_encoder(self, name: str) -> None:
        """A command waits for its download. A request waits only briefly, and the download goes on."""
        self.encoders.load(name, refuse_if_overdue if self._jobs.has_background else None)

    def learn(self, lease: Lease, *, hurried: bool = False) -> None:
        learn(self.classifier, self.encoders, lease, hurried=hurried)

    def _mending(self, attempt: Callable[[], T]) -> T:
        """Where the store takes no model, one is trained and kept in this process."""
        require_model(self.classifier.head)
        if self.classifier.has_unsaved:
            self.schedule()  # the store may take it by now
        else:
            with suppress(Unwritable):
                return self._replacing_lost(attempt)
        jobs, self._jobs = self._jobs, self._jobs.in_foreground()
        try:
            with self.classifier.unsaved():
                return self._replacing_lost(attempt)
        finally:
            self._jobs = jobs

    def _replacing_lost(self, attempt: Callable[[], T]) -> T:
        for _ in range(HISTORY + 1):
            try:
                return attempt()
            except models.ModelLost as lost:
                models.discard(self.classifier, lost)
        return attempt()

    def _retry_missed(self, seconds: float = 0, *, at_once: bool = False) -> None:
        """A model that went without an encoder is final only until that encoder can be had."""
        head = self.classifier.head
        if not (head.latest and head.latest.missed and head.trained and head.trainable):
            return
        if any(self.encoders.is_coming(name, seconds, at_once=at_once) for name in head.latest.missed):
            with suppress(Unavailable):  # a store that takes no writes keeps its model
                models.reopen(self.classifier, head.latest)

    def _latest(self, wait: bool) -> ModelRef:
        if self._jobs.has_background:
            self._retry_missed()
        elif wait:
            self._retry_missed(_HUB_SECONDS)  # a command will not be there to look again
        head = self.classifier.head
        if head.latest is None:
            if not self._catch_up(final=False, quick=_is_quick(head), seconds=_FIRST_MODEL_SECONDS):
                raise Unavailable("The first model is still being trained. Try again in a moment.")
        elif not head.trained and not self.classifier.loss:
            alone = not self._jobs.has_background
            if wait and (alone or _is_quick(head)):
                with suppress(Damaged):
                    self._catch_up(final=alone, quick=True, seconds=_WAIT_SECONDS)
            self.schedule()
        ref = self.classifier.head.latest
        assert ref is not None
        return ref

    def _catch_up(self, *, final: bool, quick: bool, seconds: float) -> bool:
        """Take the steps that `next_step` gives, until a model has the changes so far or the time is up."""
        needed, deadline, pause = self.classifier.head.changes, time.monotonic() + seconds, 0.005
        now = Situation(background=self._jobs.has_background, quick=quick)
        if _covers(self.classifier.head, needed, final):
            return True
        while True:
            record = self._jobs.load(TRAINING)
            head = self.classifier.refresh()  # after the job, so that a job that is done shows its model
            if now.background and not (final or head.latest) and record and record.job.download:
                refuse_if_overdue(record.job.download)
            meanwhile = bool(quick and not final and head.latest and record and _is_encoding(record.job))
            interim = self._jobs.load(INTERIM) if meanwhile else None
            now = now._replace(
                caught_up=_covers(head, needed, final),
                job=_phase(record),
                overdue=time.monotonic() > deadline,
                interim=_interim(head, record.job, interim) if record and meanwhile else None,
            )
            match step := next_step(now):
                case Step.ANSWER | Step.GIVE_UP:
                    return step is Step.ANSWER
                case Step.FAIL if record:
                    raise record.job.failure()
                case Step.TRAIN_HERE:
                    if self._train_here(TRAINING, record, hurried=now.background):
                        now = now._replace(started=True)
                case Step.TRAIN_INTERIM:
                    self._train_here(INTERIM, interim, hurried=False)
                case Step.ENQUEUE:
                    self._jobs.enqueue(self._job(), record)
                    now = now._replace(started=True, hastened=True)
                case Step.REVIVE if record:
                    self._jobs.revive(record)
                    now = now._replace(started=True)
                case Step.HASTEN:
                    self._jobs.dispatch(TRAINING)
                    now = now._replace(hastened=True)
                case Step.WAIT:
                    time.sleep(pause := min(pause * 1.3, 0.25))

    def _train_here(self, id: str, over: Record | None, *, hurried: bool) -> bool:
        """False if another caller has claimed the job first."""
        if lease := Lease.claim(self._jobs, self._job(id), over):
            lease.run(partial(self.learn, lease, hurried=hurried))
        return lease is not None

    def _job(self, id: str = TRAINING) -> Job:
        return Job(id=id, task=Train(self.classifier.head.changes))


def require_model(head: Head) -> None:
    if not head.can_answer:
        require_examples(head)


def require_examples(head: Head) -> None:
    if head.trainable:
        return
    if head.settings.reads_meaning:
        only = next(iter(head.categories), None)
        raise Conflict(
            f"“{only}” is the only category so far. Add a second category, with or without examples."
            if only
            else "This classifier has no categories yet. Name at least two, or add examples of them."
        )
    only = next((name for name, count in head.categories.items() if count), None)
    raise Conflict(
        f"The algorithm “{head.settings.algorithm}” needs examples of two categories, and "
        + (f"only “{only}” has any. Add examples of a second category" if only else "none has any. Add some")
        + ", or use the algorithm “auto”, which can start from the categories' names."
    )


def await_quiet(classifier: Classifier) -> None:
    started = time.time()
    while not (head := classifier.refresh()).trained:
        if (pause := min(head.updated + _QUIET_SECONDS, started + _LONGEST_PATIENCE) - time.time()) <= 0:
            return
        time.sleep(min(pause, _QUIET_SECONDS))


def _covers(head: Head, changes: int, final: bool) -> bool:
    require_examples(head)
    latest = head.latest
    return latest is not None and latest.changes >= changes and (latest.final or not final)


def _phase(record: Record | None) -> Phase:
    if record is None or record.job.state == "done":
        return "none"
    return record.job.state if record.job.alive or record.job.over else "dead"


def _interim(head: Head, training: Job, record: Record | None) -> Literal["free", "busy", "impossible"]:
    by_words = head.settings.starts_from_words and head.has_examples
    possible = not training.download if leans_on_pile(head) else by_words
    if not possible:
        return "impossible"
    return "busy" if record and record.job.busy else "free"


def _is_encoding(job: Job) -> bool:
    return job.alive and isinstance(job.task, Train) and job.task.encoding


def _failed_lately(job: Job, head: Head) -> bool:
    pause = _RETRY_UNAVAILABLE_SECONDS if job.error_kind == Unavailable.__name__ else _RETRY_SECONDS
    recent = time.time() - job.expires < pause
    unchanged = isinstance(job.task, Train) and job.task.changes == head.changes
    return job.state == "failed" and unchanged and recent


def _is_quick(head: Head) -> bool:
    if head.workload <= _ALWAYS_QUICK_CHARACTERS or head.settings.never_lags:
        return True
    if head.latest is None:
        return head.workload <= _UNMEASURED_QUICK_CHARACTERS
    return head.latest.seconds * head.workload / max(head.latest.characters, 1) <= QUICK_SECONDS
