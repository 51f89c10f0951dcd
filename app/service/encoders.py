"""Finds the sentence encoder's files: in a folder, in the cache, or once from the hub."""

import hashlib
import os
import threading
from functools import cache
from pathlib import Path

from ..engine.encoder import CHECKSUM, FILES, NETWORK, WORD_PIECES, Encoder
from ..errors import Unavailable

__all__ = ["CHECKSUM", "copy_encoder", "encoder_ready", "load_encoder"]

REPOSITORY = "Xenova/all-MiniLM-L6-v2"

_loading = threading.Lock()


def load_encoder(folder: str | None) -> Encoder:
    """The one encoder of this process for that folder. Without a folder it is downloaded if need be."""
    with _loading:
        return _load(folder)


def encoder_ready(folder: str | None) -> bool:
    """Whether `load_encoder` needs no download."""
    return all(_local_path(folder, name) for name in FILES)


def copy_encoder(target: Path, folder: str | None = None) -> None:
    """Fills `target`, so that SORTWELL_ENCODER can name it."""
    for name in FILES:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_bytes(_read(folder, name))


@cache
def _load(folder: str | None) -> Encoder:
    return Encoder(_read(folder, NETWORK), _read(folder, WORD_PIECES))


def _read(folder: str | None, name: str) -> bytes:
    path = _local_path(folder, name)
    if folder and not path:
        raise Unavailable(
            f"The folder that SORTWELL_ENCODER names has no {name}. Copy that file there from {REPOSITORY}."
        )
    path = path or _download(name)
    data = path.read_bytes()
    if hashlib.sha256(data).hexdigest() != FILES[name]:
        raise Unavailable(
            f"The encoder's file {path} is damaged or of another version. Delete or replace it."
        )
    return data


def _local_path(folder: str | None, name: str) -> Path | None:
    if folder:
        path = Path(folder, name)
        return path if path.is_file() else None
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # the client reads it when it is imported
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(REPOSITORY, name)
    return Path(cached) if isinstance(cached, str) else None


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(REPOSITORY, name))
    except Exception as error:  # the hub's client, its HTTP library and the disk each have their own kinds
        raise Unavailable(
            "The sentence encoder could not be downloaded. Connect to the internet once, "
            f"or set SORTWELL_ENCODER to a folder with the files of {REPOSITORY}."
        ) from error
