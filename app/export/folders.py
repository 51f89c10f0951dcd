"""Puts sorted files into a folder for each category, with the unsure and the unreadable ones apart."""

import re
import shutil
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO, Protocol

from ..errors import Invalid, Unreadable
from ..records.results import Result
from ..records.unicode import normalise

UNSURE_FOLDER = "_unsure"
NONE_FOLDER = "_no category"
UNREADABLE_FOLDER = "_unreadable"
CAUSES = PurePosixPath(UNREADABLE_FOLDER, "_causes.txt")
_NAME_BYTES = 200
_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)", re.IGNORECASE)


class File(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def open(self) -> Callable[[], AbstractContextManager[IO[bytes]]]: ...


def write_folders_zip(out: IO[bytes], files: Iterable[tuple[File, Result]]) -> list[str]:
    """Returns the names of the files that could not be opened, and so are not in the ZIP."""
    taken: set[str] = set()
    numbers: dict[PurePosixPath, Iterator[PurePosixPath]] = {}
    with zipfile.ZipFile(out, "w") as archive:

        def create(wanted: PurePosixPath) -> IO[bytes]:
            paths = numbers.setdefault(wanted, _numbered(wanted))
            path = next(str(path) for path in paths if _key(str(path)) not in taken)
            taken.add(_key(path))
            entry = zipfile.ZipInfo(path, time.localtime()[:6])
            entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
            return archive.open(entry, "w")

        return _copy(files, create)


def copy_to_folders(directory: Path, files: Iterable[tuple[File, Result]]) -> list[str]:
    """Nothing is moved or overwritten: a name that is taken gets a number. Returns as `write_folders_zip`."""
    numbers: dict[PurePosixPath, Iterator[PurePosixPath]] = {}

    def create(wanted: PurePosixPath) -> IO[bytes]:
        (directory / wanted).parent.mkdir(parents=True, exist_ok=True)
        paths = numbers.setdefault(wanted, _numbered(wanted))
        while True:
            try:
                return (directory / next(paths)).open("xb")
            except FileExistsError:
                continue

    try:
        return _copy(files, create)
    except OSError as error:
        raise Invalid(
            f"The files cannot be copied to {directory}: {error.strerror}. Choose another folder."
        ) from error


def _copy(files: Iterable[tuple[File, Result]], create: Callable[[PurePosixPath], IO[bytes]]) -> list[str]:
    folders = _Folders()
    failed, causes = [], []
    for file, result in files:
        name = _safe(re.split(r"[/\\]", file.name)[-1])
        if result.problem:
            causes.append(f"{file.name}: {result.problem}\r\n")
        try:
            for folder in folders.of(result):
                with file.open() as content, create(folder / name) as copy:
                    shutil.copyfileobj(content, copy)
        except (Unreadable, zipfile.BadZipFile, zlib.error, EOFError, FileNotFoundError):
            failed.append(file.name)
    if causes:
        with create(CAUSES) as listing:
            listing.write("".join(causes).encode())
    return failed


class _Folders:
    """Gives each category a folder of its own, even where two names are the same once made safe."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._taken = {_key(UNSURE_FOLDER), _key(NONE_FOLDER), _key(UNREADABLE_FOLDER)}

    def of(self, result: Result) -> list[PurePosixPath]:
        if result.reason == "unreadable":
            return [PurePosixPath(UNREADABLE_FOLDER)]
        top = UNSURE_FOLDER if result.verdict == "unsure" else ""
        return [PurePosixPath(top, self._name(name)) for name in result.categories] or [
            PurePosixPath(NONE_FOLDER)
        ]

    def _name(self, category: str) -> str:
        if category not in self._names:
            names = map(str, _numbered(PurePosixPath(_safe(category))))
            self._names[category] = name = next(name for name in names if _key(name) not in self._taken)
            self._taken.add(_key(name))
        return self._names[category]


def _safe(name: str) -> str:
    """A name that Windows, macOS and Linux all accept, and that leads nowhere else."""
    name = _FORBIDDEN.sub("_", name).strip()
    if len(name.encode()) > _NAME_BYTES:
        suffix = PurePosixPath(name).suffix[:10]
        name = name.encode()[:_NAME_BYTES].decode(errors="ignore") + suffix
    name = re.sub(r"^\.|[. ]$", "_", name)
    return f"_{name}" if not name or _DEVICE.match(name) else name


def _numbered(path: PurePosixPath) -> Iterator[PurePosixPath]:
    yield path
    for number in count(2):
        yield path.with_name(f"{path.stem} ({number}){path.suffix}")


def _key(name: str) -> str:
    return normalise("NFC", name).casefold()
