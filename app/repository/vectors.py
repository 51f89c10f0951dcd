"""Meaning vectors for texts. Those of stored documents are kept, so that none is encoded twice."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import msgspec
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest as digest

from ..engine.encoders.minilm import CHECKSUM
from ..errors import NotFound
from ..records.ids import new_id
from .classifier import Classifier
from .fingerprints import as_array, text_keys

Vectors = NDArray[np.float32]
Table = dict[int, NDArray[np.float16]]  # by text key

FOLDER = "vectors/"
_SHARD_TEXTS = 1000  # encoded between two checkpoints
_SMALL_SHARD_BYTES = 500_000
_SMALL_SHARDS = 12


class StoredVectors:
    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._prefix = classifier.key("data", f"{FOLDER}{CHECKSUM[:16]}/")
        self._table: Table | None = None

    def of(
        self,
        texts: Sequence[str],
        encode: Callable[[Sequence[str]], Vectors],
        before_shard: Callable[[Sequence[str]], None] | None = None,
    ) -> Vectors:
        """Encodes through the store. `before_shard` hears which texts are left, and may raise to stop."""
        if self._table is None:
            self._table = self._load()
        keys = text_keys(texts)
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in self._table}
        missing_keys, missing_texts = list(missing), list(missing.values())
        for start in range(0, len(missing), _SHARD_TEXTS):
            if before_shard:
                before_shard(missing_texts[start:])
            vectors = encode(missing_texts[start : start + _SHARD_TEXTS]).astype(np.float16)
            shard = dict(zip(missing_keys[start:], vectors, strict=False))
            self._table |= shard
            self._write(shard)
        return np.array([self._table[key] for key in keys], np.float32) if keys else encode([])

    def prune(self, live: set[int]) -> None:
        """Keep only this encoder's vectors of these texts."""
        for entry in list(self._classifier.store.list(self._classifier.key("data", FOLDER))):
            shard = self._read(entry.key) if entry.key.startswith(self._prefix) else {}
            if not shard or shard.keys() - live:
                self._replace([entry.key], {key: shard[key] for key in shard.keys() & live})

    def _load(self) -> Table:
        table: Table = {}
        small: Table = {}
        entries = list(self._classifier.store.list(self._prefix))
        for entry in entries:
            (small if entry.size < _SMALL_SHARD_BYTES else table).update(self._read(entry.key))
        small_keys = [entry.key for entry in entries if entry.size < _SMALL_SHARD_BYTES]
        if len(small_keys) > _SMALL_SHARDS:
            self._replace(small_keys, small)
        return table | small

    def _replace(self, keys: list[str], shard: Table) -> None:
        if shard:
            self._write(shard)
        self._classifier.store.delete(keys)

    def _write(self, shard: Table) -> None:
        keys, vectors = as_array(shard).tobytes(), np.array(list(shard.values())).tobytes()
        data = msgspec.msgpack.encode((keys, vectors, digest(keys + vectors)))
        self._classifier.store.put(self._prefix + new_id(), data)

    def _read(self, key: str) -> Table:
        """A shard that is gone or damaged counts as empty: its texts are encoded again."""

        def load() -> Table:
            with suppress(NotFound, ValueError):
                data = self._classifier.store.get(key)
                keys, vectors, checksum = msgspec.msgpack.decode(data, type=tuple[bytes, bytes, int])
                if digest(keys + vectors) == checksum:
                    owners = np.frombuffer(keys, np.uint64).tolist()
                    rows = np.frombuffer(vectors, np.float16).reshape(len(owners), -1)
                    return dict(zip(owners, rows, strict=True))
            return {}

        return self._classifier.objects.get(key, None, load, lambda shard: 1000 * len(shard) + 200)
