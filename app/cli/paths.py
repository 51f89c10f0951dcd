"""File names on the command line. A Windows shell leaves `~` and `*` in them to the program."""

import glob
import os.path
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..ingest.sources import Source


def user_path(name: str) -> Path:
    """The type of an option or argument that names one file or folder."""
    return Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib's raises for Excel's “~$book.xlsx”)


def paths_of(files: Sequence[str]) -> list[Path]:
    """The files and folders that these names and patterns stand for. `-` is none of them."""
    return [path for file in files if file != "-" for path in _matches(user_path(file))]


def sources_of(files: Sequence[str]) -> list["Source"]:
    """Files and folders by name or pattern, and standard input as `-`."""
    from ..ingest.sources import bytes_source, path_sources

    named = path_sources(paths_of(files))
    return [*named, bytes_source("standard input", sys.stdin.buffer.read())] if "-" in files else named


def _matches(pattern: Path) -> list[Path]:
    """A file's own name, such as “list[1].csv”, is never a pattern. One that matches nothing stays."""
    found = [] if os.path.exists(pattern) else glob.glob(str(pattern), recursive=True)  # noqa: PTH110, PTH207
    return sorted(map(Path, found)) or [pattern]
