"""The Hugging Face hub: where its caches are, and downloading one of its files."""

import os
from http import HTTPStatus
from pathlib import Path
from typing import Any

from ...engine.encoders import Pinned

_CONNECT_SECONDS = 5


class DownloadFailed(Exception):
    """Its message completes “could not be downloaded:”."""


def own_folder() -> Path:
    return Path(_settings().HF_ASSETS_CACHE, "sortwell")


def cached_folder(pinned: Pinned) -> Path:
    """Where the hub's client keeps the published files, if some program has had it download them."""
    repository = f"models--{pinned.repository.replace('/', '--')}"
    return Path(_settings().HF_HUB_CACHE, repository, "snapshots", pinned.revision)


def timeout() -> float:
    """For how many seconds the hub may be silent."""
    return float(_settings().HF_HUB_DOWNLOAD_TIMEOUT)


def download(pinned: Pinned, file: str, target: Path) -> None:
    """Write the file to `target`, going on from what an earlier attempt has left there.

    The client's own `hf_hub_download` would keep the large file, and try for minutes to reach a silent hub.
    Its bare session sends no token, so a stale one does no harm.
    """
    if _settings().HF_HUB_OFFLINE:
        raise DownloadFailed("HF_HUB_OFFLINE is set")
    from huggingface_hub import get_session, hf_hub_url

    address = hf_hub_url(pinned.repository, file, revision=pinned.revision)
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("ab") as out:
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={out.tell()}-"} if out.tell() else {})
        seconds: Any = (_CONNECT_SECONDS, timeout(), timeout(), timeout())  # connect, read, write, pool
        try:
            with get_session().stream("GET", address, headers=headers, timeout=seconds) as reply:
                if reply.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                    return  # nothing is left to send, and the checksum judges what is here
                if not reply.is_success:
                    raise DownloadFailed(f"the hub answered with status {reply.status_code}")
                if reply.status_code != HTTPStatus.PARTIAL_CONTENT:
                    out.truncate(0)
                for piece in reply.iter_bytes():
                    out.write(piece)
                    out.flush()  # the file's size is the progress that other processes see
                    if out.tell() > 2 * pinned.download_bytes:
                        return
        except (DownloadFailed, OSError):
            raise
        except Exception as error:  # which HTTP library raises it depends on the client's version
            raise DownloadFailed(f"the connection to the hub failed ({type(error).__name__})") from error


def _settings() -> Any:
    """The client's reading of the HF_ variables. This module alone is quick to import."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # it is read on import
    from huggingface_hub import constants

    return constants
