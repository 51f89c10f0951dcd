"""The sentence encoders that an installation can run: from a folder, the cache, the store or the hub."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray
from xxhash import xxh3_128_intdigest

from ...engine.encoders import ENCODERS, Embeddings, Encoder
from ...engine.encoders.runtime import require
from ...errors import Damaged, NotFound, Unavailable
from ...records.downloads import Download
from ...stores.protocol import Store
from . import files, hub
from .fetching import Fetch, Watch

T = TypeVar("T")

# How long a download keeps requests waiting. It counts from the download's start, so they cannot pile up.
REQUEST_SECONDS = 10.0
# The pause after a failure. It doubles with each further one, since an attempt may cost a whole download.
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 10.0, 900.0
_RECENT_TEXTS = 8_000  # whose embeddings are remembered, in at most 22 MB

# Each is loaded once in a process, under a lock of its own. The keys are a folder and a name.
_loaded: dict[tuple[Path | None, str], Encoder] = {}
_loading: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


class _Failure(NamedTuple):
    detail: str
    time: float
    pause: float  # seconds until the next attempt


class Encoders:
    """A `folder` takes the place of the cache and the download."""

    def __init__(self, folder: str | None, store: Store | None = None) -> None:
        self.folder = Path(folder) if folder else None
        self.store = store
        self.on_download: Watch = lambda download: None  # hears of each download that is waited for
        self._fetches: dict[str, Fetch] = {}
        self._failures: dict[str, _Failure] = {}
        self._recent = LRUCache[tuple[str, int], NDArray[np.float16]](_RECENT_TEXTS)
        self._recent_lock = threading.Lock()

    def encode(self, name: str, texts: Sequence[str]) -> Embeddings:
        """A text that is repeated, or was encoded lately, is not encoded again.

        Rounds as stored vectors are rounded, so that a text has the same vector wherever it comes from.
        """
        encoder = self.load(name)
        if not texts:
            return encoder.encode([])
        keys = [(name, xxh3_128_intdigest(text.encode(errors="replace"))) for text in texts]
        with self._recent_lock:
            found = {key: self._recent[key] for key in keys if key in self._recent}
        if missing := {key: text for key, text in zip(keys, texts, strict=True) if key not in found}:
            encoded = encoder.encode(list(missing.values()))
            fresh = {key: row.astype(np.float16) for key, row in zip(missing, encoded, strict=True)}
            found |= fresh
            with self._recent_lock:
                self._recent.update(fresh)
        return np.array([found[key] for key in keys], np.float32)

    def load(self, name: str, watch: Watch | None = None) -> Encoder:
        """Waits for the download if one is needed. `watch` hears of it, and may raise to stop waiting."""
        found = self._find(name)
        if not isinstance(found, Fetch):
            return found

        def tell(download: Download) -> None:
            self.on_download(download)
            if watch:
                watch(download)

        compact = found.result(tell)
        with _loading[name]:
            if (slot := self._slot(name)) not in _loaded:
                _loaded[slot] = ENCODERS[name].load(compact)
            self._fetches.pop(name, None)
            return _loaded[slot]

    def is_coming(self, name: str, seconds: float = 0, *, at_once: bool = False) -> bool:
        """Try again for an encoder that was missed. True if it is here, or on its way after `seconds`.

        `at_once` skips the pause after a failure.
        """
        try:
            found = self._find(name, at_once=at_once)
        except Unavailable:
            return False
        return not isinstance(found, Fetch) or found.advances(seconds)

    def compact(self, name: str) -> bytes:
        """The compact form, to copy elsewhere. It is downloaded if need be, also where a folder is set."""
        return self._kept(name, files.whole) or Fetch(name).result(self.on_download)

    def path(self, name: str) -> Path:
        """Where this machine keeps the compact form."""
        return files.compact_path(self.folder or hub.own_folder(), name)

    def _find(self, name: str, *, at_once: bool = False) -> Encoder | Fetch:
        if encoder := _loaded.get(self._slot(name)):
            return encoder
        with _loading[name]:
            if fetch := self._fetches.get(name):
                if fetch.ended is None:
                    return fetch
                del self._fetches[name]
                if fetch.failure:
                    self._note(name, fetch.failure, fetch.ended)
            if (failure := self._failures.get(name)) and not at_once and self._stands(name, failure):
                raise Unavailable(failure.detail)
            try:
                return self._open(name)
            except Unavailable as error:
                self._note(name, error, time.time())
                raise

    def _open(self, name: str) -> Encoder | Fetch:
        require(*ENCODERS[name].run_with)  # first, so that nothing is downloaded in vain
        slot = self._slot(name)
        if encoder := _loaded.get(slot) or self._kept(name, ENCODERS[name].load):
            return _loaded.setdefault(slot, encoder)
        if self.folder:
            raise Unavailable(
                f"The sentence encoder {name} is missing or damaged, both in the folder of SORTWELL_ENCODER "
                f"and in the store. Run “sortwell encoders fetch {name}” or, for AWS, “make deploy”."
            )
        return self._fetches.setdefault(name, Fetch(name))

    def _kept(self, name: str, use: Callable[[bytes], T]) -> T | None:
        """`use` of the first copy that is not damaged."""
        for compact in self._copies(name):
            with suppress(Damaged):
                return use(compact)
        return None

    def _copies(self, name: str) -> Iterator[bytes]:
        with suppress(OSError):
            yield self.path(name).read_bytes()
        with suppress(OSError):
            if self.folder and (published := files.published_in(self.folder, name)):
                yield ENCODERS[name].compact(published)
        with suppress(NotFound):
            if self.store:
                yield self.store.get(files.store_key(name))

    def _stands(self, name: str, failure: _Failure) -> bool:
        """A failure is the answer until its pause is over, or another process has fetched the encoder."""
        with suppress(OSError):
            if self.path(name).stat().st_mtime > failure.time:
                return False
        return time.time() < failure.time + failure.pause

    def _note(self, name: str, failure: Unavailable, when: float) -> None:
        pause = 2 * self._failures[name].pause if name in self._failures else _FIRST_PAUSE_SECONDS
        self._failures[name] = _Failure(failure.detail, when, min(pause, _LONGEST_PAUSE_SECONDS))

    def _slot(self, name: str) -> tuple[Path | None, str]:
        if name not in ENCODERS:
            raise Unavailable(f"This version of Sortwell has no encoder “{name}”. Upgrade Sortwell.")
        return self.folder, name


def refuse_if_overdue(download: Download) -> None:
    """Watches a download for a request, which must not wait long."""
    if time.time() - download.started > REQUEST_SECONDS:
        raise Unavailable(
            f"{download}. This happens only once. Try again in a moment.",
            download=msgspec.to_builtins(download),
        )
