"""Answer, wait or start a job: each situation and its step."""

import pytest

from app.service.training.steps import Situation, Step, next_step

CASES = [
    # A model that has the changes answers, whatever else holds.
    (Situation(caught_up=True, job="failed", started=True, overdue=True), Step.ANSWER),
    # A quick training is done in the request, once.
    (Situation(quick=True), Step.TRAIN_HERE),
    (Situation(quick=True, job="queued"), Step.TRAIN_HERE),
    (Situation(quick=True, job="dead"), Step.TRAIN_HERE),
    (Situation(quick=True, job="failed"), Step.TRAIN_HERE),
    (Situation(quick=True, started=True), Step.ENQUEUE),
    (Situation(quick=True, job="running"), Step.WAIT),
    # A long one is left to the background.
    (Situation(), Step.ENQUEUE),
    (Situation(job="failed"), Step.ENQUEUE),
    (Situation(job="dead"), Step.REVIVE),
    (Situation(job="queued"), Step.HASTEN),
    (Situation(job="queued", hastened=True), Step.WAIT),
    (Situation(job="running"), Step.WAIT),
    (Situation(job="running", overdue=True), Step.GIVE_UP),
    # A training that the caller set going is not tried again when it fails.
    (Situation(job="failed", started=True), Step.FAIL),
    (Situation(job="failed", started=True, background=False), Step.FAIL),
    # Without a background, the caller does the work, however long it takes.
    (Situation(background=False), Step.TRAIN_HERE),
    (Situation(background=False, job="queued", started=True, overdue=True), Step.TRAIN_HERE),
    (Situation(background=False, job="running", overdue=True), Step.WAIT),
    # Nobody waits for a long encoding while an older model can answer.
    (Situation(job="running", encoding=True), Step.GIVE_UP),
    (Situation(job="queued", encoding=True, quick=True, background=False), Step.GIVE_UP),
]


@pytest.mark.parametrize(("situation", "step"), CASES)
def test_the_next_step(situation, step):
    assert next_step(situation) is step
