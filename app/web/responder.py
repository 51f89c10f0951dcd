"""The one place that picks HTML, JSON or XML for a view's data."""

import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import lru_cache
from typing import IO, Any, Literal
from urllib.parse import urlsplit

import msgspec
from flask import Response, render_template, request, send_file
from werkzeug.datastructures import MIMEAccept
from werkzeug.http import parse_accept_header
from werkzeug.urls import iri_to_uri

from .operations import current_operation

ReplyFormat = Literal["html", "json", "xml"]

_KINDS: dict[str, ReplyFormat] = {
    "application/json": "json",
    "text/html": "html",
    "application/xml": "xml",
    "text/xml": "xml",
}
CONTENT_TYPES = {
    "json": "application/json",
    "jsonl": "application/x-ndjson",
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "xlsm": "application/vnd.ms-excel.sheet.macroEnabled.12",
    "tsv": "text/tab-separated-values",
    "txt": "text/plain",
    "svg": "image/svg+xml",
    "zip": "application/zip",
    "sortwell": "application/octet-stream",
}
_IN_MEMORY_BYTES = 8_000_000
_encode = msgspec.json.Encoder().encode


def from_htmx() -> bool:
    environ = request.environ
    return "HTTP_HX_REQUEST" in environ and "HTTP_HX_HISTORY_RESTORE_REQUEST" not in environ


def wanted() -> ReplyFormat:
    if "HTTP_HX_REQUEST" in request.environ:
        return "html"
    kind = _preferred(request.environ.get("HTTP_ACCEPT", ""))
    if kind == "xml" and not getattr(current_operation(), "xml", False):
        return "json"
    return kind


def wants_html() -> bool:
    return wanted() == "html"


def respond(data: Any, template: str, status: int = 200, *, xml: str = "", **context: Any) -> Response:
    """The template gets `data` and the context. `xml` names the root element of a list."""
    if wants_html():
        return Response(render_template(template, data=data, **context), status)
    return encoded(data, status, xml=xml)


def encoded(data: Any, status: int = 200, *, xml: str = "") -> Response:
    if wanted() == "xml":
        from .sortdc_xml import write_xml

        return Response(write_xml(data, xml, request.base_url), status, mimetype="application/xml")
    return Response(_encode(data), status, content_type="application/json")


def done(
    data: Any,
    message: str,
    status: int = 200,
    *,
    location: str | None = None,
    go: str | None = None,
    undo: str | None = None,
) -> Response:
    """The reply to a change. A page goes to `go`, or else shows the message and refreshes its live parts."""
    if not wants_html():
        response = encoded(data, status)
    elif go or not from_htmx():
        return see(go or urlsplit(request.referrer or "/")._replace(scheme="", netloc="").geturl(), status)
    else:
        response = Response(render_template("parts/toast.html", message=message, undo=undo), status)
        response.headers.update({"HX-Retarget": "#toast", "HX-Reswap": "innerHTML", "HX-Trigger": "changed"})
    if location:
        response.headers["Location"] = location
    return response


def see(url: str, status: int = 200) -> Response:
    """Send a browser to another page of this site."""
    url = url if url.startswith("/") and url[1:2] not in ("/", "\\") and url.isprintable() else "/"
    if from_htmx():
        return Response(status=status, headers={"HX-Redirect": iri_to_uri(url)})
    return Response(status=303, headers={"Location": url})


def content_type(filename: str) -> str:
    return CONTENT_TYPES.get(filename.rpartition(".")[2], "application/octet-stream")


def download(write: Callable[[IO[bytes]], str]) -> Response:
    """`write` fills a file and returns its name. The reply begins once it is whole, so errors are told."""
    with ExitStack() as unless_sent:
        out = unless_sent.enter_context(tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES))
        name = "".join(filter(str.isprintable, write(out)))
        size = out.tell()
        out.seek(0)
        response = send_file(out, content_type(name), not name.endswith(".json"), name, conditional=False)
        response.content_length = size
        del response.headers["Cache-Control"]  # the app sets its own
        unless_sent.pop_all()
    return response


@lru_cache(maxsize=256)
def _preferred(accept: str) -> ReplyFormat:
    return _KINDS[parse_accept_header(accept, MIMEAccept).best_match(_KINDS) or "application/json"]
