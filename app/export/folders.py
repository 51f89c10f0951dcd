"""Puts sorted files into a folder for each category, with the unsure and the unreadable ones apart."""

import hashlib
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import PurePosixPath
from typing import IO, Protocol

import msgspec

from ..errors import Unreadable
from ..records.documents import NONE_NAME
from ..records.results import Result
from ..records.sorted_files import (
    CAUSES_FILE,
    LISTING_FILE,
    NONE_FOLDER,
    ORIGINS_FILE,
    UNREADABLE_FOLDER,
    UNSURE_FOLDER,
    ListedCopy,
    Listing,
)
from .delimited import CsvStyle, guarded, write_csv
from .destinations import Create, name_key, numbered, safe_name

_BLOCK_BYTES = 256 * 1024
_ORIGINS = ["came from", "sorted into"]


class File(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def open(self) -> Callable[[], AbstractContextManager[IO[bytes]]]: ...


def write_folders(create: Create, files: Iterable[tuple[File, Result]], classifier: str) -> list[str]:
    """Returns the names of the files that could not be opened, and so are left out."""
    folders = _Folders()
    failed, causes, copies, origins = [], [], [], [_ORIGINS]
    for file, result in files:
        name = safe_name(re.split(r"[/\\]", file.name)[-1])
        if result.problem:
            causes.append(f"{file.name}: {result.problem}\r\n")
        guess = result.correction.guess if result.correction else result.categories
        try:
            for folder in folders.of(result):
                with file.open() as content:
                    path, copy = create(folder / name)
                    copies.append(ListedCopy(path, _copied(content, copy), guess, bool(result.correction)))
                origins.append([file.name, path])
        except (Unreadable, zipfile.BadZipFile, zlib.error, EOFError, FileNotFoundError):
            failed.append(file.name)
    if causes:
        with create(PurePosixPath(UNREADABLE_FOLDER, CAUSES_FILE))[1] as out:
            out.write("".join(causes).encode())
    with create(PurePosixPath(ORIGINS_FILE))[1] as out:
        write_csv(out, origins, guarded, CsvStyle())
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
        self._taken = set(
            map(name_key, (UNSURE_FOLDER, NONE_FOLDER, UNREADABLE_FOLDER, LISTING_FILE, ORIGINS_FILE))
        )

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
            names = map(str, numbered(PurePosixPath(safe_name(category))))
            self._names[category] = name = next(name for name in names if name_key(name) not in self._taken)
            self._taken.add(name_key(name))
        return self._names[category]
