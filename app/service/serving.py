"""Running jobs beside a server that stays on."""

from contextlib import suppress
from functools import partial

from ..config import Config
from ..errors import SortwellError
from ..jobs.runners import Ticket, on_a_thread, run_in_a_process
from ..jobs.state import TRAINING
from .installation import Installation
from .training.pace import await_quiet

_LIGHT_CHARACTERS = 150_000  # a training this small is over before a process could start


def run_on_threads(installation: Installation) -> None:
    installation.runners.dispatch = on_a_thread(installation.run_job)


def run_trainings_apart(installation: Installation) -> None:
    """Give each large training a process: it then slows no answer, and its memory goes when it ends."""
    installation.runners.dispatch = on_a_thread(partial(_run_apart, installation))


def _run_apart(installation: Installation, ticket: Ticket) -> None:
    with suppress(SortwellError):  # whoever next asks about the job starts it again
        classifier = installation.open_ticket(ticket)
        if ticket.job != TRAINING or classifier.head.workload <= _LIGHT_CHARACTERS:
            installation.run_job(ticket)
            return
        if ticket.patient:
            await_quiet(classifier)
        record = installation.jobs(classifier).load(ticket.job)
        if record and record.job.state == "queued":
            run_in_a_process(partial(_train, installation.config, ticket._replace(patient=False)))
            classifier.refresh()
            installation.trainer(classifier).schedule(throttled=False)  # for the writes that came meanwhile


def _train(config: Config, ticket: Ticket) -> None:
    Installation(config).run_job(ticket)
