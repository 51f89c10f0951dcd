"""Styles, scripts and icons. Each link carries its file's digest, so a browser fetches the file only once."""

import hashlib
from functools import lru_cache
from pathlib import Path
from typing import Any

from flask import Flask, Response, current_app, request

_YEAR_SECONDS = 365 * 24 * 60 * 60
# Python would ask the Windows registry, where .js can be text/plain, and a browser then refuses to run it.
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
# These files are sent as one, in this order. On Lambda, each request of a page may start a function.
_JOINED = {
    "labeller.js": ["labeller/*.js"],
    "correcting.js": ["correcting/*.js"],
    "styles.css": ["base.css", "pages.css", "parts.css", "charts.css"],
}


def install(app: Flask) -> None:
    app.view_functions["static"] = _send
    app.url_defaults(_add_version)
    app.after_request(_describe)


def _send(filename: str) -> Response:
    if filename in _JOINED:
        return Response(b"\n".join(path.read_bytes() for path in _files(filename)))
    return current_app.send_static_file(filename)


def _files(name: str) -> list[Path]:
    folder = Path(current_app.root_path, "static")
    if name not in _JOINED:
        return [folder / name]
    return [path for pattern in _JOINED[name] for path in sorted(folder.glob(pattern))]


def _add_version(endpoint: str, values: dict[str, Any]) -> None:
    if endpoint == "static":
        values["v"] = _version(values["filename"])


def _describe(response: Response) -> Response:
    if request.endpoint == "static" and request.view_args and response.status_code in (200, 206, 304):
        name = request.view_args["filename"]
        if kind := _TYPES.get(Path(name).suffix):
            response.mimetype = kind
        # During an upgrade, an old instance can be asked for the new version. That reply must not be kept.
        if request.args.get("v") == _version(name):
            response.headers["Cache-Control"] = f"public, max-age={_YEAR_SECONDS}, immutable"
    return response


def _version(name: str) -> str:
    paths = tuple(_files(name))
    return _digest(paths, max(path.stat().st_mtime_ns for path in paths))


@lru_cache(maxsize=256)
def _digest(paths: tuple[Path, ...], modified: int) -> str:
    """The time is part of the cache's key, so that an edited file gets a new version without a restart."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]
