"""An encoder's files: the published ones, and the compact one that is made of them."""

import hashlib
from pathlib import Path

import msgspec

from ...engine.encoders import COMPACT_FORM, ENCODERS
from ...engine.packing import unpack
from .notices import notice


def compact_path(folder: Path, name: str) -> Path:
    return folder / f"{_versioned(name)}.encoder"


def store_key(name: str) -> str:
    """The clean-up leaves this prefix alone."""
    return f"encoders/{_versioned(name)}"


def notice_key(name: str) -> str:
    return f"{store_key(name)}-notice"


def _versioned(name: str) -> str:
    return f"{name}-{ENCODERS[name].checksum}-{COMPACT_FORM}"


def whole(compact: bytes) -> bytes:
    """Raises `Damaged` unless these are the bytes that were made."""
    unpack(compact, msgspec.Raw)
    return compact


def write_compact(folder: Path, name: str, compact: bytes) -> None:
    """With its notice beside it. A reader never sees half of it."""
    path = compact_path(folder, name)
    path.with_suffix(".notice.txt").write_bytes(notice(name))
    draft = path.with_suffix(".part")
    try:
        draft.write_bytes(compact)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def published_in(folder: Path, name: str) -> dict[str, Path] | None:
    """The published files, if the folder holds them all as they are pinned."""
    checksums = ENCODERS[name].files
    paths = {file: folder / file for file in checksums}
    return paths if all(matches(paths[file], checksums[file]) for file in paths) else None


def matches(path: Path, sha256: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == sha256
