"""Running jobs beside a server that stays on."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress

from ..config import Config
from ..errors import SortwellError
from . import jobs
from .installation import Installation, Ticket
from .runner import await_quiet, open_ticket, run_job
from .training import schedule

_LIGHT_CHARACTERS = 150_000  # a training this small is over before a process could start
_NICENESS = 10


def run_on_threads(installation: Installation) -> None:
    installation.dispatch = _on_a_thread(installation, run_job)


def run_trainings_apart(installation: Installation) -> None:
    """Give each large training a process: it then slows no answer, and its memory goes when it ends."""
    installation.dispatch = _on_a_thread(installation, _run_apart)


def _on_a_thread(
    installation: Installation, run: Callable[[Installation, Ticket], None]
) -> Callable[[Ticket], None]:
    def dispatch(ticket: Ticket) -> None:
        threading.Thread(target=run, args=(installation, ticket), name="sortwell-job", daemon=True).start()

    return dispatch


def _run_apart(installation: Installation, ticket: Ticket) -> None:
    import multiprocessing

    with suppress(SortwellError):  # whoever next asks about the job starts it again
        classifier = open_ticket(installation, ticket)
        if ticket.job != jobs.TRAINING or classifier.head.characters <= _LIGHT_CHARACTERS:
            run_job(installation, ticket)
            return
        if ticket.patient:
            await_quiet(classifier)
        record = jobs.load(classifier, ticket.job)
        if record and record.job.state == "queued":
            arguments = (installation.config, ticket._replace(patient=False))
            process = multiprocessing.get_context("spawn").Process(target=_train, args=arguments, daemon=True)
            process.start()
            process.join()
            classifier.refresh()
            schedule(classifier, throttled=False)  # for the writes that came meanwhile


def _train(config: Config, ticket: Ticket) -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    with suppress(KeyboardInterrupt):  # Ctrl-C at the server reaches this process too
        run_job(Installation(config), ticket)
