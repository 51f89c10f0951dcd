"""Where sorted files go: a ZIP or a folder. Nothing is overwritten: a name that is taken gets a number."""

import re
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO

from ..errors import Invalid
from ..records.unicode import normalise

_NAME_BYTES = 200
_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)", re.IGNORECASE)

Created = tuple[str, IO[bytes]]  # the path that was free, and the file there
Create = Callable[[PurePosixPath], Created]


@contextmanager
def in_zip(out: IO[bytes]) -> Iterator[Create]:
    taken: set[str] = set()
    numbers: dict[PurePosixPath, Iterator[PurePosixPath]] = {}
    with zipfile.ZipFile(out, "w") as archive:

        def create(wanted: PurePosixPath) -> Created:
            paths = numbers.setdefault(wanted, numbered(wanted))
            path = next(str(path) for path in paths if name_key(str(path)) not in taken)
            taken.add(name_key(path))
            entry = zipfile.ZipInfo(path, time.localtime()[:6])
            entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
            return path, archive.open(entry, "w")

        yield create


@contextmanager
def in_folder(directory: Path) -> Iterator[Create]:
    numbers: dict[PurePosixPath, Iterator[PurePosixPath]] = {}

    def create(wanted: PurePosixPath) -> Created:
        (directory / wanted).parent.mkdir(parents=True, exist_ok=True)
        paths = numbers.setdefault(wanted, numbered(wanted))
        while True:
            path = next(paths)
            try:
                return str(path), (directory / path).open("xb")
            except FileExistsError:
                continue

    try:
        yield create
    except OSError as error:
        raise Invalid(
            f"The files cannot be copied to {directory}: {error.strerror}. Choose another folder."
        ) from error


def safe_name(name: str) -> str:
    """A name that Windows, macOS and Linux all accept, and that leads nowhere else."""
    name = _FORBIDDEN.sub("_", name).strip()
    if len(name.encode()) > _NAME_BYTES:
        suffix = PurePosixPath(name).suffix[:10]
        name = name.encode()[:_NAME_BYTES].decode(errors="ignore") + suffix
    name = re.sub(r"^\.|[. ]$", "_", name)
    return f"_{name}" if not name or _DEVICE.match(name) else name


def numbered(path: PurePosixPath) -> Iterator[PurePosixPath]:
    yield path
    for number in count(2):
        yield path.with_name(f"{path.stem} ({number}){path.suffix}")


def name_key(name: str) -> str:
    """Equal for the names that some file system takes for one."""
    return normalise("NFC", name).casefold()
