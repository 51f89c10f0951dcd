"""A classifier's jobs: queueing one, asking after it, and starting it again when its runner has died."""

import time
from contextlib import suppress

from msgspec.structs import replace

from ..errors import Conflict, NotFound
from ..records.access import allows
from ..records.ids import is_id, new_id
from ..repository.classifier import Classifier
from ..repository.files import kept_files
from .runners import Runners, Ticket
from .state import TRAINING, FindThemes, Import, Job, Record, Resort, Sort, load, save

QUEUE_SECONDS = 60.0  # for a runner to begin
ATTEMPTS = 3
_NO_SUCH_JOB = "There is no such job. Jobs and their results are kept for a week."


class JobQueue:
    def __init__(self, classifier: Classifier, runners: Runners) -> None:
        self._classifier = classifier
        self._runners = runners

    @property
    def has_background(self) -> bool:
        return self._runners.dispatch is not None

    def in_foreground(self) -> "JobQueue":
        return JobQueue(self._classifier, Runners(self._runners.run))

    def load(self, id: str) -> Record | None:
        return load(self._classifier, id)

    def save(self, job: Job, over: Record | None) -> Record | None:
        return save(self._classifier, job, over)

    def ticket(self, id: str, *, patient: bool = False) -> Ticket:
        head = self._classifier.head
        return Ticket(head.id, head.incarnation, id, patient)

    def report_progress(self, progress: float) -> None:
        self._runners.on_progress(progress)

    def submit(
        self, task: Import | Sort | Resort | FindThemes, id: str | None = None, over: Record | None = None
    ) -> str:
        job = Job(id=id or new_id(), task=task, caller=self._classifier.caller, created=time.time())
        self.enqueue(job, over)
        return job.id

    def enqueue(self, job: Job, over: Record | None = None, *, patient: bool = False) -> None:
        queued = replace(job, state="queued", holder=new_id(), expires=time.time() + QUEUE_SECONDS)
        if self.save(queued, over):
            self.dispatch(job.id, patient=patient)

    def dispatch(self, id: str, *, patient: bool = False) -> None:
        (self._runners.dispatch or self._runners.run)(self.ticket(id, patient=patient))

    def poll(self, id: str) -> Job:
        """A job's state. One whose runner has died is started again, a bounded number of times."""
        record = self.load(id) if is_id(id) or id == TRAINING else None
        if record is None:
            raise NotFound(_NO_SUCH_JOB)
        if record.job.over or record.job.alive:
            return record.job
        self.revive(record)
        return (self.load(id) or record).job

    def find(self, id: str) -> Job:
        """The job whose id the caller gives. One that they may not see is as unknown as any other id."""
        if not self._is_visible(job := self.poll(id)):
            raise NotFound(_NO_SUCH_JOB)
        return job

    def finished_sort(self, id: str) -> Sort:
        job = self.find(id)
        if not isinstance(job.task, Sort):
            raise NotFound("This job sorts no file.")
        if job.state != "done":
            raise job.failure() if job.over else Conflict("The file is still being sorted. Wait for the job.")
        return job.task

    def _is_visible(self, job: Job) -> bool:
        caller = self._classifier.caller
        if isinstance(job.task, Import | Sort):
            return caller.may_read_file(job.caller.seat)
        if isinstance(task := job.task, Resort) and (task.job or task.file):  # it belongs to the file
            if task.format and task.people and not allows(caller.level, "teach"):
                return False
            if task.job:
                return self._is_visible(self.poll(task.job))
            files = kept_files(self._classifier.head)
            return any(ref.id == task.file and caller.may_read_file(ref.sender) for ref in files)
        return allows(caller.level, "teach")

    def recent(self, count: int) -> list[Job]:
        """The last jobs that import or sort a file, of those that the caller may see. Newest first."""
        prefix = self._classifier.key("tmp", "jobs/")
        entries = sorted(self._classifier.store.list(prefix), key=lambda entry: -entry.modified)
        ids = [id for entry in entries if is_id(id := entry.key.removeprefix(prefix))]
        jobs = []
        for id in ids:
            with suppress(NotFound):  # the clean-up has just taken it
                if isinstance((job := self.poll(id)).task, Import | Sort) and self._is_visible(job):
                    jobs.append(job)
            if len(jobs) == count:
                break
        return sorted(jobs, key=lambda job: -job.created)

    def wait_for(self, id: str, seconds: float) -> Job:
        deadline, pause = time.monotonic() + seconds, 0.01
        while not (job := self.poll(id)).over and time.monotonic() < deadline:
            time.sleep(pause := min(pause * 1.3, 0.25))
        return job

    def revive(self, record: Record) -> None:
        if job := self.next_attempt(record):
            self.enqueue(job, record)

    def next_attempt(self, record: Record) -> Job | None:
        """The job of a dead runner, to be run again. If it has been tried enough, it fails instead."""
        job = replace(record.job, attempts=record.job.attempts + 1)
        if job.attempts < ATTEMPTS:
            return job
        error = (
            f"The work was interrupted {ATTEMPTS} times, perhaps for lack of memory or time. "
            "Nothing was lost. Try again with less at once."
        )
        self.save(replace(job, state="failed", error=error, expires=time.time()), record)
        return None
