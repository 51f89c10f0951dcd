"""The store in a folder on this computer.

objects/KEY.bin       one file an object; the ending lets `a/b` and `a/b/c` both be keys
sortwell-SIGNATURE/   the store's working files, under a name that no other program uses:
    NAME.draft        a file being written, which is renamed into `objects` once it is on the disk
    lock              held for the moment in which a name in `objects` is compared and changed
    reserve           room for deleting when the disk is full
"""

import hashlib
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, TypeVar

from ..errors import Full, Invalid, NotFound, Unavailable
from .keys import checked, checked_prefix, missing, signed
from .pieces import PIECE_BYTES, cut
from .protocol import Changed, Entry, Sieve, Versioned
from .reserve import Reserve, is_full

T = TypeVar("T")

_LOCK_SECONDS = 30
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)
# Windows takes these names for devices. They get a `~` on every system, so that a folder can be moved.
_DEVICE = re.compile(r"(?<![^/])(con|prn|aux|nul|com\d|lpt\d)(?![^/])")


class FolderStore:
    def __init__(self, folder: str) -> None:
        self._root = Path(folder).expanduser().absolute()
        _require_drive(self._root)
        self._objects = self._root / "objects"
        self._work = self._root / signed("sortwell")
        self._reserve = Reserve(self._work / "reserve")

    def get(self, key: str, start: int = 0, stop: int | None = None) -> bytes:
        with self._explained(), self._open(key) as file:
            file.seek(start)
            if stop is None:
                return file.read()
            return file.read(max(0, min(stop, os.fstat(file.fileno()).st_size) - start))

    def stream(self, key: str) -> Iterator[bytes]:
        def pieces() -> Iterator[bytes]:
            with self._explained(), self._open(key) as file:
                yield b""
                yield from iter(lambda: file.read(PIECE_BYTES), b"")

        opened = pieces()
        next(opened)  # raises now for a missing key, and lets an abandoned stream close its file
        return opened

    def put(self, key: str, data: bytes | IO[bytes]) -> None:
        self._write(key, data, lambda: True)

    def get_versioned(self, key: str, known: Versioned | None = None) -> Versioned:
        # Times and inode numbers repeat, so only the content shows that nothing has changed.
        if known is not None and self._holds(key, known.data):
            return known
        return _versioned(self.get(key))

    def swap(self, key: str, data: bytes, version: str | None) -> Versioned:
        self._write(key, data, lambda: self._version(key) == version)
        return _versioned(data)

    def list(self, prefix: str) -> Iterator[Entry]:
        top = self._objects / _escaped(checked_prefix(prefix))
        with self._explained():
            for folder, _, names in os.walk(top, onerror=_raise_unless_gone):
                for name in names:
                    path = Path(folder, name)
                    key = path.relative_to(self._objects).as_posix().removesuffix(".bin").replace("~", "")
                    with suppress(Invalid, FileNotFoundError):
                        if path == self._path(key):
                            status = path.stat()
                            yield Entry(key, status.st_size, status.st_mtime)

    def delete(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._remove(key, lambda: True)

    def delete_unchanged(self, key: str, version: str) -> None:
        self._remove(key, lambda: self._version(key) == version)

    def forget(self, before: float, own: Sieve) -> None:
        with self._explained():
            for draft in self._work.glob("*.draft"):
                with suppress(FileNotFoundError):
                    if draft.stat().st_mtime < before:
                        draft.unlink()

    def upload_link(self, key: str, max_bytes: int) -> None:
        return None

    def download_link(self, key: str, filename: str, content_type: str) -> None:
        return None

    def _path(self, key: str) -> Path:
        return _path_in(self._objects, key)

    def _open(self, key: str) -> IO[bytes]:
        try:
            return _patiently(lambda: self._path(key).open("rb"))
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
            raise missing(key) from None

    def _holds(self, key: str, data: bytes) -> bool:
        """Every request asks this, so it makes three system calls: at each, another thread may cut in."""
        try:
            descriptor = os.open(self._path(key), _READ_FLAGS)
            try:
                return os.read(descriptor, len(data) + 1) == data
            finally:
                os.close(descriptor)
        except OSError:
            return False

    def _version(self, key: str) -> str | None:
        try:
            return self.get_versioned(key).version
        except NotFound:
            return None

    def _write(self, key: str, data: bytes | IO[bytes], allowed: Callable[[], bool]) -> None:
        with self._explained():
            _make_folder(self._work)
        self._reserve.refill()
        try:
            self._write_once(key, data, allowed)
        except Full:
            if not (isinstance(data, bytes) and self._reserve.release()):
                raise
            try:
                self._write_once(key, data, allowed)
            finally:
                self._reserve.refill()  # before another program takes what is left

    def _write_once(self, key: str, data: bytes | IO[bytes], allowed: Callable[[], bool]) -> None:
        path = self._path(key)
        with self._explained(), self._draft(data) as draft:
            with self._locked():
                if not allowed():
                    raise Changed(key)
                _make_folder(path.parent)
                _patiently(lambda: draft.replace(path))
            _sync_folder(path.parent)

    def _remove(self, key: str, allowed: Callable[[], bool]) -> None:
        path = self._path(key)
        with self._explained(), suppress(FileNotFoundError):
            if not path.exists():
                return
            _make_folder(self._work)
            with self._locked():
                if not allowed():
                    return
                _patiently(path.unlink)
                folder = self._prune(path.parent)
            _sync_folder(folder)

    def _prune(self, folder: Path) -> Path:
        """Remove the folders that a delete has emptied, since their names tell of it. Gives the next one."""
        with suppress(OSError):
            while self._objects not in (folder, folder.parent):
                folder.rmdir()
                folder = folder.parent
        return folder

    @contextmanager
    def _draft(self, data: bytes | IO[bytes]) -> Iterator[Path]:
        """A private file that holds the data durably, and is removed unless it has been renamed."""
        draft = self._work / f"{os.urandom(12).hex()}.draft"
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.writelines(cut(data, PIECE_BYTES))
                file.flush()
                _sync(file.fileno())
            yield draft
        finally:
            draft.unlink(missing_ok=True)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """The system frees the lock when its holder dies. A lock object each time excludes threads too."""
        from filelock import FileLock

        with FileLock(self._work / "lock", mode=0o600).acquire(_LOCK_SECONDS, poll_interval=0.001):
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except TimeoutError as error:
            raise Unavailable(f"Another program keeps {self._root} locked. Resume or end it.") from error
        except OSError as error:
            if is_full(error):
                detail = f"The disk that holds {self._root} is full. Free some space and try again."
                raise Full(detail) from error
            detail = (
                f"The folder {self._root} cannot be used ({error.strerror or error}). "
                "Check its permissions, or set SORTWELL_STORE to another folder."
            )
            raise Unavailable(detail) from error


@lru_cache(maxsize=256)
def _path_in(objects: Path, key: str) -> Path:
    return objects / f"{_escaped(checked(key))}.bin"


def _versioned(data: bytes) -> Versioned:
    return Versioned(data, hashlib.sha256(data).hexdigest()[:32])


def _escaped(key: str) -> str:
    return _DEVICE.sub(r"\1~", key)


def _raise_unless_gone(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError | NotADirectoryError):
        raise error


def _require_drive(folder: Path) -> None:
    """On Windows a path can have no root: a drive that is unplugged, or a share that is not connected."""
    if not Path(folder.anchor).is_dir():
        raise Unavailable(
            f"The drive {folder.anchor} is not there. Connect it, or set SORTWELL_STORE to another folder."
        )


def _make_folder(folder: Path) -> None:
    """Unlike `mkdir(parents=True)`, this makes every new level private and durable."""
    if not folder.is_dir():
        _require_drive(folder)
        _make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        _sync_folder(folder.parent)


def _sync(descriptor: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        # There fsync stops at the drive's cache. Network drives offer nothing better.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def _sync_folder(folder: Path) -> None:
    if sys.platform != "win32":  # Windows cannot open a folder
        with suppress(FileNotFoundError):  # another writer has emptied and removed it
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                _sync(descriptor)
            finally:
                os.close(descriptor)


def _patiently(action: Callable[[], T]) -> T:
    """Windows refuses to open, replace or delete a file for as long as another handle is busy with it."""
    for _ in range(500 if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            return action()
        time.sleep(0.01)
    return action()
