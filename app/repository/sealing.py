"""Checksums on stored objects. A seal also tells that its object is in the present format."""

from collections.abc import Callable, Iterable
from typing import IO, Any, TypeVar

import msgspec
from xxhash import xxh3_64, xxh3_64_digest

from ..errors import Damaged, NotFound
from ..formats.sealed import earlier_content
from ..stores.pieces import PIECE_BYTES, cut
from ..stores.protocol import Store

T = TypeVar("T")

Upgrade = Callable[[Any], Any]  # from the plain content of an earlier format to that of the present one

FORMAT = 3
CHECKSUM_BYTES = 8
CHECKSUM = "-checksum"  # after the key of a person's file
# Neither JSON nor MessagePack can open with these bytes, so a damaged seal does not pass for bare content.
_MARK = b"\xc1\xc1"
_SEAL_BYTES = len(_MARK) + CHECKSUM_BYTES


def damaged(key: str, fault: str = "damaged") -> Damaged:
    return Damaged(
        f"The stored object {key} is {fault}. Restore it from a backup, or run “sortwell check --repair”.",
        object=key,
    )


def seal(value: object) -> bytes:
    """A mark, a checksum whose seed is the format, and the value as MessagePack."""
    content = msgspec.msgpack.encode(value)
    return _MARK + xxh3_64_digest(content, FORMAT) + content


def is_sealed(data: bytes) -> bool:
    return data.startswith(_MARK)


def is_present(data: bytes) -> bool:
    """Whether it is whole, and was sealed in the present format."""
    return data[:_SEAL_BYTES] == _MARK + xxh3_64_digest(memoryview(data)[_SEAL_BYTES:], FORMAT)


def unseal(data: bytes, type: type[T], key: str, upgrade: Upgrade | None = None) -> T:
    """A kind of object whose shape has never changed needs no `upgrade`."""
    try:
        if is_present(data):
            return msgspec.msgpack.decode(memoryview(data)[_SEAL_BYTES:], type=type)
        content = earlier_content(data)
        return msgspec.convert(upgrade(content) if upgrade else content, type)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise damaged(key) from error


def get_sealed(store: Store, key: str, type: type[T], upgrade: Upgrade | None = None) -> T:
    return unseal(store.get(key), type, key, upgrade)


def exists(store: Store, key: str) -> bool:
    try:
        store.get(key, 0, 1)
    except NotFound:
        return False
    return True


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
