"""Puts sorted files into a folder for each category, with the unsure and the unreadable ones apart."""

import hashlib
import re
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO, Protocol

import msgspec

from ..errors import Invalid, Unreadable
from ..records.documents import NONE_NAME
from ..records.results import Result
from ..records.sorted_files import (
    CAUSES_FILE,
    LISTING_FILE,
    NONE_FOLDER,
    UNREADABLE_FOLDER,
    UNSURE_FOLDER,
    ListedCopy,
    Listing,
)
from ..records.unicode import normalise

_BLOCK_BYTES = 256 * 1024
_NAME_BYTES = 200
_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)", re.IGNORECASE)


class File(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def open(self) -> Callable[[], AbstractContextManager[IO[bytes]]]: ...


Created = tuple[str, IO[bytes]]  # the path that was free, and the file there


def write_folders_zip(out: IO[bytes], files: Iterable[tuple[File, Result]], classifier: str) -> list[str]:
    """Returns the names of the files that could not be opened, and so are not in the ZIP."""
    taken: set[str] = set()
    numbers: dict[PurePosixPath, Iterator[PurePosixPath]] = {}
    with zipfile.ZipFile(out, "w") as archive:

        def create(wanted: PurePosixPath) -> Created:
            paths = numbers.setdefault(wanted, _numbered(wanted))
            path = next(str(path) for path in paths if _key(str(path)) not in taken)
            taken.add(_key(path))
            entry = zipfile.ZipInfo(path, time.localtime()[:6])
            entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
            return path, archive.open(entry, "w")

        return _copy(files, create, classifier)


def copy_to_folders(directory: Path, files: Iterable[tuple[File, Result]], classifier: str) -> list[str]:
    """Nothing is moved or overwritten: a name that is taken gets a number. Returns as `write_folders_zip`."""
    numbers: dict[PurePosixPath, Iterator[PurePosixPath]] = {}

    def create(wanted: PurePosixPath) -> Created:
        (directory / wanted).parent.mkdir(parents=True, exist_ok=True)
        paths = numbers.setdefault(wanted, _numbered(wanted))
        while True:
            path = next(paths)
            try:
                return str(path), (directory / path).open("xb")
            except FileExistsError:
                continue

    try:
        return _copy(files, create, classifier)
    except OSError as error:
        raise Invalid(
            f"The files cannot be copied to {directory}: {error.strerror}. Choose another folder."
        ) from error


def _copy(
    files: Iterable[tuple[File, Result]], create: Callable[[PurePosixPath], Created], classifier: str
) -> list[str]:
    folders = _Folders()
    failed, causes, copies = [], [], []
    for file, result in files:
        name = _safe(re.split(r"[/\\]", file.name)[-1])
        if result.problem:
            causes.append(f"{file.name}: {result.problem}\r\n")
        guess = result.correction.guess if result.correction else result.categories
        try:
            for folder in folders.of(result):
                with file.open() as content:
                    path, copy = create(folder / name)
                    copies.append(ListedCopy(path, _copied(content, copy), guess, bool(result.correction)))
        except (Unreadable, zipfile.BadZipFile, zlib.error, EOFError, FileNotFoundError):
            failed.append(file.name)
    if causes:
        with create(PurePosixPath(UNREADABLE_FOLDER, CAUSES_FILE))[1] as out:
            out.write("".join(causes).encode())
    with create(PurePosixPath(LISTING_FILE))[1] as out:
        out.write(msgspec.json.encode(Listing(classifier, folders.categories(), copies)))
    return failed


def _copied(content: IO[bytes], copy: IO[bytes]) -> str:
    """Fills and closes `copy`, and returns its digest."""
    digest = hashlib.sha256()
    with copy:
        while block := content.read(_BLOCK_BYTES):
            digest.update(block)
            copy.write(block)
    return digest.hexdigest()


class _Folders:
    """Gives each category a folder of its own, even where two names are the same once made safe."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._taken = set(map(_key, (UNSURE_FOLDER, NONE_FOLDER, UNREADABLE_FOLDER, LISTING_FILE)))

    def categories(self) -> dict[str, str]:
        """By the names of their folders."""
        return {folder: category for category, folder in self._names.items()}

    def of(self, result: Result) -> list[PurePosixPath]:
        if result.correction:
            names = result.correction.categories
            return [PurePosixPath(NONE_FOLDER if name == NONE_NAME else self._name(name)) for name in names]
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
