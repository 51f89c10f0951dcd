"""When to train, and who does it. Nobody asks for a training: answers and writes bring it about."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Literal, TypeVar

from ..errors import Conflict, Unavailable
from ..records.limits import MB
from . import jobs, models
from .classifier import Classifier
from .head import Head, ModelRef
from .learning import QUICK_SECONDS, learn
from .leases import Lease

T = TypeVar("T")
State = Literal["needs_examples", "training", "ready", "pinned", "failed"]

_ALWAYS_QUICK_CHARACTERS = 400_000  # however slow a busy machine made the last training
_UNMEASURED_QUICK_CHARACTERS = 8 * MB
_WAIT_SECONDS = 25.0  # for another caller's training; longer than a dead runner's lease
_FIRST_MODEL_SECONDS = 300.0
_RETRY_SECONDS = 300.0  # after a failure, if nothing has changed


def with_model(classifier: Classifier, use: Callable[[ModelRef], T], *, wait: bool = True) -> T:
    """Call `use` with the model that answers now. A damaged one is rebuilt from the documents."""
    return _mending(classifier, lambda: use(classifier.head.pinned_model or _latest(classifier, wait)))


def with_findings(classifier: Classifier, use: Callable[[ModelRef], T], *, wait: bool = True) -> T:
    """Like `with_model`, to read a report or study. The latest model's serve if the pinned one has none."""

    def whole() -> ModelRef:
        pinned = classifier.head.pinned_model
        return pinned if pinned and not pinned.partial else _latest(classifier, wait)

    return _mending(classifier, lambda: use(whole()))


def _mending(classifier: Classifier, attempt: Callable[[], T]) -> T:
    require_examples(classifier.head)
    for _ in range(models.HISTORY + 1):
        try:
            return attempt()
        except models.ModelLost as lost:
            models.discard(classifier, lost)
    return attempt()


def train_now(classifier: Classifier) -> ModelRef | None:
    """The final model that covers every change so far, or None while that is still being trained."""
    require_examples(classifier.head)
    if _catch_up(classifier, final=True, here=_is_quick(classifier.head), seconds=_WAIT_SECONDS):
        return classifier.head.latest
    return None


def schedule(classifier: Classifier, *, throttled: bool = True, patient: bool = True) -> None:
    """See to it that a job is under way, if the model lacks changes and there is a background to run it."""
    head, installation = classifier.head, classifier.installation
    if head.trained or not head.trainable or installation.dispatch is None:
        return
    # One look a second, so that a classify request stays at one read of the store.
    slot, second = (head.incarnation, "scheduled"), int(time.monotonic())
    if throttled and installation.objects.peek(slot, second):
        return
    installation.objects.keep(slot, second, True, 100)
    start(classifier, patient=patient)


def start(classifier: Classifier, *, patient: bool = False) -> None:
    """Start the job if the model lacks changes. Where there is no background, it runs here and now."""
    head = classifier.head
    if head.trained or not head.trainable:
        return
    with suppress(Unavailable):  # the next caller looks again
        record = jobs.load(classifier, jobs.TRAINING)
        if record and not record.job.over:
            if not record.job.alive:
                jobs.revive(classifier, record)
        elif not record or not _failed_lately(record.job, head):
            jobs.enqueue(classifier, _job(head), record, patient=patient)


def after_write(classifier: Classifier) -> None:
    """A quick training is left to the next answer, so that a burst of writes causes none."""
    if not _is_quick(classifier.head):
        schedule(classifier)


def status(classifier: Classifier, *, look: bool = True) -> tuple[State, jobs.Job | None]:
    """To `look` is to ask after the job, and to start one if it is needed."""
    head = classifier.head
    if look and head.trainable and not head.trained:
        start(classifier, patient=classifier.installation.dispatch is not None and not _is_quick(head))
        head = classifier.refresh()
    if not head.trainable:
        return "needs_examples", None
    if head.pinned is not None:
        return "pinned", None
    if head.trained:
        return "ready", None
    record = jobs.load(classifier, jobs.TRAINING) if look else None
    job = record.job if record and record.job.state != "done" else None
    return "failed" if job and job.state == "failed" else "training", job


def require_examples(head: Head) -> None:
    if not head.trainable:
        only = next((name for name, count in head.categories.items() if count), None)
        raise Conflict(
            f"Only “{only}” has examples so far. Add examples of a second category."
            if only
            else "This classifier has no categorised examples yet. Add examples of at least two categories."
        )


def _latest(classifier: Classifier, wait: bool) -> ModelRef:
    head = classifier.head
    require_examples(head)
    if head.latest is None:
        if not _catch_up(classifier, final=False, here=_is_quick(head), seconds=_FIRST_MODEL_SECONDS):
            raise Unavailable("The first model is still being trained. Try again in a moment.")
    elif not head.trained:
        alone = classifier.installation.dispatch is None
        if wait and (alone or _is_quick(head)):
            _catch_up(classifier, final=alone, here=True, seconds=_WAIT_SECONDS)
        schedule(classifier)
    ref = classifier.head.latest
    assert ref is not None
    return ref


def _catch_up(classifier: Classifier, *, final: bool, here: bool, seconds: float) -> bool:
    """Train here, have it done, or wait for whoever is at it, until a model has the changes so far."""
    background = classifier.installation.dispatch is not None
    needed, deadline, pause = classifier.head.changes, time.monotonic() + seconds, 0.005
    may_start, hastened = True, False

    def caught_up(head: Head) -> bool:
        require_examples(head)
        latest = head.latest
        return latest is not None and latest.changes >= needed and (latest.final or not final)

    while not caught_up(classifier.head):
        if background and time.monotonic() > deadline:
            return False
        record = jobs.load(classifier, jobs.TRAINING)
        if here and not final and classifier.head.latest and record and _is_encoding(record.job):
            if classifier.head.settings.algorithm != "auto":
                return False
            return _catch_up_meanwhile(classifier, caught_up, deadline)
        job = record.job if record else None
        if caught_up(classifier.refresh()):
            break
        if job and job.state == "failed" and not may_start:
            raise job.failure()
        busy = job is not None and job.state == "running" and job.alive
        if not busy and (not background or (here and may_start)):
            if lease := Lease.claim(classifier, _job(classifier.head), record):
                may_start = False
                lease.run(partial(learn, classifier, lease, hurried=background))
        elif job is None or job.over:
            may_start, hastened = False, True
            jobs.enqueue(classifier, _job(classifier.head), record)
        elif record and not job.alive:
            may_start = False
            jobs.revive(classifier, record)
        elif not busy and not hastened:
            hastened = True
            jobs.dispatch(classifier, jobs.TRAINING)  # it may be waiting for a burst to end
        else:
            time.sleep(pause := min(pause * 1.3, 0.25))
    return True


def _catch_up_meanwhile(classifier: Classifier, caught_up: Callable[[Head], bool], deadline: float) -> bool:
    """While the better model is a long time in training, bring the quick one up to date."""
    while not caught_up(classifier.refresh()):
        record = jobs.load(classifier, jobs.INTERIM)
        free = record is None or not (record.job.state == "running" and record.job.alive)
        if free and (lease := Lease.claim(classifier, _job(classifier.head, jobs.INTERIM), record)):
            lease.run(partial(learn, classifier, lease))
        elif time.monotonic() > deadline:
            return False
        else:
            time.sleep(0.05)
    return True


def _job(head: Head, id: str = jobs.TRAINING) -> jobs.Job:
    return jobs.Job(id=id, task=jobs.Train(head.changes))


def _is_encoding(job: jobs.Job) -> bool:
    return job.alive and isinstance(job.task, jobs.Train) and job.task.encoding


def _failed_lately(job: jobs.Job, head: Head) -> bool:
    recent = time.time() - job.expires < _RETRY_SECONDS
    unchanged = isinstance(job.task, jobs.Train) and job.task.changes == head.changes
    return job.state == "failed" and unchanged and recent


def _is_quick(head: Head) -> bool:
    # SortDC's clients expect every change in the next answer.
    if head.characters <= _ALWAYS_QUICK_CHARACTERS or head.settings.algorithm == "sortdc":
        return True
    if head.latest is None:
        return head.characters <= _UNMEASURED_QUICK_CHARACTERS
    return head.latest.seconds * head.characters / head.latest.characters <= QUICK_SECONDS
