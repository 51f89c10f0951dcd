"""A stretch of an open file as a source of its own."""

import io
from typing import IO

from ...ingest.sources import Source

_BUFFER_BYTES = 262_144


def slice_source(name: str, file: IO[bytes], start: int, size: int) -> Source:
    """Each reader gets its own position, and closing it leaves the file open."""
    return Source(
        name, size, lambda: io.BufferedReader(_Slice(file, start, size), min(size + 1, _BUFFER_BYTES))
    )


class _Slice(io.RawIOBase):
    def __init__(self, file: IO[bytes], start: int, size: int) -> None:
        self._file, self._start, self._size, self._position = file, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, (0, self._position, self._size)[whence] + offset)
        return self._position

    def readinto(self, buffer: "memoryview") -> int:  # type: ignore[override]
        self._file.seek(self._start + self._position)
        data = self._file.read(max(0, min(len(buffer), self._size - self._position)))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
