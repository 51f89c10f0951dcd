"""Listing the encoders, and copying them ahead to where a machine without the hub finds them."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ...engine.encoders import ENCODERS
from ...errors import Damaged, Invalid, NotFound
from ...stores.protocol import Store
from . import Encoders, files, hub
from .notices import notice

Place = Literal["folder", "cache", "store"]


class Listed(Struct):
    name: str
    repository: str
    multilingual: bool
    download_bytes: int
    kept_in: Place | None  # None if it has yet to be fetched


def list_encoders(encoders: Encoders) -> list[Listed]:
    return [
        Listed(name, pinned.repository, pinned.multilingual, pinned.download_bytes, _place(encoders, name))
        for name, pinned in ENCODERS.items()
    ]


def chosen(names: tuple[str, ...]) -> list[str]:
    """No name means all."""
    if unknown := [name for name in names if name.lower() not in ENCODERS]:
        raise Invalid(f"There is no encoder “{unknown[0]}”. Choose from {', '.join(ENCODERS)}.")
    return [name.lower() for name in names] or list(ENCODERS)


def copy_to_folder(encoders: Encoders, name: str, folder: Path) -> None:
    """Afterwards SORTWELL_ENCODER can name the folder."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        files.write_compact(folder, name, encoders.compact(name))
    except OSError as error:
        raise Invalid(f"{folder} cannot be written: {error.strerror}.") from None


def copy_to_store(encoders: Encoders, name: str, store: Store) -> None:
    """Afterwards every machine that uses the store has the encoder."""
    try:
        files.whole(store.get(files.store_key(name)))
    except (NotFound, Damaged):
        store.put(files.store_key(name), encoders.compact(name))
    with suppress(NotFound):
        if store.get(files.notice_key(name)) == notice(name):
            return
    store.put(files.notice_key(name), notice(name))


def _place(encoders: Encoders, name: str) -> Place | None:
    local: Place = "folder" if encoders.folder else "cache"
    with suppress(OSError, Damaged):
        files.whole(encoders.path(name).read_bytes())
        return local
    with suppress(OSError):
        if files.published_in(encoders.folder or hub.cached_folder(ENCODERS[name]), name):
            return local
    with suppress(NotFound, Damaged):
        if encoders.store:
            files.whole(encoders.store.get(files.store_key(name)))
            return "store"
    return None
