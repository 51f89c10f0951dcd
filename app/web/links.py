"""URLs of classifiers, categories and documents, which work for any id on any server."""

import base64
import re
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlencode

from flask import request

from ..repository.head import Head

# Browsers, proxies and Lambda each change one of these in a path, however it is percent-encoded.
_FRAGILE = re.compile(r"[/\\\x00-\x1f\x7f]|\A(?:\.+\Z|~)")


def segment(id: str) -> str:
    if _FRAGILE.search(id):
        return "~" + base64.urlsafe_b64encode(id.encode()).decode().rstrip("=")
    return quote(id, safe="")


def from_segment(text: str) -> str:
    if text.startswith("~"):
        with suppress(ValueError):
            id = base64.urlsafe_b64decode(text[1:] + "==").decode()
            if segment(id) == text:
                return id
    return text


def path(head: Head, *parts: str, **query: Any) -> str:
    """A URL under a classifier, from the root of the site."""
    given = {name: value for name, value in query.items() if value is not None}
    tail = "".join(f"/{segment(part)}" for part in parts) + (f"?{urlencode(given, True)}" if given else "")
    return f"{request.script_root}/classifiers/{head.id}{tail}"


def href(head: Head, *parts: str, **query: Any) -> str:
    return f"{request.scheme}://{request.host}{path(head, *parts, **query)}"


def here(**changes: Any) -> str:
    """This request's URL, from the root of the site, with some of its query changed or (None) dropped."""
    query = {
        name: value for name, value in {**request.args.to_dict(False), **changes}.items() if value is not None
    }
    return quote(request.root_path + request.path) + (f"?{urlencode(query, True)}" if query else "")
