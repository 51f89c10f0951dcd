"""Starts a classifier's training job when its model lacks changes, and tells how that job stands."""

import time
from contextlib import suppress
from typing import Literal

from msgspec.structs import replace

from ...errors import Unavailable, Unwritable
from ...jobs.queue import JobQueue
from ...jobs.state import TRAINING, Job, Train
from ...repository import models
from ...repository.classifier import Classifier
from ...repository.head import Head
from ..encoders import Encoders
from .pace import is_quick

State = Literal["needs_examples", "training", "ready", "pinned", "failed"]
_RETRY_SECONDS = 300.0  # after a failure, if nothing has changed
_RETRY_UNAVAILABLE_SECONDS = 20.0  # after one that may pass by itself, such as a failed download


class Scheduler:
    def __init__(self, classifier: Classifier, jobs: JobQueue, encoders: Encoders) -> None:
        self.classifier, self.jobs, self.encoders = classifier, jobs, encoders

    def after_write(self) -> None:
        """A quick training is left to the next answer, so that a burst of writes causes none."""
        if not is_quick(self.classifier.head):
            self.schedule()

    def schedule(self, *, throttled: bool = True, patient: bool = True) -> None:
        """See that a job is under way, if the model lacks changes and there is a background to run it."""
        head, cache = self.classifier.head, self.classifier.objects
        if head.trained or not head.trainable or not self.jobs.has_background:
            return
        # One look a second, so that a classify request stays at one read of the store.
        slot, second = (head.incarnation, "scheduled"), int(time.monotonic())
        if throttled and cache.peek(slot, second):
            return
        cache.keep(slot, second, True, 100)
        self.start(patient=patient)

    def start(self, *, patient: bool = False) -> None:
        """Start the job if the model lacks changes. Where there is no background, it runs here and now."""
        self.retry_missed()
        head = self.classifier.head
        if head.trained or not head.trainable:
            return
        with suppress(Unavailable):  # the next caller looks again
            self._start(patient=patient)

    def status(self, *, look: bool = True) -> tuple[State, Job | None]:
        """To `look` is to ask after the job, and to start one if it is needed."""
        if look:
            self.retry_missed()
        head = self.classifier.head
        if look and head.trainable and not head.trained:
            try:
                self._start(patient=self.jobs.has_background and not is_quick(head))
            except Unavailable as error:  # the next caller looks again
                if isinstance(error, Unwritable) and head.pinned is None:
                    detail = f"No new model can be stored, but classifying still works. {error.detail}"
                    return "failed", replace(training_job(self.classifier.head), state="failed", error=detail)
            head = self.classifier.refresh()
        if not head.can_answer:
            return "needs_examples", None
        if head.pinned is not None:
            return "pinned", None
        if head.trained:
            return "ready", None
        record = self.jobs.load(TRAINING) if look else None
        job = record.job if record and record.job.state != "done" else None
        return "failed" if job and job.state == "failed" else "training", job

    def retry_missed(self, seconds: float = 0, *, at_once: bool = False) -> None:
        """A model that went without an encoder is final only until that encoder can be had."""
        head = self.classifier.head
        if not (head.latest and head.latest.missed and head.trained and head.trainable):
            return
        if any(self.encoders.is_coming(name, seconds, at_once=at_once) for name in head.latest.missed):
            with suppress(Unavailable):  # a store that takes no writes keeps its model
                models.reopen(self.classifier, head.latest)

    def _start(self, *, patient: bool) -> None:
        record = self.jobs.load(TRAINING)
        if record and not record.job.over:
            if not record.job.alive:
                self.jobs.revive(record)
        elif not record or not _failed_lately(record.job, self.classifier.head):
            self.jobs.enqueue(training_job(self.classifier.head), record, patient=patient)


def training_job(head: Head) -> Job:
    return Job(id=TRAINING, task=Train(head.changes))


def _failed_lately(job: Job, head: Head) -> bool:
    pause = _RETRY_UNAVAILABLE_SECONDS if job.error_kind == Unavailable.__name__ else _RETRY_SECONDS
    recent = time.time() - job.expires < pause
    unchanged = isinstance(job.task, Train) and job.task.changes == head.changes
    return job.state == "failed" and unchanged and recent
