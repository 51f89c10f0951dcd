"""A store in this process's memory, for the Python interface. No address opens it, since it does not last."""

import threading
import time
from collections.abc import Iterable, Iterator
from typing import IO, Any

from ..records.ids import new_id
from .keys import checked, checked_prefix, missing
from .pieces import PIECE_BYTES, cut
from .protocol import Changed, Entry, Sieve, Versioned

Objects = dict[str, tuple[Versioned, float]]  # by key, with the time of writing


class MemoryStore:
    """It can be pickled and copied."""

    def __init__(self, objects: Objects | None = None) -> None:
        self._objects = objects or {}
        self._lock = threading.RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        return MemoryStore, (self._objects.copy(),)

    def get(self, key: str, start: int = 0, stop: int | None = None) -> bytes:
        return self.get_versioned(key).data[start:stop]

    def stream(self, key: str) -> Iterator[bytes]:
        return cut(self.get(key), PIECE_BYTES)

    def put(self, key: str, data: bytes | IO[bytes]) -> None:
        self._write(key, data if isinstance(data, bytes) else b"".join(cut(data, PIECE_BYTES)))

    def get_versioned(self, key: str, known: Versioned | None = None) -> Versioned:
        if (found := self._objects.get(checked(key))) is None:
            raise missing(key)
        return known if known and known.version == found[0].version else found[0]

    def swap(self, key: str, data: bytes, version: str | None) -> Versioned:
        with self._lock:
            if self._version(key) != version:
                raise Changed(key)
            return self._write(key, data)

    def list(self, prefix: str) -> Iterator[Entry]:
        prefix = checked_prefix(prefix)
        for key, (stored, modified) in self._objects.copy().items():
            if key.startswith(prefix):
                yield Entry(key, len(stored.data), modified)

    def delete(self, keys: Iterable[str]) -> None:
        with self._lock:
            for key in keys:
                self._objects.pop(checked(key), None)

    def delete_unchanged(self, key: str, version: str) -> None:
        with self._lock:
            if self._version(key) == version:
                self.delete([key])

    def forget(self, before: float, own: Sieve) -> None:
        """Memory keeps no old versions."""

    def upload_link(self, key: str, max_bytes: int) -> None:
        return None

    def download_link(self, key: str, filename: str, content_type: str) -> None:
        return None

    def _version(self, key: str) -> str | None:
        found = self._objects.get(checked(key))
        return found[0].version if found else None

    def _write(self, key: str, data: bytes) -> Versioned:
        stored = Versioned(data, new_id())
        with self._lock:
            self._objects[checked(key)] = (stored, time.time())
        return stored
