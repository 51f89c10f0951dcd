"""Who runs jobs: the caller, a thread, a process, or a function elsewhere."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

_NICENESS = 10


class Ticket(NamedTuple):
    """All that another thread, process or function needs to run a job."""

    classifier: str
    incarnation: str
    job: str
    patient: bool = False  # wait for a burst of writes to end first


Run = Callable[[Ticket], None]


@dataclass
class Runners:
    run: Run  # runs a job here and now
    # Hands a job to the background. Without it, whoever needs a job's result runs the job.
    dispatch: Run | None = None
    # Has so many parts of a batch sorted in parallel, and then the job run again.
    fan_out: Callable[[Ticket, int], None] | None = None
    # Hears how far the work that runs in this process has come, from 0 to 1.
    on_progress: Callable[[float], None] = lambda progress: None


def on_a_thread(run: Run) -> Run:
    def dispatch(ticket: Ticket) -> None:
        threading.Thread(target=run, args=(ticket,), name="sortwell-job", daemon=True).start()

    return dispatch


def run_in_a_process(work: Callable[[], None]) -> None:
    """Wait for work that has a process of its own, at a low priority. `work` must be picklable."""
    import multiprocessing

    process = multiprocessing.get_context("spawn").Process(target=_nicely, args=(work,), daemon=True)
    process.start()
    process.join()


def _nicely(work: Callable[[], None]) -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    with suppress(KeyboardInterrupt):  # Ctrl-C at the server reaches this process too
        work()
