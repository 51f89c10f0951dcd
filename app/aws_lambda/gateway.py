"""HTTP events into the Flask app and replies out, mending what Mangum gets wrong on the way."""

import asyncio
import base64
import json
import string
from typing import Any
from urllib.parse import quote

from a2wsgi import WSGIMiddleware
from flask import Flask, Response
from mangum import Mangum
from mangum.adapter import DEFAULT_TEXT_MIME_TYPES

from .replies import ENCODED_BYTES

_TEXT_TYPES = [*DEFAULT_TEXT_MIME_TYPES, "+json", "+xml", "ndjson"]
_LONGEST_ESCAPE = 12  # a character outside the basic plane, in JSON


class Gateway:
    def __init__(self, app: Flask) -> None:
        app.after_request_funcs.setdefault(None, []).insert(0, _with_ascii_headers)  # the first runs last
        self._loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self._loop)
        asgi: Any = WSGIMiddleware(app, workers=1)  # type: ignore[arg-type]
        self._mangum = Mangum(asgi, lifespan="off", text_mime_types=_TEXT_TYPES)

    def __call__(self, event: dict[str, Any], context: Any) -> dict[str, Any]:
        asyncio.set_event_loop(self._loop)  # an `asyncio.run` on this thread leaves it without one
        reply = self._mangum(_mended(event), context)
        body = reply["body"]
        # Escaped for the runtime's JSON, a text can grow sixfold. As base64 it grows by a third.
        at_risk = not reply["isBase64Encoded"] and len(body) * _LONGEST_ESCAPE > ENCODED_BYTES
        if at_risk and len(json.dumps(body)) > ENCODED_BYTES:
            reply |= {"body": base64.b64encode(body.encode()).decode(), "isBase64Encoded": True}
        return reply


def _mended(event: dict[str, Any]) -> dict[str, Any]:
    text = event.get("body") or ""
    body = base64.b64decode(text) if event.get("isBase64Encoded") else text.encode(errors="replace")
    headers = {name.lower(): value for name, value in (event.get("headers") or {}).items()}
    # The body is here whole. Unless its length is stated, WSGI reads none of it.
    headers.pop("transfer-encoding", None)
    headers["content-length"] = str(len(body))
    event = event | {"headers": headers, "body": body, "isBase64Encoded": False}
    if "rawPath" in event:
        # The path that Mangum reads and decodes has been decoded already, and has lost its last slash.
        http = event["requestContext"]["http"] | {"path": event["rawPath"]}
        event["requestContext"] = event["requestContext"] | {"http": http}
        event["rawQueryString"] = _ascii(event.get("rawQueryString") or "")
    return event


def _with_ascii_headers(response: Response) -> Response:
    """a2wsgi writes headers as Latin-1, and Mangum reads them as UTF-8."""
    for at, (name, value) in enumerate(response.headers):
        if not value.isascii():
            response.headers[at] = (name, _ascii(value))
    return response


def _ascii(text: str) -> str:
    return quote(text, safe=string.punctuation + " ", errors="replace")
