"""Waits for a model that has the changes so far, and trains it here if that is quickest."""

import time
from functools import partial

from ...jobs.leases import Lease
from ...jobs.state import TRAINING, Job, Record, Train
from ...repository.head import Head
from ..encoders import refuse_if_overdue
from .learning import learn
from .requirements import require_examples
from .scheduling import Scheduler, training_job
from .steps import Phase, Situation, Step, next_step


def catch_up(scheduler: Scheduler, *, final: bool, quick: bool, seconds: float) -> bool:
    """Take the steps that `next_step` gives, until a model has the changes so far or the time is up."""
    classifier, jobs = scheduler.classifier, scheduler.jobs
    needed, deadline, pause = classifier.head.changes, time.monotonic() + seconds, 0.005
    now = Situation(background=jobs.has_background, quick=quick)
    if _covers(classifier.head, needed, final):
        return True
    while True:
        record = jobs.load(TRAINING)
        head = classifier.refresh()  # after the job, so that a job that is done shows its model
        if now.background and not (final or head.latest) and record and record.job.download:
            refuse_if_overdue(record.job.download)
        now = now._replace(
            caught_up=_covers(head, needed, final),
            job=_phase(record),
            overdue=time.monotonic() > deadline,
            encoding=bool(not final and head.latest and record and _is_encoding(record.job)),
        )
        match step := next_step(now):
            case Step.ANSWER | Step.GIVE_UP:
                return step is Step.ANSWER
            case Step.FAIL if record:
                raise record.job.failure()
            case Step.TRAIN_HERE:
                if _train_here(scheduler, record, hurried=now.background):
                    now = now._replace(started=True)
            case Step.ENQUEUE:
                jobs.enqueue(training_job(head), record)
                now = now._replace(started=True, hastened=True)
            case Step.REVIVE if record:
                jobs.revive(record)
                now = now._replace(started=True)
            case Step.HASTEN:
                jobs.dispatch(TRAINING)
                now = now._replace(hastened=True)
            case Step.WAIT:
                time.sleep(pause := min(pause * 1.3, 0.25))


def _train_here(scheduler: Scheduler, over: Record | None, *, hurried: bool) -> bool:
    """False if another caller has claimed the job first."""
    classifier = scheduler.classifier
    if lease := Lease.claim(scheduler.jobs, training_job(classifier.head), over):
        lease.run(partial(learn, classifier, scheduler.encoders, lease, hurried=hurried))
    return lease is not None


def _covers(head: Head, changes: int, final: bool) -> bool:
    require_examples(head)
    latest = head.latest
    return latest is not None and latest.changes >= changes and (latest.final or not final)


def _phase(record: Record | None) -> Phase:
    if record is None or record.job.state == "done":
        return "none"
    return record.job.state if record.job.alive or record.job.over else "dead"


def _is_encoding(job: Job) -> bool:
    return job.alive and isinstance(job.task, Train) and job.task.encoding
