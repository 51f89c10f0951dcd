"""The segment: an immutable object of documents, laid out so that one of them can be read by range.

preamble    where everything else is, and the numbers of the older documents that this segment supersedes
directory   each document's number and label, compressed
index       (key, number) pairs, sorted by key
blocks      the documents, sorted by number
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..errors import Damaged
from ..formats.documents import present_documents
from ..records.documents import NONE, Label, Tokens
from ..records.tones import Tones
from .cache import Cache
from .fingerprints import as_array, content_key, fields_key, id_key
from .head import SegmentRef
from .pages import Read
from .sealing import damaged

Numbers = NDArray[np.uint64]

_BLOCK_BYTES = 32_768
_PAGE_PAIRS = 1024
_PAIR_BYTES = 16
_FEW = 3  # keys or documents, for which single pages and blocks are read and cached
_BRIDGED_BLOCKS = 8  # reading through a gap this small is quicker than another request


class Stored(Struct, array_like=True, gc=False, omit_defaults=True):
    """A stored document. Its number never changes, is never used again, and gives the order of lists."""

    number: int
    id: str
    text: str
    category_ids: tuple[str, ...]  # identities, whose names the head's taxonomy has
    text_key: int
    origin: int  # its content key when it was first added
    tokens: Tokens | None = None
    checked: bool = False
    # The stamps of the changes that last set its text and its label. By them, undo tells later work.
    written: int = 0
    labelled: int = 0
    # With `checked`, the fields of `Details`. A new field goes last.
    origins: tuple[int, ...] = ()
    labeller: str = ""
    repeats: int = 1
    none: bool = False
    fields: dict[str, str] | None = None
    sampled: bool = False
    confirmed: bool = False
    posted: int | None = None
    former_keys: tuple[int, ...] = ()
    unconsidered: tuple[str, ...] = ()
    # By the identities of the time, so that merging a category rewrites none. See `Taxonomy.living_tones`.
    tones: Tones | None = None

    @property
    def label(self) -> Label:
        return self.category_ids or (NONE if self.none else ())

    @property
    def bare_key(self) -> int:
        """Its text key without its fields."""
        return self.text_key ^ fields_key(self.fields)

    @property
    def is_loose(self) -> bool:
        """Whether it has or had no category, and nothing says how many rows it stands for."""
        if self.posted is not None or not self.label:
            return self.posted is None
        origins = self.origin, *self.origins
        return any(content_key(key, ()) in origins for key in (self.text_key, *self.former_keys))

    @property
    def size(self) -> int:
        fields = sum(len(name) + len(value) for name, value in self.fields.items()) if self.fields else 0
        return len(self.text) + 100 + fields + (12 * len(self.tokens) if self.tokens else 0)


class Directory(NamedTuple):
    numbers: Numbers
    sets: list[tuple[str, ...]]  # the distinct labels
    set_of: NDArray[np.uint32]  # for each document


class _Preamble(Struct, array_like=True):
    superseded: bytes
    directory_bytes: int
    pairs: int
    page_keys: bytes  # the first key of each page of the index
    block_numbers: bytes  # the first number of each block
    block_offsets: bytes  # one more than there are blocks


class _PackedDirectory(Struct, array_like=True):
    steps: bytes  # between numbers
    sets: list[tuple[str, ...]]
    set_of: bytes


def lay_out(key: str, documents: Iterable[Stored], superseded: Iterable[int]) -> tuple[SegmentRef, bytes]:
    ordered = sorted(documents, key=lambda document: document.number)
    numbers = as_array(document.number for document in ordered)

    block_of = np.cumsum([0] + [document.size for document in ordered])[:-1] // _BLOCK_BYTES
    starts = np.flatnonzero(np.diff(block_of, prepend=-1))
    blocks = [msgspec.msgpack.encode(ordered[a:b]) for a, b in pairwise([*starts, len(ordered)])]
    index = _index(ordered, numbers)
    directory = _directory(ordered, numbers)
    preamble = msgspec.msgpack.encode(
        _Preamble(
            superseded=as_array(sorted(superseded)).tobytes(),
            directory_bytes=len(directory),
            pairs=len(index),
            page_keys=index[::_PAGE_PAIRS, 0].tobytes(),
            block_numbers=numbers[starts].tobytes(),
            block_offsets=np.cumsum([0, *map(len, blocks)], dtype=np.uint64).tobytes(),
        )
    )

    data = b"".join([preamble, directory, index.tobytes(), *blocks])
    first, last = (ordered[0].number, ordered[-1].number) if ordered else (0, 0)
    return SegmentRef(key, len(data), len(preamble), first, last), data


def _index(documents: Sequence[Stored], numbers: Numbers) -> Numbers:
    """Shape (pairs, 2). A document's origin has a pair of its own once the document has changed."""
    ids = as_array(id_key(document.id) for document in documents)
    texts = as_array(document.text_key for document in documents)
    contents = as_array(content_key(document.text_key, document.label) for document in documents)
    origins = as_array(document.origin for document in documents)
    changed = origins != contents
    others = np.array([(key, each.number) for each in documents for key in each.origins], np.uint64).reshape(
        -1, 2
    )
    keys = np.concatenate([ids, texts, contents, origins[changed], others[:, 0]])
    owners = np.concatenate([numbers, numbers, numbers, numbers[changed], others[:, 1]])
    order = np.argsort(keys)
    return np.column_stack([keys[order], owners[order]])


def _directory(documents: Sequence[Stored], numbers: Numbers) -> bytes:
    sets: dict[tuple[str, ...], int] = {}
    set_of = np.array([sets.setdefault(each.label, len(sets)) for each in documents], np.uint32)
    steps = np.diff(numbers, prepend=np.uint64(0))
    packed = _PackedDirectory(steps.tobytes(), list(sets), set_of.tobytes())
    return zlib.compress(msgspec.msgpack.encode(packed), 1)


class Segment:
    def __init__(self, ref: SegmentRef, read: Read, cache: Cache) -> None:
        self.ref = ref
        self._read = read
        self._cache = cache
        with self._decoding():
            preamble = msgspec.msgpack.decode(self._cached(0, ref.preamble), type=_Preamble)
            self.superseded: Numbers = np.frombuffer(preamble.superseded, np.uint64)
            self._page_keys = np.frombuffer(preamble.page_keys, np.uint64)
            self._block_numbers = np.frombuffer(preamble.block_numbers, np.uint64)
            self._block_offsets = np.frombuffer(preamble.block_offsets, np.uint64)
        self._index_at = ref.preamble + preamble.directory_bytes
        self._blocks_at = self._index_at + preamble.pairs * _PAIR_BYTES

    def directory(self) -> Directory:
        def load() -> Directory:
            with self._decoding():
                data = zlib.decompress(self._exactly(self.ref.preamble, self._index_at))
                packed = msgspec.msgpack.decode(data, type=_PackedDirectory)
            numbers = np.cumsum(np.frombuffer(packed.steps, np.uint64), dtype=np.uint64)
            return Directory(numbers, packed.sets, np.frombuffer(packed.set_of, np.uint32))

        return self._cache.get(
            (self.ref.key, "directory"),
            None,
            load,
            lambda it: 12 * len(it.numbers) + 200 * len(it.sets) + 500,
        )

    def find(self, keys: Numbers) -> Numbers:
        """The (key, number) pairs of these distinct keys, shape (pairs, 2)."""
        if len(keys) <= _FEW:
            return np.concatenate([_matching(self._pages_of(key), key[None]) for key in keys])
        return _matching(self._pairs(self._index_at, self._blocks_at), keys)

    def keys(self) -> Numbers:
        """Every key of the index, rising."""
        return np.frombuffer(self._exactly(self._index_at, self._blocks_at), np.uint64)[::2].copy()

    def fetch(self, numbers: Numbers) -> Iterator[Stored]:
        """Those of these documents that the segment holds, in order."""
        numbers = numbers[(numbers >= self.ref.first) & (numbers <= self.ref.last)]
        if not len(numbers):
            return
        wanted = set(numbers.tolist())
        read = self._cached if len(wanted) <= _FEW else self._exactly
        blocks = np.bincount(np.searchsorted(self._block_numbers, numbers, "right") - 1).nonzero()[0]
        for run in np.split(blocks, np.flatnonzero(np.diff(blocks) > _BRIDGED_BLOCKS) + 1):
            base = int(self._block_offsets[run[0]])
            end = int(self._block_offsets[run[-1] + 1])
            data = memoryview(read(self._blocks_at + base, self._blocks_at + end))
            for block in run:
                start, stop = self._block_offsets[block : block + 2].tolist()
                documents = self._block(data[start - base : stop - base])
                yield from [document for document in documents if document.number in wanted]

    def readable_documents(self) -> tuple[list[Stored], bool]:
        """Those of every block that can be read, and whether another cannot."""
        documents, lost = [], False
        for start, stop in pairwise(self._block_offsets.tolist()):
            try:
                documents += self._block(self._exactly(self._blocks_at + start, self._blocks_at + stop))
            except Damaged:
                lost = True
        return documents, lost

    def _pages_of(self, key: np.uint64) -> Numbers:
        first = max(int(np.searchsorted(self._page_keys, key, "left")) - 1, 0)
        last = int(np.searchsorted(self._page_keys, key, "right"))
        start, stop = (self._index_at + page * _PAGE_PAIRS * _PAIR_BYTES for page in (first, last))
        return self._pairs(start, min(stop, self._blocks_at))

    def _pairs(self, start: int, stop: int) -> Numbers:
        return np.frombuffer(self._cached(start, stop) if stop > start else b"", np.uint64).reshape(-1, 2)

    def _cached(self, start: int, stop: int) -> bytes:
        return self._cache.get((self.ref.key, start, stop), None, lambda: self._exactly(start, stop), len)

    def _exactly(self, start: int, stop: int) -> bytes:
        data = self._read(start, stop)
        if len(data) != stop - start:
            raise damaged(self.ref.key)
        return data

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, zlib.error) as error:
            raise damaged(self.ref.key) from error

    def _block(self, data: bytes | memoryview) -> list[Stored]:
        with self._decoding():
            return present_documents(msgspec.msgpack.decode(data, type=list[Stored]))


def _matching(pairs: Numbers, keys: Numbers) -> Numbers:
    column = np.ascontiguousarray(pairs[:, 0])
    starts = np.searchsorted(column, keys, "left")
    counts = np.searchsorted(column, keys, "right") - starts
    within = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    found: Numbers = pairs[np.repeat(starts, counts) + within]
    return found
