"""Gets the sentence encoders: from a folder, from the cache, or once from the hub."""

import hashlib
import os
import threading
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from ..engine.encoders import ENCODERS, Embeddings, Encoder
from ..errors import Unavailable

_ANSWER_SECONDS = 5
_RETRY_SECONDS = 60  # so that an offline machine does not wait at every training

_loading = threading.Lock()
_retry_times: dict[str, float] = {}


class Encoders:
    """The encoders that an installation can run. Without a `folder`, their files are downloaded."""

    def __init__(self, folder: str | None) -> None:
        self._folder = folder

    def ready(self, name: str) -> bool:
        """Whether `load` needs no download."""
        return _path(self._folder, name).is_file()

    def load(self, name: str) -> Encoder:
        with _loading:
            return _load(self._folder, name)

    def encode(self, name: str, texts: Sequence[str]) -> Embeddings:
        """Rounds as stored vectors are rounded, so that a text has the same vector wherever it comes from."""
        return self.load(name).encode(texts).astype(np.float16).astype(np.float32)


def copy_encoder(target: Path, folder: str | None = None) -> None:
    """Fills `target`, so that SORTWELL_ENCODER can name it."""
    target.mkdir(parents=True, exist_ok=True)
    _path(str(target), "minilm").write_bytes(_read(folder, "minilm"))


@cache
def _load(folder: str | None, name: str) -> Encoder:
    return ENCODERS[name].load(_read(folder, name))


def _read(folder: str | None, name: str) -> bytes:
    path, pinned = _path(folder, name), ENCODERS[name]
    if not path.is_file():
        files = {}
        for file, checksum in pinned.files.items():
            source = Path(folder, file) if folder else _download(name, file)
            if not source.is_file() or hashlib.sha256(data := source.read_bytes()).hexdigest() != checksum:
                raise Unavailable(f"{source} is missing or damaged. Check SORTWELL_ENCODER.")
            files[file] = data
        if folder:
            return pinned.compact(files)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_bytes(pinned.compact(files))
        draft.replace(path)
    return path.read_bytes()


def _path(folder: str | None, name: str) -> Path:
    if not folder:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # it is read on import
        from huggingface_hub.constants import HF_ASSETS_CACHE

        folder = f"{HF_ASSETS_CACHE}/sortwell"
    return Path(folder, f"{name}-{ENCODERS[name].checksum}.encoder")


def _download(name: str, file: str) -> Path:
    import huggingface_hub as hub

    pinned = ENCODERS[name]
    failure = Unavailable(
        "The sentence encoder could not be downloaded. Connect to the internet once, "
        f"or set SORTWELL_ENCODER to a folder with the files of {pinned.repository}."
    )
    if time.monotonic() < _retry_times.get(name, 0):
        raise failure
    try:
        # The download would try for minutes to reach the hub, so ask once first.
        address = hub.hf_hub_url(pinned.repository, file, revision=pinned.revision)
        hub.get_hf_file_metadata(address, timeout=_ANSWER_SECONDS, token=False)
        return Path(hub.hf_hub_download(pinned.repository, file, revision=pinned.revision, token=False))
    except Exception as error:  # the hub's client, its HTTP library and the disk each have their own kinds
        _retry_times[name] = time.monotonic() + _RETRY_SECONDS
        raise failure from error
