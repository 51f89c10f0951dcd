"""The lease under which one runner at a time does a job."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from ..errors import Conflict, SortwellError, Unavailable, Unwritable, disk_space_explained
from ..records.ids import new_id
from .queue import ATTEMPTS, QUEUE_SECONDS, JobQueue
from .runners import Ticket
from .state import Job, Record

LEASE_SECONDS = 15.0  # without a sign of life from its runner, after which a job is taken over
_BEAT_SECONDS = 1.0


class Suspend(Exception):
    """Raised by work that has saved its progress and wants another runner to go on."""

    def __init__(self, resume: Callable[[Ticket], None] | None = None, within: float = QUEUE_SECONDS) -> None:
        self.resume = resume
        self.within = within


class Lease:
    """The right to run a job. It is renewed in the background while the work runs."""

    def __init__(self, queue: JobQueue, record: Record, deadline: float | None) -> None:
        self.job = record.job
        self.progress = record.job.progress
        self._queue = queue
        self._record: Record | None = record
        self._deadline = deadline
        self._lock = threading.Lock()

    @classmethod
    def claim(
        cls, queue: JobQueue, job: Job, over: Record | None, deadline: float | None = None
    ) -> "Lease | None":
        """`deadline`, on the monotonic clock, is when long work must hand itself on."""
        running = replace(job, state="running", holder=new_id(), expires=time.time() + LEASE_SECONDS)
        record = queue.save(running, over)
        return cls(queue, record, deadline) if record else None

    @property
    def out_of_time(self) -> bool:
        return self._deadline is not None and time.monotonic() > self._deadline

    def advance(self, progress: float) -> None:
        self.progress = max(self.progress, min(progress, 0.99))
        self._queue.report_progress(self.progress)

    def confirm(self, **changes: Any) -> None:
        """Renew the lease and save these fields of the job. A runner calls this before it commits."""
        if not self._write(**changes):
            raise Conflict("Another runner has taken this job over.")

    def run(self, work: Callable[[], object]) -> None:
        """Do the work and record how it ended. Its errors are raised again."""
        try:
            with disk_space_explained():
                result = self._while_renewing(work)
        except Suspend as suspend:
            if self._write(state="queued", attempts=0, expires=time.time() + suspend.within):
                self._hand_on(suspend)
        except SortwellError as error:
            with suppress(Unavailable):
                self._fail(error.detail, type(error).__name__)
            raise
        except Exception:
            if not threading.main_thread().is_alive():
                raise SystemExit from None  # the process is ending, and the job is taken over
            with suppress(Unavailable):
                self._fail("Sortwell met a fault of its own. The server's log has the details.", None)
            raise
        else:
            self._write(state="done", progress=1.0, result=msgspec.to_builtins(result))

    def _hand_on(self, suspend: Suspend) -> None:
        if suspend.resume:
            suspend.resume(self._queue.ticket(self.job.id))
        else:
            self._queue.dispatch(self.job.id)

    def _fail(self, error: str, kind: str | None) -> None:
        if kind in (Unavailable.__name__, Unwritable.__name__) and self.job.attempts + 1 < ATTEMPTS:
            self._write(state="queued", expires=0)  # it may pass: whoever asks next starts the job again
        else:
            self._write(state="failed", error=error, error_kind=kind, expires=time.time())

    def _while_renewing(self, work: Callable[[], object]) -> object:
        stop = threading.Event()

        def renew() -> None:
            while not stop.wait(_BEAT_SECONDS):
                moved = self.progress - self.job.progress >= 0.01
                if moved or self.job.expires - time.time() < LEASE_SECONDS * 2 / 3:
                    with suppress(Unavailable):
                        self._write()

        beat = threading.Thread(target=renew, name="sortwell-lease", daemon=True)
        beat.start()
        try:
            return work()
        finally:
            stop.set()
            beat.join()

    def _write(self, **changes: Any) -> bool:
        with self._lock:
            renewed = {"expires": time.time() + LEASE_SECONDS, "progress": round(self.progress, 3)}
            self.job = replace(self.job, **renewed | changes)
            while self._record and not (saved := self._queue.save(self.job, self._record)):
                # An earlier renewal may have been written although it seemed to fail.
                present = self._queue.load(self.job.id)
                self._record = present if present and present.job.holder == self.job.holder else None
                if self._record and self._record.job.over:
                    self._record = None
            if self._record:
                self._record = saved
            return self._record is not None


def take_up(queue: JobQueue, id: str, deadline: float | None = None) -> Lease | None:
    """The lease on a job, unless it is over or in other hands. So a ticket may safely arrive twice."""
    record = queue.load(id)
    if record is None or record.job.over or record.job.busy:
        return None
    # Lambda sends a ticket again when its runner has died.
    job = queue.next_attempt(record) if record.job.state == "running" else record.job
    return Lease.claim(queue, job, record, deadline) if job else None
