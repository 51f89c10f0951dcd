"""A large object as pages, each with a checksum, so that any range of it can be read and checked.

The first page is the XOR of all the others. Any one damaged page can be worked out from the rest.
"""

from collections.abc import Callable

import numpy as np
from xxhash import xxh3_64_digest, xxh3_64_intdigest

from .sealing import CHECKSUM_BYTES, damaged

PAGE_BYTES = 4096  # what a disk loses at a time
CONTENT_BYTES = PAGE_BYTES - CHECKSUM_BYTES

Read = Callable[[int, int], bytes]  # from a start up to a stop


def paged(key: str, content: bytes) -> bytes:
    """Zeros fill the last page."""
    pages: list[bytes] = []
    seed = _seed(key)
    for number, start in enumerate(range(0, len(content), CONTENT_BYTES)):
        piece = content[start : start + CONTENT_BYTES].ljust(CONTENT_BYTES, b"\0")
        pages.append(piece + xxh3_64_digest(piece, seed + number))
    body = b"".join(pages)
    return _parity(body) + body


def read_range(key: str, read: Read, start: int, stop: int) -> bytes:
    """This range of the content, from the pages that `read` gives of the stored object."""
    first, end = start // CONTENT_BYTES, -(-stop // CONTENT_BYTES)
    stored = memoryview(read((first + 1) * PAGE_BYTES, (end + 1) * PAGE_BYTES))
    if _faulty(key, stored, range(first, end)):
        raise damaged(key)
    return _content(stored)[start - first * CONTENT_BYTES : stop - first * CONTENT_BYTES]


def mend(key: str, stored: bytes, pages: int) -> tuple[bytes, list[int]]:
    """The content of a whole object that may be damaged or cut short, and the pages that are lost."""
    size = (pages + 1) * PAGE_BYTES
    whole = memoryview(bytearray(stored[:size].ljust(size, b"\0")))
    body = whole[PAGE_BYTES:]
    if len(faulty := _faulty(key, body, range(pages))) == 1:
        page = body[faulty[0] * PAGE_BYTES :][:PAGE_BYTES]
        page[:] = bytes(PAGE_BYTES)
        page[:] = _parity(whole)
    return _content(body), _faulty(key, body, range(pages))


def _faulty(key: str, stored: memoryview, numbers: range) -> list[int]:
    """Those of these pages, which `stored` should hold, that fail their checksums."""
    seed, faulty = _seed(key), []
    for place, number in enumerate(numbers):
        page = stored[place * PAGE_BYTES : (place + 1) * PAGE_BYTES]
        if page[CONTENT_BYTES:] != xxh3_64_digest(page[:CONTENT_BYTES], seed + number):
            faulty.append(number)
    return faulty


def _seed(key: str) -> int:
    """With its number added, so that a page of another object or from another place is noticed."""
    return xxh3_64_intdigest(key.encode()) >> 1


def _content(pages: memoryview) -> bytes:
    return np.frombuffer(pages, np.uint8).reshape(-1, PAGE_BYTES)[:, :CONTENT_BYTES].tobytes()


def _parity(pages: bytes | memoryview) -> bytes:
    rows = np.frombuffer(pages, np.uint8).reshape(-1, PAGE_BYTES)
    return bytes(np.bitwise_xor.reduce(rows))
