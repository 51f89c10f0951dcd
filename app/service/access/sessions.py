"""Sessions: signed tokens that every instance accepts, until sign-out, expiry or a new password."""

import hashlib
import hmac
import secrets
import time
from contextlib import suppress

from itsdangerous import BadData, TimestampSigner
from msgspec import Struct

from ...errors import Damaged, NotFound, Unavailable
from ...records.ids import new_id
from ...records.limits import DAY
from ...repository.catalog import Catalog
from ...repository.sealing import seal, unseal
from ...stores.keys import signed
from ...stores.protocol import Changed
from ...stores.reserve import making_room

SESSION_SECONDS = 14 * DAY
_KEY = f"access/{signed('sessions')}"
_FRESH_SECONDS = 10  # how long another instance may take to hear of a sign-out


class _Sessions(Struct):
    salt: str  # keeps a token from betraying the password
    ended: dict[str, float]  # sessions that were signed out, and when


def start_session(catalog: Catalog, password: str) -> str:
    return _signer(catalog, password).sign(new_id()).decode()


def is_session(catalog: Catalog, password: str, token: str) -> bool:
    id = _session_id(catalog, password, token)
    return id is not None and id not in _sessions(catalog).ended


def end_session(catalog: Catalog, password: str, token: str) -> None:
    id = _session_id(catalog, password, token)
    while id is not None:
        version, sessions = _read(catalog)
        recent = {each: at for each, at in sessions.ended.items() if time.time() - at < SESSION_SECONDS}
        sessions.ended = recent | {id: time.time()}
        with suppress(Changed):
            if version is not None:
                with making_room():
                    catalog.store.swap(_KEY, seal(sessions), version)
            catalog.objects.keep(_KEY, _period(), sessions, 100 * len(sessions.ended))
            return


def _session_id(catalog: Catalog, password: str, token: str) -> str | None:
    try:
        return _signer(catalog, password).unsign(token, max_age=SESSION_SECONDS).decode()
    except BadData:
        return None


def _signer(catalog: Catalog, password: str) -> TimestampSigner:
    salt = _sessions(catalog).salt
    return TimestampSigner(
        hmac.digest(salt.encode(), password.encode(), "sha256"), digest_method=hashlib.sha256
    )


def _sessions(catalog: Catalog) -> _Sessions:
    return catalog.objects.get(_KEY, _period(), lambda: _read(catalog)[1], lambda it: 100 * len(it.ended))


def _period() -> int:
    return int(time.monotonic() / _FRESH_SECONDS)


def _read(catalog: Catalog) -> tuple[str | None, _Sessions]:
    """With its version in the store. A damaged record is replaced, which signs everyone out."""
    while True:
        version = None
        with suppress(NotFound, Damaged):
            data, version = catalog.store.get_versioned(_KEY)
            return version, unseal(data, _Sessions, _KEY)
        try:
            catalog.store.swap(_KEY, seal(_fresh()), version)
        except Changed:
            continue
        except Unavailable:  # sessions then hold for this process alone
            return None, catalog.objects.get((_KEY, "unsaved"), None, _fresh, lambda _: 100)


def _fresh() -> _Sessions:
    return _Sessions(secrets.token_hex(32), {})
