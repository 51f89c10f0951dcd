"""One running Sortwell. It joins the stores, the runners and the encoders, and gives each job its work."""

import logging
from contextlib import suppress

from ..config import Config
from ..errors import NotFound, SortwellError
from ..jobs.leases import Lease, take_up
from ..jobs.queue import JobQueue
from ..jobs.runners import Runners, Ticket
from ..jobs.state import FindThemes, Import, Resort, Sort, Train
from ..repository.catalog import Catalog
from ..repository.classifier import Classifier
from ..stores.protocol import Store
from .classifiers import open_classifier
from .encoders import Encoders
from .training.pace import await_quiet
from .training.trainer import Trainer

log = logging.getLogger("sortwell")


class Installation:
    """Only the entry points hold it. They hand its parts to the functions that use them."""

    def __init__(self, config: Config, store: Store | None = None) -> None:
        """A `store` takes the place of the one that `config` names."""
        self.config = config
        self.catalog = Catalog(config, store)
        self.runners = Runners(self.run_job)
        self.encoders = Encoders(config.encoder, self.catalog.store)

    def jobs(self, classifier: Classifier) -> JobQueue:
        return JobQueue(classifier, self.runners)

    def trainer(self, classifier: Classifier) -> Trainer:
        return Trainer(classifier, self.jobs(classifier), self.encoders)

    def open_ticket(self, ticket: Ticket) -> Classifier:
        classifier = open_classifier(self.catalog, ticket.classifier)
        if classifier.head.incarnation != ticket.incarnation:
            raise NotFound("The job belongs to a classifier that has been deleted.")
        return classifier

    def run_job(self, ticket: Ticket, deadline: float | None = None) -> None:
        """Past `deadline`, on the monotonic clock, the job is handed on to another runner."""
        try:
            classifier = self.open_ticket(ticket)
            if ticket.patient:
                await_quiet(classifier)
            if lease := take_up(self.jobs(classifier), ticket.job, deadline):
                lease.run(lambda: self._work(classifier, lease))
                if isinstance(lease.job.task, Train) and lease.job.state == "done":
                    classifier.refresh()
                    self.trainer(classifier).schedule(throttled=False)  # for the writes that came meanwhile
        except SortwellError as error:
            # The job's record has the message, which may quote a person's text.
            log.warning("Job %s of %s stopped: %s", ticket.job, ticket.classifier, type(error).__name__)

    def run_part(self, ticket: Ticket, part: int) -> None:
        """Sort one part of a job that has been split."""
        from .sorting.parts import sort_part

        with suppress(NotFound):  # the classifier has been deleted
            sort_part(self.open_ticket(ticket), self.encoders, ticket.job, part)

    def sweep(self, now: float | None = None, *, force: bool = False) -> None:
        from ..repository import cleanup, pins

        def tend_models(classifier: Classifier) -> None:
            pins.secure_pin(classifier)
            self.trainer(classifier).start()

        cleanup.sweep(self.catalog, tend_models, now, force=force)

    def _work(self, classifier: Classifier, lease: Lease) -> object:
        from .imports.importing import run_import
        from .sorting.jobs import run_resort, run_sort

        classifier.caller = lease.job.caller
        trainer = self.trainer(classifier)
        match task := lease.job.task:
            case Train():
                trainer.learn(lease)
                return None
            case Import():
                summary = run_import(classifier, task, lease)
                trainer.schedule(throttled=False, patient=False)
                return summary
            case Sort():
                return run_sort(trainer, task, lease, self.runners.fan_out)
            case Resort():
                return run_resort(trainer, task, lease, self.runners.fan_out)
            case FindThemes():
                from .themes.finding import run_finding

                return run_finding(trainer, task, lease)
