"""Finds the sentence encoder's files: in a folder, in the cache, or once from the hub."""

import hashlib
import os
import threading
import time
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from ..engine.encoders.minilm import CHECKSUM, FILES, NETWORK, WORD_PIECES, Encoder
from ..errors import Unavailable

__all__ = ["CHECKSUM", "Encoders", "copy_encoder", "encoder_ready", "load_encoder"]

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"

_ANSWER_SECONDS = 5
_RETRY_SECONDS = 60  # so that an offline machine does not wait at every training
_NOT_DOWNLOADED = (
    "The sentence encoder could not be downloaded. Connect to the internet once, "
    f"or set SORTWELL_ENCODER to a folder with the files of {REPOSITORY}."
)

_loading = threading.Lock()
_retry_times: dict[str, float] = {}


class Encoders:
    """The encoders that an installation can run. Without a `folder`, their files are downloaded."""

    def __init__(self, folder: str | None) -> None:
        self._folder = folder

    def ready(self) -> bool:
        return encoder_ready(self._folder)

    def load(self) -> Encoder:
        return load_encoder(self._folder)

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Rounds as stored vectors are rounded, so that a text has the same vector wherever it comes from."""
        return self.load().encode(texts).astype(np.float16).astype(np.float32)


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
    hub = _hub()
    cached = hub.try_to_load_from_cache(REPOSITORY, name, revision=REVISION) if hub else None
    return Path(cached) if isinstance(cached, str) else None


def _download(name: str) -> Path:
    hub = _hub()
    if hub is None or time.monotonic() < _retry_times.get(name, 0):
        raise Unavailable(_NOT_DOWNLOADED)
    try:
        # The download would try for minutes to reach the hub, so ask once first.
        hub.get_hf_file_metadata(hub.hf_hub_url(REPOSITORY, name, revision=REVISION), timeout=_ANSWER_SECONDS)
        return Path(hub.hf_hub_download(REPOSITORY, name, revision=REVISION))
    except Exception as error:  # the hub's client, its HTTP library and the disk each have their own kinds
        _retry_times[name] = time.monotonic() + _RETRY_SECONDS
        raise Unavailable(_NOT_DOWNLOADED) from error


def _hub() -> ModuleType | None:
    """The hub's client, which the Lambda package leaves out."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # it is read on import
    return import_module("huggingface_hub") if find_spec("huggingface_hub") else None
