"""A cache with a memory bound, for values that can always be loaded again."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")


class _Kept(NamedTuple):
    version: Hashable
    value: Any
    size: int


class Cache:
    """Each slot holds one version, so that a new model takes the place of the old one at once."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._bytes = 0
        self._slots: OrderedDict[Hashable, _Kept] = OrderedDict()
        self._lock = threading.Lock()
        self._named_locks: WeakValueDictionary[Hashable, threading.RLock] = WeakValueDictionary()

    def peek(self, slot: Hashable, version: Hashable = None) -> Any:
        with self._lock:
            kept = self._slots.get(slot)
            if kept is None or kept.version != version:
                return None
            self._slots.move_to_end(slot)
            return kept.value

    def keep(self, slot: Hashable, version: Hashable, value: object, size: int) -> None:
        with self._lock:
            if replaced := self._slots.pop(slot, None):
                self._bytes -= replaced.size
            self._slots[slot] = _Kept(version, value, size)
            self._bytes += size
            while self._bytes > self._max_bytes and len(self._slots) > 1:
                self._bytes -= self._slots.popitem(last=False)[1].size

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
