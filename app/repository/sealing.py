"""Checksums on stored objects. What format 1 stored has none, and is read as it is."""

from collections.abc import Iterable
from typing import IO, Any, TypeVar

import msgspec
from xxhash import xxh3_64, xxh3_64_digest

from ..errors import Damaged, NotFound
from ..stores.pieces import PIECE_BYTES, cut
from ..stores.protocol import Store

T = TypeVar("T")

CHECKSUM_BYTES = 8
CHECKSUM = "-checksum"  # after the key of a person's file
# Neither JSON nor MessagePack can open with these bytes, so a damaged seal does not pass for format 1.
_MARK = b"\xc1\xc1"


def damaged(key: str, fault: str = "damaged") -> Damaged:
    return Damaged(
        f"The stored object {key} is {fault}. Restore it from a backup, or run “sortwell check --repair”.",
        object=key,
    )


def seal(value: object) -> bytes:
    """A mark, a checksum, and the value as MessagePack."""
    content = msgspec.msgpack.encode(value)
    return _MARK + xxh3_64_digest(content) + content


def is_sealed(data: bytes) -> bool:
    return data.startswith(_MARK)


def unseal(data: bytes, type: type[T], key: str, *, format_1: Any = msgspec.msgpack) -> T:
    """`format_1` is the module of msgspec that wrote this kind of object before it had a seal."""
    start = len(_MARK) + CHECKSUM_BYTES
    content = memoryview(data)[start:]
    if is_sealed(data) and data[len(_MARK) : start] != xxh3_64_digest(content):
        raise damaged(key)
    try:
        return (
            msgspec.msgpack.decode(content, type=type)
            if is_sealed(data)
            else format_1.decode(data, type=type)
        )
    except ValueError as error:
        raise damaged(key) from error


def get_sealed(store: Store, key: str, type: type[T]) -> T:
    return unseal(store.get(key), type, key)


def put_file(store: Store, key: str, file: IO[bytes]) -> None:
    """A person's file is stored as it is, so that a link can serve it. Its checksum lies beside it."""
    checksum = _checksum(cut(file, PIECE_BYTES))
    file.seek(0)
    store.put(key, file)
    store.put(key + CHECKSUM, seal(checksum))


def get_file(store: Store, key: str, out: IO[bytes]) -> None:
    """Fill an empty file. One that a client sent straight to the store has no checksum."""
    out.writelines(store.stream(key))
    try:
        expected = get_sealed(store, key + CHECKSUM, bytes)
    except NotFound:
        return
    out.seek(0)
    if _checksum(cut(out, PIECE_BYTES)) != expected:
        raise Damaged(f"The stored file {key} is damaged. Send the file again.", object=key)


def _checksum(pieces: Iterable[bytes]) -> bytes:
    checksum = xxh3_64()
    for piece in pieces:
        checksum.update(piece)
    return checksum.digest()
