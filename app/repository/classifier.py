"""An open classifier: its head as last read, its place in the store, and the one way to change it."""

import random
import secrets
import time
from collections.abc import Callable
from itertools import count
from typing import Literal, TypeVar

import msgspec
from msgspec.structs import replace

from ..errors import NotFound, Unavailable
from ..stores.protocol import Changed, Store, Versioned
from .cache import Cache
from .head import Head, decode_head

T = TypeVar("T")

HEADS = "heads/"
# `data` lives as long as the head names it; `tmp` for the time that limits.KEEP_SECONDS states.
Area = Literal["data", "tmp"]

_REMEMBERED_WRITES = 200
_PATIENCE_SECONDS = 120
_LONGEST_PAUSE_SECONDS = 1.0


def no_classifier(id: str) -> NotFound:
    return NotFound(f"There is no classifier “{id}”. Check the spelling, or create it first.")


class Classifier:
    """Belongs to one request or job, and to one incarnation of the classifier."""

    def __init__(self, store: Store, id: str, objects: Cache, models: Cache) -> None:
        self.store = store
        self.objects = objects
        self.models = models
        self.head_key = HEADS + id.lower()
        self.stored, self.head = self._read()

    def key(self, area: Area, name: str) -> str:
        return f"{area}/{self.head.id.lower()}/{self.head.incarnation}/{name}"

    def refresh(self) -> Head:
        stored, head = self._read()
        if head.deleted or head.incarnation != self.head.incarnation:
            raise no_classifier(self.head.id)
        self.stored, self.head = stored, head
        return head

    def reading(self, read: Callable[[], T]) -> T:
        """Run a read, and once more on the newest head if the clean-up took an object from under it."""
        try:
            return read()
        except NotFound:
            revision = self.head.revision
            if self.refresh().revision == revision:
                raise
            return read()

    def update(self, change: Callable[[Head], Head]) -> None:
        """Apply `change` exactly once. It is called again whenever another writer gets in first."""
        # The lock spares this process's threads from racing in the store. Safety does not rest on it.
        with self.objects.lock_for(("write", self.head.incarnation)):
            deadline = time.monotonic() + _PATIENCE_SECONDS
            for attempt in count():
                started = time.monotonic()
                before = self.refresh()
                after = change(before)
                if after == before:
                    return
                # After slow work, so many writes may have passed that a lost reply could not be recognised.
                overtaken = time.monotonic() - started > 0.5 and self.refresh().revision != before.revision
                if not overtaken and self._swap(before, after):
                    return
                if time.monotonic() > deadline:
                    raise Unavailable("Too many others are changing this classifier. Try again shortly.")
                # Pauses shorter than an attempt would leave every writer doing work that only one can keep.
                pause = (time.monotonic() - started) * 4 ** min(attempt + 1, 2)
                time.sleep(random.uniform(0, min(pause, _LONGEST_PAUSE_SECONDS)))

    def _swap(self, before: Head, after: Head) -> bool:
        write = secrets.token_urlsafe(6)
        writes = (*before.writes[1 - _REMEMBERED_WRITES :], write)
        after = replace(after, revision=before.revision + 1, writes=writes, updated=time.time())
        try:
            stored = self.store.swap(self.head_key, msgspec.json.encode(after), self.stored.version)
        except Changed:
            stored, after = self._read()
            if write not in after.writes:
                if after.revision - before.revision > _REMEMBERED_WRITES:
                    raise Unavailable("The store did not confirm the change. Check, and try again.") from None
                return False
        self._keep(stored, after)
        self.stored, self.head = stored, after
        return True

    def _read(self) -> tuple[Versioned, Head]:
        known: tuple[Versioned, Head] | None = self.objects.peek(self.head_key)
        try:
            stored = self.store.get_versioned(self.head_key, known[0] if known else None)
        except NotFound:
            raise no_classifier(self.head_key.removeprefix(HEADS)) from None
        if known and stored is known[0]:
            return known
        head = decode_head(stored.data, self.head_key)
        self._keep(stored, head)
        return stored, head

    def _keep(self, stored: Versioned, head: Head) -> None:
        self.objects.keep(self.head_key, None, (stored, head), 5 * len(stored.data))
