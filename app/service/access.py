"""Who may come in: the owner's password, the sessions that it opens, and API keys."""

import hashlib
import hmac
import math
import secrets
import time
from contextlib import suppress

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ..errors import NotFound, Throttled, TooLarge
from ..records.access import Scope
from ..stores.protocol import Changed, Versioned
from .classifier import Classifier, new_id
from .head import Head, KeyRef
from .installation import Installation

KEY_PREFIX = "sw."
KEYS = 100
FREE_GUESSES = 5
_LONGEST_DELAY = 60.0
_FORGIVEN_SECONDS = 3600.0
_TRUSTED_SECONDS = 300.0
_SALT = "access/salt"
_GUESSES = "access/guesses"


def create_key(classifier: Classifier, name: str, scope: Scope) -> tuple[KeyRef, str]:
    """The key's record and its secret, which is not stored."""
    secret = f"{KEY_PREFIX}{classifier.head.id}.{secrets.token_urlsafe(24)}"
    key = KeyRef(
        id=new_id(), name=name, scope=scope, digest=_digest(classifier.head, secret), created=time.time()
    )

    def change(head: Head) -> Head:
        if len(head.keys) >= KEYS:
            raise TooLarge(f"A classifier can have at most {KEYS} keys. Revoke one first.")
        return replace(head, keys=(*head.keys, key))

    classifier.update(change)
    return key, secret


def revoke_key(classifier: Classifier, id: str) -> None:
    def change(head: Head) -> Head:
        if all(key.id != id for key in head.keys):
            raise NotFound("There is no such key. It may have been revoked already.")
        return replace(head, keys=tuple(key for key in head.keys if key.id != id))

    classifier.update(change)


def scope_of(head: Head, secret: str) -> Scope | None:
    digest = _digest(head, secret)
    return next((key.scope for key in head.keys if hmac.compare_digest(key.digest, digest)), None)


def _digest(head: Head, secret: str) -> str:
    return hashlib.sha256(f"{head.incarnation} {secret}".encode()).hexdigest()[:32]


def session_secret(installation: Installation) -> bytes:
    """The same on every instance, and another with a new password. The salt keeps a cookie from betraying it."""

    def load() -> bytes:
        try:
            salt = installation.store.get_versioned(_SALT).data
        except NotFound:
            with suppress(Changed):
                installation.store.swap(_SALT, secrets.token_hex(32).encode(), None)
            salt = installation.store.get_versioned(_SALT).data
        return hmac.digest(salt, (installation.config.password or "").encode(), "sha256")

    return installation.objects.get(_SALT, installation.config.password, load, len)


class _Guesses(Struct):
    wrong: int = 0
    last: float = 0
    write: str = ""


def check_password(installation: Installation, guess: str, client: str) -> bool:
    """Each wrong guess past the first few doubles the wait before the next one counts, on every instance.

    Addresses share 256 counters, so that the store holds no address and a bounded number of objects.
    """
    right = hmac.compare_digest(guess.encode(), (installation.config.password or "").encode())
    key = f"{_GUESSES}/{hashlib.sha256(client.encode()).hexdigest()[:2]}"
    # A script that sends the password with every request should not cost a read each time.
    trusted, period = (_GUESSES, client), int(time.time() / _TRUSTED_SECONDS)
    if right and installation.objects.peek(trusted, period):
        return True
    if not right:
        installation.objects.keep(trusted, None, False, 200)
    while True:
        stored, guesses = _guesses(installation, key)
        delay = min(2.0 ** min(guesses.wrong - FREE_GUESSES, 10), _LONGEST_DELAY)
        wait = math.ceil(guesses.last + delay - time.time())
        if guesses.wrong >= FREE_GUESSES and wait > 0:
            raise Throttled(f"Too many wrong passwords. Try again in {wait} s.", retry_after=wait)
        if right:
            installation.objects.keep(trusted, period, True, 200)
            return True
        with suppress(Changed):
            counted = msgspec.json.encode(_Guesses(guesses.wrong + 1, time.time(), new_id()))
            installation.store.swap(key, counted, stored.version if stored else None)
            return False


def _guesses(installation: Installation, key: str) -> tuple[Versioned | None, _Guesses]:
    try:
        stored = installation.store.get_versioned(key)
    except NotFound:
        return None, _Guesses()
    guesses = msgspec.json.decode(stored.data, type=_Guesses)
    return stored, guesses if time.time() - guesses.last < _FORGIVEN_SECONDS else _Guesses()
