"""Meaning vectors for texts. Those of stored documents are kept, so that none is encoded twice.

They lie on one common shelf, which is read whole. No runner could hold those of a million texts. So a job
that answers a large classifier's texts puts each part's vectors on a shelf of its own.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain, islice

import msgspec
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest as digest

from ..engine.encoders import ENCODERS, Embeddings, Encode
from ..errors import NotFound, Unwritable
from ..records.ids import new_id
from .classifier import Classifier
from .fingerprints import as_array, text_keys

Table = dict[int, NDArray[np.float16]]  # by text key

FOLDER = "vectors/"
MOST_ON_ONE_SHELF = 50_000  # documents
_SHELF_NUMBERS = 4000
_SHARD_TEXTS = 1000  # encoded between two checkpoints
_SMALL_SHARD_BYTES = 500_000
_SMALL_SHARDS = 12


def shelf_for(classifier: Classifier, numbers: NDArray[np.uint64]) -> int | None:
    """That of a part with these documents. None is the common one."""
    if classifier.head.documents <= MOST_ON_ONE_SHELF:
        return None
    return int(np.median(numbers)) // _SHELF_NUMBERS


class StoredVectors:
    def __init__(self, classifier: Classifier, shelf: int | None = None) -> None:
        self._classifier, self.shelf = classifier, shelf
        self._tables: dict[str, Table] = {}  # by encoder
        self._seen: set[str] = set()  # the shards whose vectors are in those

    def of(
        self,
        name: str,
        texts: Sequence[str],
        encode: Encode,
        before_shard: Callable[[str, Sequence[str]], None] | None = None,
    ) -> Embeddings:
        """Encodes through the store. `before_shard` hears which texts are left, and may raise to stop."""
        folder, table, keys = self._folder(name, self.shelf), self._table(name), text_keys(texts)
        missing = dict(zip(keys, texts, strict=True))
        while missing := {key: text for key, text in missing.items() if key not in table}:
            left = list(missing.values())
            if before_shard:
                before_shard(name, left)
            embeddings = encode(name, left[:_SHARD_TEXTS]).astype(np.float16)
            shard = dict(zip(missing, embeddings.reshape(len(embeddings), -1), strict=False))
            table |= shard
            with suppress(Unwritable):  # they are then encoded again
                self._write(folder, shard)
            if len(left) > _SHARD_TEXTS:  # during long work, requests may have encoded some of the rest
                table |= self._load(folder)
        if not keys:
            return encode(name, [])
        return np.array([table[key] for key in keys], np.float32).reshape(len(keys), ENCODERS[name].views, -1)

    def known(self, name: str, texts: Sequence[str]) -> list[str]:
        """Those of the texts that this encoder need not read again."""
        table = self._table(name)
        return [text for text, key in zip(texts, text_keys(texts), strict=True) if key in table]

    def prune(self, texts: Iterable[str]) -> None:
        """Keep only the present encoders' vectors that a training on these texts could ask for."""
        from ..engine.algorithms.semantic.fitting import supporting_texts
        from ..engine.text.mail import own_words
        from ..engine.text.passages import Passages
        from ..engine.tone.categories import named_tones
        from ..engine.tone.shipped import shipped_texts

        head = self._classifier.head
        wording = dict(head.taxonomy.wording().values())
        by_passage = head.reads_passages or named_tones(list(wording))
        live, left = set[int](), chain(supporting_texts(wording), shipped_texts(), texts)
        while some := list(islice(left, _SHARD_TEXTS)):
            read = {*some, *map(own_words, some)}
            live.update(text_keys([*read, *(Passages.of([*read]).texts if by_passage else ())]))
        encoders = tuple(self._folder(name, None).removesuffix("/") for name in ENCODERS)
        for entry in list(self._classifier.store.list(self._classifier.key("data", FOLDER))):
            folder = entry.key[: entry.key.rindex("/") + 1]
            shard = self._read(entry.key) if folder.startswith(encoders) else {}
            if not shard or shard.keys() - live:
                self._replace(folder, [entry.key], {key: shard[key] for key in shard.keys() & live})

    def _table(self, name: str) -> Table:
        """The parts' bounds move as texts are labelled, so a text may lie on the next shelf."""
        if name not in self._tables:
            self._tables[name] = {}
            for shelf in [None] if self.shelf is None else range(self.shelf - 1, self.shelf + 2):
                self._tables[name] |= self._load(self._folder(name, shelf))
        return self._tables[name]

    def _folder(self, name: str, shelf: int | None) -> str:
        suffix = "" if shelf is None else f"-{shelf}"
        return self._classifier.key("data", f"{FOLDER}{ENCODERS[name].checksum}{suffix}/")

    def _load(self, folder: str) -> Table:
        table: Table = {}
        small: Table = {}
        entries = [entry for entry in self._classifier.store.list(folder) if entry.key not in self._seen]
        self._seen.update(entry.key for entry in entries)
        for entry in entries:
            (small if entry.size < _SMALL_SHARD_BYTES else table).update(self._read(entry.key))
        small_keys = [entry.key for entry in entries if entry.size < _SMALL_SHARD_BYTES]
        if len(small_keys) > _SMALL_SHARDS:
            with suppress(Unwritable):
                self._replace(folder, small_keys, small)
        return table | small

    def _replace(self, folder: str, keys: list[str], shard: Table) -> None:
        if shard:
            self._write(folder, shard)
        self._classifier.store.delete(keys)

    def _write(self, folder: str, shard: Table) -> None:
        keys, vectors = as_array(shard).tobytes(), np.array(list(shard.values())).tobytes()
        data = msgspec.msgpack.encode((keys, vectors, digest(keys + vectors)))
        self._classifier.store.put(key := folder + new_id(), data)
        self._seen.add(key)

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

        return self._classifier.objects.get(key, None, load, lambda shard: 2600 * len(shard) + 200)
