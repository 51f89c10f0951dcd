"""The content of an object that does not bear the present seal.

Format 2 had the same mark, and a checksum without a seed. Format 1 stored bare JSON or MessagePack.
"""

from typing import Any

import msgspec
from xxhash import xxh3_64_digest

Plain = dict[str, Any]

_MARK = b"\xc1\xc1"
_SEAL_BYTES = 10


def earlier_content(data: bytes) -> Any:
    """As plain lists and dicts. Raises ValueError if no earlier format wrote this, or if it is damaged."""
    if not data.startswith(_MARK):
        return (msgspec.json if data.startswith((b"{", b"[")) else msgspec.msgpack).decode(data)
    content = memoryview(data)[_SEAL_BYTES:]
    if data[len(_MARK) : _SEAL_BYTES] != xxh3_64_digest(content):
        raise ValueError("The checksum does not match")
    return msgspec.msgpack.decode(content)
