"""An open classifier: its head as last read, its place in the store, and the one way to change it."""

import random
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from typing import Literal, TypeVar, cast

from msgspec.structs import replace

from ..errors import Damaged, NotFound, Unavailable
from ..records.access import Caller
from ..stores.protocol import Changed, Store, Versioned
from ..stores.scratch import ScratchStore
from .cache import Cache
from .head import Head, decode_head, encode_head
from .head_copies import essentials, is_lost, keep_copy, needs_copy
from .ownership import HEADS, is_head
from .sealing import damaged, exists

T = TypeVar("T")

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
        self.caller = Caller()  # for whom the request or job runs
        self.head_key = HEADS + id.lower()
        self.stored, self.head = self._read()
        self._noticed: dict[str, bool] = {}

    @property
    def damage(self) -> dict[str, bool]:
        """The segments that are known to be damaged, and whether documents are missing from each."""
        known = self.head.damaged | self._noticed
        return {ref.key: known[ref.key] for ref in self.head.segments if ref.key in known} if known else {}

    @property
    def loss(self) -> str | None:
        """What a person must be told beside anything that is read from the documents."""
        keys = ", ".join(key for key, lost in self.damage.items() if lost)
        return f"Some documents are missing, because the stored object {keys} is damaged." if keys else None

    def note_damage(self, key: str, *, lost: bool) -> None:
        """One try at telling the head: this may be in the middle of a write, or on a read-only store."""
        self._noticed[key] = lost
        with suppress(Unavailable):
            other = self.reopened()
            if any(ref.key == key for ref in other.head.segments):
                other._swap(other.head, replace(other.head, damaged=other.damage | {key: lost}))

    def reopened(self) -> "Classifier":
        return Classifier(self.store, self.head.id, self.objects, self.models)

    @contextmanager
    def unsaved(self) -> Iterator[None]:
        """Writes in this block stay in this process, for as long as the stored head does not change."""
        real = self.store, self.stored, self.head
        slot, version = (self.head.incarnation, "unsaved"), self.stored.version
        scratch = self.models.peek(slot, version) or ScratchStore(self.store)
        try:
            self.store = cast(Store, scratch)
            self.refresh()
            yield
        finally:
            self.store, self.stored, self.head = real
            self.models.keep(slot, version, scratch, scratch.size)

    @property
    def has_unsaved(self) -> bool:
        return self.models.peek((self.head.incarnation, "unsaved"), self.stored.version) is not None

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
        if after.provisional and (after.segments or essentials(after) != essentials(before)):
            after = replace(after, provisional=False)
        copy = needs_copy(before, after) and not after.deleted
        try:
            stored = self.store.swap(self.head_key, encode_head(after), self.stored.version)
        except Changed:
            stored, after = self._read()
            if write not in after.writes:
                if after.revision - before.revision > _REMEMBERED_WRITES:
                    raise Unavailable("The store did not confirm the change. Check, and try again.") from None
                return False
        self._keep(stored, after)
        self.stored, self.head = stored, after
        if copy:
            with suppress(Unavailable):  # the clean-up makes up for it
                keep_copy(self.store, after)
        return True

    def _read(self) -> tuple[Versioned, Head]:
        known: tuple[Versioned, Head] | None = self.objects.peek(self.head_key)
        try:
            stored = self.store.get_versioned(self.head_key, known[0] if known else None)
        except NotFound:
            stored = self._read_absent()
        if known and stored is known[0]:
            return known
        head = self._decode(stored.data)
        self._keep(stored, head)
        return stored, head

    def _decode(self, data: bytes) -> Head:
        """What is no head is damage if the classifier has left other objects, and else another program's."""
        id = self.head_key.removeprefix(HEADS)
        decode = partial(decode_head, data, self.head_key, partial(exists, self.store))
        with suppress(Damaged, Unavailable):
            if (head := decode()).id.lower() == id:
                return head
        if is_head(self.head_key, data):
            return decode()  # which raises, and names the cause
        raise damaged(self.head_key) if is_lost(self.store, id) else no_classifier(id)

    def _read_absent(self) -> Versioned:
        id = self.head_key.removeprefix(HEADS)
        if not is_lost(self.store, id):
            raise no_classifier(id)
        try:
            return self.store.get_versioned(self.head_key)  # it may have been created just now
        except NotFound:
            raise damaged(self.head_key, "missing") from None

    def _keep(self, stored: Versioned, head: Head) -> None:
        self.objects.keep(self.head_key, None, (stored, head), 5 * len(stored.data))
