"""The store in a database, whichever it is.

An object is one row, which holds its first piece, and further pieces filed under the row's random version.
Those are written first, so writing the row replaces the whole object at once, with no transaction.
"""

import os
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO, NamedTuple

from ..errors import Invalid, Unavailable
from .keys import checked, checked_prefix, missing
from .pieces import PIECE_BYTES, cut
from .protocol import Changed, Entry, Sieve, Versioned

# Even doubled by escaping, this fits the smallest packet limit that MySQL has had by default.
_STORED_PIECE_BYTES = 256 * 1024
_PIECES_A_READ = PIECE_BYTES // _STORED_PIECE_BYTES
_KEYS_A_DELETE = 500
_ADDRESS = re.compile(r"[a-z+]+://([^@/?#]*@)?[^@/?#]+/[^@/?#]+(\?[^@#]*)?")


class Row(NamedTuple):
    key: str
    version: str
    size: int
    modified: float
    data: bytes = b""  # the first piece, where it was asked for


def wrong_address(url: str) -> Invalid:
    """Never quotes the address, since in a wrong one any part may be the password."""
    scheme = url.partition(":")[0]
    return Invalid(
        f"Write this store as {scheme}://user:password@host:port/database, with valid options if any. "
        "In a password, write @ as %40, / as %2F, ? as %3F, # as %23, : as %3A and % as %25."
    )


class DatabaseStore(ABC):
    """A subclass supplies the queries, each atomic and durable by itself."""

    def __init__(self, url: str) -> None:
        if not _ADDRESS.fullmatch(url):
            raise wrong_address(url)

    def get(self, key: str, start: int = 0, stop: int | None = None) -> bytes:
        row = self._row(key, with_data=start < _STORED_PIECE_BYTES)
        return b"".join(self._read(row, start, row.size if stop is None else min(stop, row.size)))

    def stream(self, key: str) -> Iterator[bytes]:
        row = self._row(key, with_data=True)
        return self._read(row, 0, row.size)

    def put(self, key: str, data: bytes | IO[bytes]) -> None:
        # A replaced object's pieces stay until `forget`, so that its readers can finish.
        self._upsert(self._write_pieces(key, data))

    def get_versioned(self, key: str, known: Versioned | None = None) -> Versioned:
        if known is not None and self._row(key, with_data=False).version == known.version:
            return known
        row = self._row(key, with_data=True)
        return Versioned(b"".join(self._read(row, 0, row.size)), row.version)

    def swap(self, key: str, data: bytes, version: str | None) -> Versioned:
        row = self._write_pieces(key, data)
        if not (self._insert(row) if version is None else self._replace(row, version)):
            raise Changed(key)
        return Versioned(data, row.version)

    def list(self, prefix: str) -> Iterator[Entry]:
        # `~` sorts after every character of a key.
        for row in self._rows_between(checked_prefix(prefix), prefix + "~"):
            yield Entry(row.key, row.size, row.modified)

    def delete(self, keys: Iterable[str]) -> None:
        remaining = map(checked, keys)
        while batch := [*islice(remaining, _KEYS_A_DELETE)]:
            if versions := [row.version for row in self._rows(batch, with_data=False)]:
                self._delete_rows(batch, versions)
                self._delete_pieces(versions)

    def delete_unchanged(self, key: str, version: str) -> None:
        if self._delete_rows([checked(key)], [version]):
            self._delete_pieces([version])

    def forget(self, before: float, own: Sieve) -> None:
        old = set(self._versions_with_pieces(before))
        for version in old - {row.version for row in self._rows_between("", "~")}:
            self._delete_pieces([version])

    def upload_link(self, key: str, max_bytes: int) -> None:
        return None

    def download_link(self, key: str, filename: str, content_type: str) -> None:
        return None

    def _row(self, key: str, with_data: bool) -> Row:
        rows = self._rows([checked(key)], with_data)
        if not rows:
            raise missing(key)
        return rows[0]

    def _read(self, row: Row, start: int, stop: int) -> Iterator[bytes]:
        if start >= stop:
            return
        if start < _STORED_PIECE_BYTES:
            yield row.data[start:stop]
        numbers = range(max(1, start // _STORED_PIECE_BYTES), (stop - 1) // _STORED_PIECE_BYTES + 1)
        for at in range(0, len(numbers), _PIECES_A_READ):
            wanted = numbers[at : at + _PIECES_A_READ]
            pieces = self._pieces(row.version, wanted)
            if len(pieces) < len(wanted):
                self._row(row.key, with_data=False)  # raises if the object has been deleted
                raise Unavailable(f"{row.key} was replaced while it was being read. Try again.")
            offset = wanted.start * _STORED_PIECE_BYTES
            yield b"".join(pieces)[max(0, start - offset) : stop - offset]

    def _write_pieces(self, key: str, data: bytes | IO[bytes]) -> Row:
        """Write all but the first piece, and return the row that would make them the object."""
        checked(key)
        version = os.urandom(16).hex()
        pieces = cut(data, _STORED_PIECE_BYTES)
        first = next(pieces, b"")
        size = len(first)
        for number, piece in enumerate(pieces, 1):
            self._add_piece(version, number, piece, time.time())
            size += len(piece)
        return Row(key, version, size, time.time(), first)

    @abstractmethod
    def _rows(self, keys: Sequence[str], with_data: bool) -> Sequence[Row]: ...

    @abstractmethod
    def _rows_between(self, low: str, high: str) -> Sequence[Row]:
        """The rows whose keys lie between these, without their data."""

    @abstractmethod
    def _upsert(self, row: Row) -> None: ...

    @abstractmethod
    def _insert(self, row: Row) -> bool:
        """False if the key is taken."""

    @abstractmethod
    def _replace(self, row: Row, version: str) -> bool:
        """False if the key does not have this version."""

    @abstractmethod
    def _delete_rows(self, keys: Sequence[str], versions: Sequence[str]) -> int:
        """Delete those of the keys that have one of the versions, and count them."""

    @abstractmethod
    def _add_piece(self, version: str, number: int, data: bytes, written: float) -> None: ...

    @abstractmethod
    def _pieces(self, version: str, numbers: range) -> Sequence[bytes]:
        """Those of these pieces that exist, in order."""

    @abstractmethod
    def _versions_with_pieces(self, written_before: float) -> Sequence[str]: ...

    @abstractmethod
    def _delete_pieces(self, versions: Sequence[str]) -> None: ...
