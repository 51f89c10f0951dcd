"""Reading segments of format 1 without their head. They have neither a label nor checksums."""

import re
from contextlib import suppress

from msgspec.structs import replace

from ..errors import Damaged
from ..stores.protocol import Store
from .cache import Cache
from .head import SegmentRef
from .segments import Segment

_PREAMBLE_OPENING = re.compile(rb"\x96[\xc4-\xc6]")  # in MessagePack, six values of which the first is bytes
_ZLIB_HEADER = re.compile(rb"\x78\x01")


def in_use(store: Store, keys: list[str]) -> tuple[SegmentRef, ...]:
    """The keys are oldest first. A segment that shares a document with a later one was merged into that."""
    refs: list[SegmentRef] = []
    held: set[int] = set()
    superseded: set[int] = set()
    for key in reversed(keys):
        if segment := read(key, store.get(key)):
            numbers = segment.directory().numbers.tolist()
            if held.isdisjoint(set(numbers) - superseded):
                refs.append(replace(segment.ref, first=min(numbers, default=0), last=max(numbers, default=0)))
                held.update(numbers)
                superseded.update(segment.superseded.tolist())
    return tuple(reversed(refs))


def read(key: str, data: bytes) -> Segment | None:
    """Only the head knew the length of the preamble. It ends where the compressed directory begins."""
    if not _PREAMBLE_OPENING.match(data):
        return None
    for header in _ZLIB_HEADER.finditer(data):
        with suppress(Damaged):
            ref = SegmentRef(key, len(data), header.start(), 0, 0)
            segment = Segment(ref, lambda start, stop: data[start:stop], Cache(len(data)))
            segment.directory()
            return segment
    return None
