"""A cache with a memory bound, for values that can always be loaded again."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache

T = TypeVar("T")


class _Kept(NamedTuple):
    version: Hashable
    value: Any
    size: int


class Cache:
    """Each slot holds one version, so that a new model takes the place of the old one at once."""

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        # A value that is larger than the whole cache is kept alone, or each request would load it again.
        self._slots = LRUCache[Hashable, _Kept](max_bytes, lambda kept: min(kept.size, max_bytes))
        self._lock = threading.Lock()
        self._named_locks: WeakValueDictionary[Hashable, threading.RLock] = WeakValueDictionary()

    def peek(self, slot: Hashable, version: Hashable = None) -> Any:
        with self._lock:
            kept = self._slots.get(slot)
        return kept.value if kept and kept.version == version else None

    def keep(self, slot: Hashable, version: Hashable, value: object, size: int) -> None:
        with self._lock:
            self._slots.pop(slot, None)  # first, so that the two versions do not push others out
            self._slots[slot] = _Kept(version, value, size)

    def get(self, slot: Hashable, version: Hashable, load: Callable[[], T], size: Callable[[T], int]) -> T:
        """Threads that miss the same slot together load it once."""
        value: T | None = self.peek(slot, version)
        if value is None:
            with self.lock_for(slot):
                if (value := self.peek(slot, version)) is None:
                    value = load()
                    self.keep(slot, version, value, size(value))
        return value

    def lock_for(self, name: Hashable) -> threading.RLock:
        with self._lock:
            return self._named_locks.setdefault(name, threading.RLock())
