"""What a caller who needs a newer model does next: answer, wait, or have a training done. No I/O."""

from enum import Enum, auto
from typing import Literal, NamedTuple

# Of the classifier's training job. One that is done counts as "none", and a "dead" one has lost its runner.
Phase = Literal["none", "queued", "running", "dead", "failed"]


class Step(Enum):
    ANSWER = auto()
    GIVE_UP = auto()  # go on without the newer model
    FAIL = auto()  # with the job's error
    TRAIN_HERE = auto()
    ENQUEUE = auto()
    REVIVE = auto()
    HASTEN = auto()  # the job may be waiting for a burst of writes to end
    WAIT = auto()


class Situation(NamedTuple):
    caught_up: bool = False  # a model has all the changes that the caller needs
    job: Phase = "none"
    background: bool = True  # others can run jobs
    quick: bool = False  # a training is short enough to do inside a request
    overdue: bool = False  # the caller has waited as long as it may
    started: bool = False  # the caller has already set a training going
    hastened: bool = False
    encoding: bool = False  # the job will be long at that, and an older model would do


def next_step(now: Situation) -> Step:
    if now.caught_up:
        return Step.ANSWER
    if now.encoding or (now.overdue and now.background):
        return Step.GIVE_UP
    if now.job == "failed" and now.started:
        return Step.FAIL
    if now.job == "running":
        return Step.WAIT
    if not now.background or (now.quick and not now.started):
        return Step.TRAIN_HERE
    if now.job == "dead":
        return Step.REVIVE
    if now.job == "queued":
        return Step.WAIT if now.hastened else Step.HASTEN
    return Step.ENQUEUE
