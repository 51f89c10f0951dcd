"""Named bytes that can be opened again and again, wherever they are kept."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from ..errors import TooLarge, Unreadable
from ..records import limits

_SYSTEM_FILES = frozenset({"__macosx", "thumbs.db", "desktop.ini", "icon\r", "table_of_contents"})


@dataclass(frozen=True)
class Source:
    """`name` may be a relative path. Each call of `open` gives a seekable stream at position 0."""

    name: str
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    # Is told how many bytes the file has unpacked to so far, for files that share one allowance.
    charge: Callable[[int], None] = lambda _: None
    packed: int | None = None  # the bytes of the upload that it came out of, if it lay in an archive

    @property
    def packed_size(self) -> int:
        return self.size if self.packed is None else self.packed

    @property
    def room(self) -> int:
        """The bytes that it may unpack to in memory, so that a small upload never costs much."""
        return max(limits.GROWTH_BYTES, limits.GROWTH_FACTOR * self.packed_size)

    @property
    def parts(self) -> list[str]:
        """The folders and then the file's own name."""
        return [part for part in self.name.replace("\\", "/").split("/") if part not in ("", ".", "..")] or [
            ""
        ]

    @property
    def suffix(self) -> str:
        """The extension in small letters, apart from any `.gz`."""
        return PurePosixPath(self.parts[-1].lower().removesuffix(".gz")).suffix

    @property
    def hidden(self) -> bool:
        return any(map(_is_hidden, self.parts))


def bytes_source(name: str, data: bytes) -> Source:
    return Source(name, len(data), lambda: io.BytesIO(data))


def path_sources(paths: Iterable[Path]) -> list[Source]:
    """The files named, and those in the folders named. A folder's own name starts the names of its files."""
    sources: list[Source] = []
    for path in paths:
        try:
            if path.is_dir():
                sources += _folder_sources(path.resolve())
            elif path.is_file():
                sources.append(_file_source(path.name, path))
            else:  # a pipe can be read only once
                with path.open("rb") as pipe:
                    sources.append(bytes_source(path.name, pipe.read(limits.FILE_BYTES + 1)))
        except OSError as error:
            raise Unreadable(
                f"{error.filename or path} cannot be opened: {error.strerror}. Check the path."
            ) from error
    return sources


def _folder_sources(top: Path) -> Iterator[Source]:
    def refuse(error: OSError) -> None:
        raise error

    count = 0
    for folder, subfolders, names in os.walk(top, onerror=refuse):
        subfolders[:] = sorted(name for name in subfolders if not _is_hidden(name))
        for name in sorted(names):
            path = Path(folder, name)
            if not _is_hidden(name) and path.is_file():
                count += 1
                yield _file_source(f"{top.name.lstrip('.')}/{path.relative_to(top).as_posix()}", path)
        if count > limits.ARCHIVE_FILES:
            raise TooLarge(f"{top.name} holds more than {limits.ARCHIVE_FILES:,} files. Add it in parts.")


def _file_source(name: str, path: Path) -> Source:
    # A name that the locale cannot spell holds surrogates, which nothing downstream could store.
    return Source(os.fsencode(name).decode(errors="replace"), path.stat().st_size, lambda: path.open("rb"))


def _is_hidden(name: str) -> bool:
    # Office keeps a lock file named ~$... beside each open document.
    # Thunderbird keeps an index named ....msf beside each mailbox.
    return name.startswith((".", "~$")) or name.endswith(".msf") or name.lower() in _SYSTEM_FILES
