"""One JSON line for each request. It names the route, never the URL, which may hold text or a key."""

import logging
import sys
import time
from pathlib import Path

import msgspec
from flask import Flask, Response, g, request

from ..config import Config
from ..errors import Invalid

log = logging.getLogger("sortwell")


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.created))
        fields = record.msg if isinstance(record.msg, dict) else {"message": record.getMessage()}
        return msgspec.json.encode({"time": at, "level": record.levelname.lower(), **fields}).decode()


def start_logging(app: Flask, config: Config) -> None:
    try:
        file = config.log_file and Path(config.log_file).expanduser()
        handler = logging.FileHandler(file, encoding="utf-8") if file else logging.StreamHandler(sys.stderr)
    except OSError as error:
        raise Invalid(f"The log {config.log_file} cannot be written: {error.strerror}.") from None
    handler.setFormatter(_JsonLines())
    for earlier in log.handlers:
        earlier.close()
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO)
    if config.log_requests:
        app.before_request(_start)
        app.after_request(_finish)


def _start() -> None:
    g.started = time.perf_counter()


def _finish(response: Response) -> Response:
    log.info(
        {
            "method": request.method,
            "route": request.url_rule.rule if request.url_rule else None,
            "classifier": g.classifier.head.id if "classifier" in g else None,
            "caller": g.get("level"),
            "status": response.status_code,
            "ms": round(1000 * (time.perf_counter() - g.started), 1),
        }
    )
    return response
