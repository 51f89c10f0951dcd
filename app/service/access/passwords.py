"""Checking the owner's password, slowly for those who guess."""

import hashlib
import hmac
import math
import time
from contextlib import suppress

import msgspec
from msgspec import Struct

from ...errors import NotFound, Throttled
from ...records.ids import new_id
from ...repository.catalog import Catalog
from ...stores.protocol import Changed, Versioned

FREE_GUESSES = 5
_LONGEST_DELAY = 60.0
_FORGIVEN_SECONDS = 3600.0
_TRUSTED_SECONDS = 300.0
_GUESSES = "access/guesses"


class _Guesses(Struct):
    wrong: int = 0
    last: float = 0
    write: str = ""


def check_password(catalog: Catalog, password: str, guess: str, client: str) -> bool:
    """Each wrong guess past the first few doubles the wait before the next one counts, on every instance.

    Addresses share 256 counters, so that the store holds no address and a bounded number of objects.
    """
    right = hmac.compare_digest(guess.encode(), password.encode())
    key = f"{_GUESSES}/{hashlib.sha256(client.encode()).hexdigest()[:2]}"
    # A script that sends the password with every request should not cost a read each time.
    trusted, period = (_GUESSES, client), int(time.time() / _TRUSTED_SECONDS)
    if right and catalog.objects.peek(trusted, period):
        return True
    if not right:
        catalog.objects.keep(trusted, None, False, 200)
    while True:
        stored, guesses = _guesses(catalog, key)
        delay = min(2.0 ** min(guesses.wrong - FREE_GUESSES, 10), _LONGEST_DELAY)
        wait = math.ceil(guesses.last + delay - time.time())
        if guesses.wrong >= FREE_GUESSES and wait > 0:
            raise Throttled(f"Too many wrong passwords. Try again in {wait} s.", retry_after=wait)
        if right:
            catalog.objects.keep(trusted, period, True, 200)
            return True
        with suppress(Changed):
            counted = msgspec.json.encode(_Guesses(guesses.wrong + 1, time.time(), new_id()))
            catalog.store.swap(key, counted, stored.version if stored else None)
            return False


def _guesses(catalog: Catalog, key: str) -> tuple[Versioned | None, _Guesses]:
    try:
        stored = catalog.store.get_versioned(key)
    except NotFound:
        return None, _Guesses()
    guesses = msgspec.json.decode(stored.data, type=_Guesses)
    return stored, guesses if time.time() - guesses.last < _FORGIVEN_SECONDS else _Guesses()
