"""The format of stored objects: a checksum, a version, JSON, and the arrays that the JSON points to."""

import math
import struct
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
import numpy as np
import xxhash

from ..errors import Damaged

Packed = TypeVar("Packed")

# Raise it whenever stored objects would be read, or texts tokenised, differently. They are then rebuilt.
VERSION = 6

_MAGIC = b"sortwell"
_HEADER = struct.Struct("<8sQII")  # magic, checksum of all that follows it, version, bytes of JSON
_CHECKED_FROM = 16
_ALIGNMENT = 8
_BYTES_PER_LISTED_ITEM = 130  # a short string, its place in a list and its entry in a dict


def pack(value: object) -> bytes:
    blocks: list[bytes] = []

    def place(array: np.ndarray) -> object:
        blocks.append(_padded(array.tobytes()))
        return array.dtype.str, array.shape, sum(map(len, blocks[:-1]))

    return _sealed(msgspec.json.encode(value, enc_hook=place), blocks)


def repack(data: bytes, change: Callable[[Any], object]) -> bytes:
    """With the same arrays, and what `change` makes of the JSON."""
    description = change(unpack(data, dict))
    return _sealed(msgspec.json.encode(description), [data[_HEADER.size + _HEADER.unpack_from(data)[-1] :]])


def _sealed(description: bytes, blocks: list[bytes]) -> bytes:
    description = _padded(description)
    checksum = xxhash.xxh3_64(_HEADER.pack(_MAGIC, 0, VERSION, len(description))[_CHECKED_FROM:])
    for block in (description, *blocks):
        checksum.update(block)
    return b"".join(
        [_HEADER.pack(_MAGIC, checksum.intdigest(), VERSION, len(description)), description, *blocks]
    )


def unpack(data: bytes, kind: type[Packed]) -> Packed:
    """The arrays are read-only views of `data`."""
    view = memoryview(data)
    magic, checksum, version, size = _HEADER.unpack_from(data[: _HEADER.size].ljust(_HEADER.size))
    if magic != _MAGIC or checksum != xxhash.xxh3_64_intdigest(view[_CHECKED_FROM:]):
        raise Damaged("The stored model is damaged. Train the classifier again to rebuild it.")
    if version != VERSION:
        raise Damaged("The stored model is from another version of Sortwell. Train again to rebuild it.")
    arrays = _HEADER.size + size

    def read(_: type, place: Any) -> np.ndarray:
        dtype, shape, offset = place
        return np.frombuffer(data, dtype, math.prod(shape), arrays + offset).reshape(shape)

    try:
        return msgspec.json.decode(view[_HEADER.size : arrays], type=kind, dec_hook=read)
    except (ValueError, TypeError) as error:
        raise Damaged(f"The stored model cannot be read ({error}). Train again to rebuild it.") from error


def size_in_memory(value: object) -> int:
    """Roughly how many bytes a packable value takes."""
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, msgspec.Struct):
        return sum(map(size_in_memory, msgspec.structs.astuple(value)))
    return _BYTES_PER_LISTED_ITEM * len(value) if isinstance(value, list | tuple) else 0


def _padded(block: bytes) -> bytes:
    return block + b" " * (-len(block) % _ALIGNMENT)
