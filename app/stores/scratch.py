"""A store whose writes stay in memory, over one that takes none."""

from collections.abc import Iterable
from typing import IO, Any

from ..records.ids import new_id
from .protocol import Changed, Store, Versioned


class ScratchStore:
    """It offers what a training needs. Lists show only what the real store holds."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._written: dict[str, Versioned] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._store, name)

    @property
    def size(self) -> int:
        return sum(len(each.data) for each in list(self._written.values()))

    def get(self, key: str, start: int = 0, stop: int | None = None) -> bytes:
        if key in self._written:
            return self._written[key].data[start:stop]
        return self._store.get(key, start, stop)

    def get_versioned(self, key: str, known: Versioned | None = None) -> Versioned:
        return self._written.get(key) or self._store.get_versioned(key, known)

    def put(self, key: str, data: bytes | IO[bytes]) -> None:
        self._written[key] = Versioned(data if isinstance(data, bytes) else data.read(), new_id())

    def swap(self, key: str, data: bytes, version: str | None) -> Versioned:
        if key in self._written and self._written[key].version != version:
            raise Changed(key)
        self.put(key, data)
        return self._written[key]

    def delete(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._written.pop(key, None)
