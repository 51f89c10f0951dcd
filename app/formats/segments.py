"""Segments of format 1. They have the present parts, but no pages, no checksums and no label."""

import re
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate
from struct import error as StructError
from struct import iter_unpack
from typing import NamedTuple, Protocol

import msgspec

from .sealed import Plain

_PREAMBLE_OPENING = re.compile(rb"\x96[\xc4-\xc6]")  # in MessagePack, six values of which the first is bytes
_ZLIB_HEADER = re.compile(rb"\x78\x01")


class _Ref(Protocol):
    @property
    def pages(self) -> int: ...


class _Outline(NamedTuple):
    preamble: int  # bytes
    numbers: list[int]
    superseded: list[int]


def is_unpaged(ref: _Ref) -> bool:
    """Whether the stored bytes are the segment's content as they are."""
    return not ref.pages


def is_unpaged_segment(data: bytes) -> bool:
    return _outline(data) is not None


def unpaged_in_use(keys: Sequence[str], get: Callable[[str], bytes]) -> list[Plain]:
    """The references that a lost head had. The keys are oldest first.

    A segment that shares a document with a later one was merged into that.
    """
    refs: list[Plain] = []
    held: set[int] = set()
    superseded: set[int] = set()
    for key in reversed(keys):
        found = _outline(data := get(key))
        if found and held.isdisjoint(set(found.numbers) - superseded):
            first, last = min(found.numbers, default=0), max(found.numbers, default=0)
            refs.append(
                {"key": key, "size": len(data), "preamble": found.preamble, "first": first, "last": last}
            )
            held.update(found.numbers)
            superseded.update(found.superseded)
    return refs[::-1]


def _outline(data: bytes) -> _Outline | None:
    """Only the head knew the length of the preamble. It ends where the compressed directory begins."""
    if not _PREAMBLE_OPENING.match(data):
        return None
    for header in _ZLIB_HEADER.finditer(data):
        with suppress(ValueError, zlib.error, StructError):
            at = header.start()
            superseded, size, *_ = msgspec.msgpack.decode(
                memoryview(data)[:at], type=tuple[bytes, int, int, bytes, bytes, bytes]
            )
            directory = zlib.decompress(data[at : at + size])
            steps, *_ = msgspec.msgpack.decode(directory, type=tuple[bytes, list[list[str]], bytes])
            return _Outline(at, list(accumulate(_numbers(steps))), _numbers(superseded))
    return None


def _numbers(packed: bytes) -> list[int]:
    return [number for (number,) in iter_unpack("<Q", packed)]
