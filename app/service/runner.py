"""Running the job that a ticket names, on whichever thread, process or function received the ticket."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress

from ..errors import NotFound, SortwellError
from . import jobs
from .classifier import Classifier
from .classifiers import open_classifier
from .installation import Installation, Ticket
from .learning import learn
from .leases import Lease
from .training import schedule

log = logging.getLogger("sortwell")

_QUIET_SECONDS = 2.0  # without a write, for a burst to count as over
_LONGEST_PATIENCE = 20.0


def open_ticket(installation: Installation, ticket: Ticket) -> Classifier:
    classifier = open_classifier(installation, ticket.classifier)
    if classifier.head.incarnation != ticket.incarnation:
        raise NotFound("The job belongs to a classifier that has been deleted.")
    return classifier


def run_job(installation: Installation, ticket: Ticket, deadline: float | None = None) -> None:
    """Safe to call twice for one ticket. Past `deadline`, on the monotonic clock, the job is handed on."""
    try:
        classifier = open_ticket(installation, ticket)
        if ticket.patient:
            await_quiet(classifier)
        record = jobs.load(classifier, ticket.job)
        if record is None or record.job.over or (record.job.state == "running" and record.job.alive):
            return
        # Lambda sends a ticket again when its runner has died.
        job = jobs.next_attempt(classifier, record) if record.job.state == "running" else record.job
        if job and (lease := Lease.claim(classifier, job, record, deadline)):
            lease.run(_work(classifier, lease))
            if isinstance(lease.job.task, jobs.Train) and lease.job.state == "done":
                classifier.refresh()
                schedule(classifier, throttled=False)  # for the writes that came meanwhile
    except SortwellError as error:
        # The job's record has the message, which may quote a person's text.
        log.warning("Job %s of %s stopped: %s", ticket.job, ticket.classifier, type(error).__name__)


def run_part(installation: Installation, ticket: Ticket, part: int) -> None:
    """Sort one part of a job that has been split."""
    from .batches import sort_part

    with suppress(NotFound):  # the classifier has been deleted
        sort_part(open_ticket(installation, ticket), ticket.job, part)


def _work(classifier: Classifier, lease: Lease) -> Callable[[], object]:
    from . import batches, importing

    match task := lease.job.task:
        case jobs.Train():
            return lambda: learn(classifier, lease)
        case jobs.Import():
            return lambda: importing.run_import(classifier, task, lease)
        case jobs.Sort():
            return lambda: batches.run_sort(classifier, task, lease)


def await_quiet(classifier: Classifier) -> None:
    end = time.time() + _LONGEST_PATIENCE
    while (pause := min(classifier.refresh().updated + _QUIET_SECONDS, end) - time.time()) > 0:
        time.sleep(pause)
