"""Segments in the store: writing one, and reading one so that damage costs as little as it can."""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ..errors import Damaged, NotFound
from ..formats.segments import is_unpaged
from ..records.ids import new_id
from . import pages
from .cache import Cache
from .classifier import Classifier
from .head import SegmentRef
from .sealing import damaged, get_sealed, seal
from .segments import Directory, Numbers, Segment, Stored, lay_out

T = TypeVar("T")

log = logging.getLogger("sortwell")

FOLDER = "segments/"
SUPERSEDED = "-superseded"  # after a segment's key: the copy of a list that is too long for the head
_SUPERSEDED_IN_HEAD = 200
_READ_WHOLE_BYTES = 131_072  # one request for a small segment is quicker than two
_LENGTH_BYTES = 4


class Trailer(Struct):
    """What a segment says of itself, for the day that the head is lost."""

    ref: SegmentRef
    below: tuple[SegmentRef, ...]  # the head's other segments, if `ref` has a revision


class Salvage(NamedTuple):
    segment: Segment  # what is left, in memory
    lost: bool  # whether documents are missing from it


def write_segment(
    classifier: Classifier,
    documents: Iterable[Stored],
    superseded: Iterable[int],
    on_top_of: Sequence[SegmentRef] | None = None,
) -> SegmentRef:
    """With `on_top_of`, those segments and this one are to be the next revision of the head."""
    key, hidden = classifier.key("data", FOLDER + new_id()), tuple(sorted(superseded))
    ref, content = lay_out(key, documents, hidden)
    if len(hidden) <= _SUPERSEDED_IN_HEAD:
        ref = replace(ref, superseded=hidden)
    else:
        classifier.store.put(key + SUPERSEDED, seal(hidden))
    if on_top_of is not None:
        ref = replace(ref, revision=classifier.head.revision + 1)
    trailer = msgspec.msgpack.encode(Trailer(ref, tuple(on_top_of or ())))
    trailer += len(trailer).to_bytes(_LENGTH_BYTES, "little")
    padding = bytes(-(len(content) + len(trailer)) % pages.CONTENT_BYTES)  # the trailer ends the last page
    data = pages.paged(key, content + padding + trailer)
    classifier.store.put(key, data)
    if ref.size <= _READ_WHOLE_BYTES:
        classifier.objects.keep((key, "whole"), None, data, len(data))
    return replace(ref, pages=len(data) // pages.PAGE_BYTES - 1)


def read_trailer(key: str, stored: bytes) -> Trailer | None:
    count = len(stored) // pages.PAGE_BYTES - 1
    content, _ = pages.mend(key, stored, max(count, 1))
    start = len(content) - _LENGTH_BYTES - int.from_bytes(content[-_LENGTH_BYTES:], "little")
    with suppress(ValueError):
        trailer = msgspec.msgpack.decode(content[start:-_LENGTH_BYTES], type=Trailer)
        return replace(trailer, ref=replace(trailer.ref, pages=count))
    return None


class StoredSegment:
    """A segment read by range. Once that meets damage, it is noted, and what is left is read in its place."""

    def __init__(self, classifier: Classifier, ref: SegmentRef) -> None:
        self.ref = ref
        self._classifier = classifier
        try:
            if ref.key in classifier.damage:
                raise damaged(ref.key)
            self._segment = Segment(ref, partial(_read, classifier, ref), classifier.objects)
        except (Damaged, NotFound) as error:
            self._fall_back(error)
        self.superseded: Numbers = self._segment.superseded

    def directory(self) -> Directory:
        return self._guarded(Segment.directory)

    def find(self, keys: Numbers) -> Numbers:
        return self._guarded(lambda segment: segment.find(keys))

    def keys(self) -> Numbers:
        return self._guarded(Segment.keys)

    def fetch(self, numbers: Numbers) -> list[Stored]:
        return self._guarded(lambda segment: list(segment.fetch(numbers)))

    def _guarded(self, read: Callable[[Segment], T]) -> T:
        try:
            return read(self._segment)
        except (Damaged, NotFound) as error:
            self._fall_back(error)
        return read(self._segment)

    def _fall_back(self, error: Exception) -> None:
        classifier, ref = self._classifier, self.ref
        if isinstance(error, NotFound) and ref not in classifier.reopened().head.segments:
            raise error  # no damage: the clean-up has removed it since this reader saw the head
        self._segment, lost = classifier.objects.get(
            (ref.key, "salvage"),
            tuple(classifier.head.damaged.items()),  # a repair may have found it restored
            lambda: salvage(classifier, ref),
            lambda _: 2 * ref.size,
        )
        if classifier.damage.get(ref.key) != lost:
            log.warning("%s", damaged(ref.key).detail)
            classifier.note_damage(ref.key, lost=lost)


def _read(classifier: Classifier, ref: SegmentRef, start: int, stop: int) -> bytes:
    stored = partial(_stored, classifier, ref)
    return stored(start, stop) if is_unpaged(ref) else pages.read_range(ref.key, stored, start, stop)


def _stored(classifier: Classifier, ref: SegmentRef, start: int, stop: int) -> bytes:
    key, store = ref.key, classifier.store
    if ref.size > _READ_WHOLE_BYTES:
        return store.get(key, start, stop)
    return classifier.objects.get((key, "whole"), None, lambda: store.get(key), len)[start:stop]


def stored_bytes(classifier: Classifier, ref: SegmentRef) -> bytes:
    try:
        return classifier.store.get(ref.key)
    except NotFound:
        return b""


def salvage(classifier: Classifier, ref: SegmentRef) -> Salvage:
    """The documents of every block that is whole or can be mended, under a new directory and index."""
    stored = stored_bytes(classifier, ref)
    content, holes = (stored, []) if is_unpaged(ref) else pages.mend(ref.key, stored, ref.pages)

    def read(start: int, stop: int) -> bytes:
        if any(start // pages.CONTENT_BYTES <= hole <= (stop - 1) // pages.CONTENT_BYTES for hole in holes):
            raise damaged(ref.key)
        return content[start:stop]

    documents: list[Stored]
    try:
        remains = Segment(ref, read, Cache(ref.size))
    except Damaged:
        documents, lost, superseded = [], ref.last > 0, _superseded(classifier, ref)
    else:
        documents, lost = remains.readable_documents()
        superseded = remains.superseded.tolist()
    whole, data = lay_out(ref.key, documents, superseded)
    return Salvage(Segment(whole, lambda start, stop: data[start:stop], Cache(len(data))), lost)


def _superseded(classifier: Classifier, ref: SegmentRef) -> Sequence[int]:
    """The copy of the list. Without one, documents that the segment replaced or deleted would come back."""
    if ref.superseded is not None:
        return ref.superseded
    if ref in classifier.head.segments[:1]:
        return ()
    try:
        return get_sealed(classifier.store, ref.key + SUPERSEDED, list[int])
    except (NotFound, Damaged):
        raise damaged(ref.key) from None
