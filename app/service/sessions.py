"""Sessions: signed tokens that every instance accepts, until sign-out, expiry or a new password."""

import hashlib
import hmac
import secrets
import time
from contextlib import suppress

import msgspec
from itsdangerous import BadData, TimestampSigner
from msgspec import Struct

from ..errors import NotFound
from ..records.limits import DAY
from ..stores.protocol import Changed, Versioned
from .classifier import new_id
from .installation import Installation

SESSION_SECONDS = 14 * DAY
_KEY = "access/sessions"
_FRESH_SECONDS = 10  # how long another instance may take to hear of a sign-out


class _Sessions(Struct):
    salt: str  # keeps a token from betraying the password
    ended: dict[str, float]  # sessions that were signed out, and when


def start_session(installation: Installation) -> str:
    return _signer(installation).sign(new_id()).decode()


def is_session(installation: Installation, token: str) -> bool:
    id = _session_id(installation, token)
    return id is not None and id not in _sessions(installation).ended


def end_session(installation: Installation, token: str) -> None:
    id = _session_id(installation, token)
    while id is not None:
        stored, sessions = _read(installation)
        recent = {each: at for each, at in sessions.ended.items() if time.time() - at < SESSION_SECONDS}
        sessions.ended = recent | {id: time.time()}
        with suppress(Changed):
            installation.store.swap(_KEY, msgspec.json.encode(sessions), stored.version)
            installation.objects.keep(_KEY, _period(), sessions, len(stored.data))
            return


def _session_id(installation: Installation, token: str) -> str | None:
    try:
        return _signer(installation).unsign(token, max_age=SESSION_SECONDS).decode()
    except BadData:
        return None


def _signer(installation: Installation) -> TimestampSigner:
    salt, password = _sessions(installation).salt, installation.config.password or ""
    return TimestampSigner(
        hmac.digest(salt.encode(), password.encode(), "sha256"), digest_method=hashlib.sha256
    )


def _sessions(installation: Installation) -> _Sessions:
    return installation.objects.get(
        _KEY, _period(), lambda: _read(installation)[1], lambda it: 100 * len(it.ended)
    )


def _period() -> int:
    return int(time.monotonic() / _FRESH_SECONDS)


def _read(installation: Installation) -> tuple[Versioned, _Sessions]:
    while True:
        with suppress(NotFound):
            stored = installation.store.get_versioned(_KEY)
            return stored, msgspec.json.decode(stored.data, type=_Sessions)
        with suppress(Changed):
            installation.store.swap(_KEY, msgspec.json.encode(_Sessions(secrets.token_hex(32), {})), None)
