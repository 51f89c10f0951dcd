"""Room that a folder keeps back, because deleting and the clean-up must write before they can free space."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

_MOST_BYTES = 1024 * 1024
_SHARE_OF_DISK = 16  # a sixteenth at most

_making_room = ContextVar("making_room", default=False)


@contextmanager
def making_room() -> Iterator[None]:
    """Writes in this block may use the reserve."""
    token = _making_room.set(True)
    try:
        yield
    finally:
        _making_room.reset(token)


def is_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)  # the last two from a user's limits


def _private(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)


class Reserve:
    def __init__(self, path: Path) -> None:
        self._path = path

    def refill(self) -> None:
        """As far as there is room. Each write does this first, so that only `release` gives any away."""
        with suppress(OSError), open(self._path, "ab", opener=_private) as file:
            size = min(_MOST_BYTES, shutil.disk_usage(self._path.parent).total // _SHARE_OF_DISK)
            file.write(os.urandom(max(size - file.tell(), 0)))  # a disk may store zeros in no space

    def release(self) -> bool:
        """Whether a write that met a full disk is worth another try."""
        if _making_room.get():
            with suppress(FileNotFoundError):
                self._path.unlink()
                return True
        return False
