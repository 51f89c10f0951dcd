"""The cookie that a key's link leaves, so that the pages after it need no key in their addresses."""

from typing import NamedTuple

from flask import Response, request

from ..records.ids import is_id, new_id
from ..repository.head import Head
from ..service.access.api_keys import KEY_PREFIX
from ..service.access.sessions import SESSION_SECONDS
from .links import path

_NAME = "sortwell-key"


class KeyCookie(NamedTuple):
    seat: str  # tells the browsers apart that share one link
    key: str


def read() -> KeyCookie | None:
    seat, _, key = request.cookies.get(_NAME, "").partition(":")
    return KeyCookie(seat, key) if is_id(seat) and key.startswith(KEY_PREFIX) else None


def keep(response: Response, head: Head, key: str) -> None:
    earlier = read()
    value = f"{earlier.seat if earlier else new_id()}:{key}"
    response.set_cookie(
        _NAME,
        value,
        SESSION_SECONDS,
        path=path(head),
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )


def drop(response: Response, head: Head) -> None:
    response.delete_cookie(_NAME, path(head), secure=request.is_secure, httponly=True, samesite="Lax")
