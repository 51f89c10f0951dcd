"""Fetching an encoder into this machine's cache: once, however many threads and processes ask."""

import shutil
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path

from ...engine.encoders import ENCODERS
from ...engine.encoders.runtime import require
from ...errors import Damaged, Unavailable
from ...records.downloads import Download, megabytes
from . import files, hub

Watch = Callable[[Download], None]

_LOOK_SECONDS = 0.5
# The hub's timeout ends a silent connection. These end the wait for a trickle, or for a frozen process.
_LEAST_BYTES = 100_000
_SPARE_SECONDS = 60  # enough for a slow machine to make the compact form


class Fetch:
    """One attempt. It has a thread of its own, so whoever waits for it can stop waiting."""

    def __init__(self, name: str) -> None:
        require(*ENCODERS[name].compacted_with)
        self.name = name
        self.started = time.time()
        self.failure: Unavailable | None = None
        self.ended: float | None = None
        self._at_first = _received(name)
        self._outcome: Future[bytes] = Future()
        threading.Thread(target=self._run, name="sortwell-download", daemon=True).start()

    def progress(self) -> Download:
        size = ENCODERS[self.name].download_bytes
        return Download(self.name, min(_received(self.name), size), size, self.started)

    def advances(self, seconds: float) -> bool:
        """Whether the hub is sending, once the attempt has had so many seconds."""
        wait([self._outcome], self.started + seconds - time.time())
        return not self.failure if self.ended else _received(self.name) > self._at_first

    def result(self, watch: Watch) -> bytes:
        """The compact form. `watch` hears of the progress twice a second, and may raise to stop waiting."""
        mark, marked = self.progress().received, time.monotonic()
        while not wait([self._outcome], _LOOK_SECONDS).done:
            watch(now := self.progress())
            if abs(now.received - mark) >= _LEAST_BYTES:
                mark, marked = now.received, time.monotonic()
            elif time.monotonic() - marked > hub.timeout() + _SPARE_SECONDS:
                raise _not_downloaded(self.name, "the download has stalled")
        if self.failure:
            raise Unavailable(self.failure.detail)
        return self._outcome.result()

    def _run(self) -> None:
        compact = b""
        try:
            compact = _fetch(self.name)
        except Unavailable as error:
            self.failure = error
        except Exception as error:  # such as a lack of memory; those who wait must hear of it
            self.failure = _not_downloaded(self.name, f"it could not be prepared ({type(error).__name__})")
        self.ended = time.time()
        self._outcome.set_result(compact)


def _fetch(name: str) -> bytes:
    from filelock import FileLock

    pinned, path = ENCODERS[name], files.compact_path(hub.own_folder(), name)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            with suppress(FileNotFoundError, Damaged):
                return files.whole(path.read_bytes())  # another process has fetched it meanwhile
            compact = pinned.compact({file: _published(name, file) for file in pinned.files})
            files.write_compact(path.parent, name, compact)
            shutil.rmtree(_downloads(name), ignore_errors=True)
            return compact
    except hub.DownloadFailed as error:
        raise _not_downloaded(name, str(error)) from error
    except OSError as error:
        if published := files.published_in(hub.cached_folder(pinned), name):  # a read-only cache serves too
            return pinned.compact(published)
        cause = f"{path.parent} cannot be written ({error.strerror}). HF_HOME can name another folder"
        raise _not_downloaded(name, cause) from error


def _published(name: str, file: str) -> Path:
    pinned = ENCODERS[name]
    target = _downloads(name) / file
    for path in (hub.cached_folder(pinned) / file, target):
        if files.matches(path, pinned.files[file]):
            return path
    hub.download(pinned, file, target)
    if not files.matches(target, pinned.files[file]):
        target.unlink()
        raise hub.DownloadFailed(f"{file} arrived damaged")
    return target


def _downloads(name: str) -> Path:
    """Holds the published files until the compact one is made."""
    return files.compact_path(hub.own_folder(), name).with_suffix(".download")


def _received(name: str) -> int:
    """Read off the disk, so it is right whichever process downloads."""

    def size(file: str) -> int:
        for folder in (_downloads(name), hub.cached_folder(ENCODERS[name])):
            with suppress(OSError):
                return (folder / file).stat().st_size
        return 0

    return sum(map(size, ENCODERS[name].files))


def _not_downloaded(name: str, cause: str) -> Unavailable:
    return Unavailable(
        f"The sentence encoder {name} ({megabytes(ENCODERS[name].download_bytes)}) could not be downloaded: "
        f"{cause}. Sortwell tries again later. To work offline, run “sortwell encoders fetch” while "
        "connected, or set SORTWELL_ENCODER."
    )
