"""What every store offers: durable bytes under keys."""

from collections.abc import Callable, Iterable, Iterator
from typing import IO, NamedTuple, Protocol


class Changed(Exception):
    """A conditional write found another version than the expected one.

    The write may still have happened: a client that loses the reply sends it again and meets its own write.
    """


class Versioned(NamedTuple):
    data: bytes
    version: str


class Entry(NamedTuple):
    key: str
    size: int
    modified: float  # seconds since the epoch


class StoredObject(NamedTuple):
    """An object or an old version of one, for judging whose it is."""

    key: str
    read: Callable[[int], bytes]  # up to so many bytes from its start


Sieve = Callable[[Iterable[StoredObject]], Iterable[StoredObject]]  # gives those that are Sortwell's own


class UploadLink(NamedTuple):
    """Where a client posts a file as a form, with `fields` before the part named `file`."""

    url: str
    fields: dict[str, str]


class Store(Protocol):
    """Keys are lower-case letters, digits, `-` and `_`, in parts joined by `/`.

    A write is whole and durable when it returns. Reading a missing key raises `NotFound`; any failure of
    the medium raises `Unavailable`, whose message holds no password. Threads may share a store.
    """

    def get(self, key: str, start: int = 0, stop: int | None = None) -> bytes:
        """The object, or its bytes from `start` up to `stop`."""

    def stream(self, key: str) -> Iterator[bytes]:
        """The object in pieces of about a megabyte. A missing key raises at once."""

    def put(self, key: str, data: bytes | IO[bytes]) -> None:
        """Write an object of any size. A buffered file is read in pieces, from its present position."""

    def get_versioned(self, key: str, known: Versioned | None = None) -> Versioned:
        """A small object that changes by `swap`. Returns `known` itself, cheaply, if it is still current."""

    def swap(self, key: str, data: bytes, version: str | None) -> Versioned:
        """Write if the object has this version (None: if it is absent), or else raise `Changed`."""

    def list(self, prefix: str) -> Iterator[Entry]:
        """Every object under a prefix that ends in `/`, at any depth, in no set order, whoever wrote it."""

    def delete(self, keys: Iterable[str]) -> None:
        """Delete objects. Missing ones are no error."""

    def delete_unchanged(self, key: str, version: str) -> None:
        """Delete an object that still has this version, or else do nothing."""

    def forget(self, before: float, own: Sieve) -> None:
        """Erase what the medium itself has kept since before this time: old versions, unfinished writes.

        Where other programs may have left such things too, only those go that pass the sieve.
        """

    def upload_link(self, key: str, max_bytes: int) -> UploadLink | None:
        """A short-lived way for a client to write this key directly, where the medium has one."""

    def download_link(self, key: str, filename: str, content_type: str) -> str | None:
        """A short-lived URL that downloads this key as an attachment, where the medium has one."""
