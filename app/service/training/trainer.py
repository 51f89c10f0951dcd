"""Hands out a classifier's models. Nobody asks for a training: answers and writes bring it about."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from ...errors import Damaged, Unavailable, Unwritable
from ...jobs.leases import Lease
from ...repository import models
from ...repository.head import ModelRef
from ...repository.history import HISTORY
from ..encoders import refuse_if_overdue
from .catching_up import catch_up
from .learning import learn
from .pace import is_quick
from .requirements import require_model
from .scheduling import Scheduler

T = TypeVar("T")

_WAIT_SECONDS = 25.0  # for another caller's training; longer than a dead runner's lease
_FIRST_MODEL_SECONDS = 300.0
_HUB_SECONDS = 3.0  # for the hub to begin sending an encoder that was missed


class Trainer(Scheduler):
    """Gives the model that answers now, after a training if that is quick or the model is lost."""

    def with_model(self, use: Callable[[ModelRef], T], *, wait: bool = True) -> T:
        """Call `use` with the model that answers now. A damaged one is rebuilt from the documents."""
        return self._mending(lambda: use(self.classifier.head.pinned_model or self._latest(wait)))

    def with_findings(self, use: Callable[[ModelRef], T], *, wait: bool = True) -> T:
        """The same, to read a report or audit. The latest model's serve if the pinned one has none."""

        def whole() -> ModelRef:
            pinned = self.classifier.head.pinned_model
            return pinned if pinned and not pinned.partial else self._latest(wait)

        return self._mending(lambda: use(whole()))

    def train_now(self) -> ModelRef | None:
        """The final model that covers every change so far, or None while that is still being trained."""
        self.retry_missed(_HUB_SECONDS, at_once=True)
        done = catch_up(self, final=True, quick=is_quick(self.classifier.head), seconds=_WAIT_SECONDS)
        return self.classifier.head.latest if done else None

    def load_encoder(self, name: str) -> None:
        """A command waits for its download. A request waits only briefly, and the download goes on."""
        self.encoders.load(name, refuse_if_overdue if self.jobs.has_background else None)

    def learn(self, lease: Lease, *, hurried: bool = False) -> None:
        learn(self.classifier, self.encoders, lease, hurried=hurried)

    def _mending(self, attempt: Callable[[], T]) -> T:
        """Where the store takes no model, one is trained and kept in this process."""
        require_model(self.classifier.head)
        if self.classifier.has_unsaved:
            self.schedule()  # the store may take it by now
        else:
            with suppress(Unwritable):
                return self._replacing_lost(attempt)
        jobs, self.jobs = self.jobs, self.jobs.in_foreground()
        try:
            with self.classifier.unsaved():
                return self._replacing_lost(attempt)
        finally:
            self.jobs = jobs

    def _replacing_lost(self, attempt: Callable[[], T]) -> T:
        for _ in range(HISTORY + 1):
            try:
                return attempt()
            except models.ModelLost as lost:
                models.discard(self.classifier, lost)
        return attempt()

    def _latest(self, wait: bool) -> ModelRef:
        if self.jobs.has_background:
            self.retry_missed()
        elif wait:
            self.retry_missed(_HUB_SECONDS)  # a command will not be there to look again
        head = self.classifier.head
        if head.latest is None:
            if not catch_up(self, final=False, quick=is_quick(head), seconds=_FIRST_MODEL_SECONDS):
                raise Unavailable("The first model is still being trained. Try again in a moment.")
        elif not head.trained and not self.classifier.loss:
            alone = not self.jobs.has_background
            if wait and (alone or is_quick(head)):
                with suppress(Damaged):
                    catch_up(self, final=alone, quick=True, seconds=_WAIT_SECONDS)
            self.schedule()
        ref = self.classifier.head.latest
        assert ref is not None
        return ref
