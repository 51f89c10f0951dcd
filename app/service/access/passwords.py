"""Checking the owner's password, slowly for those who guess."""

import hashlib
import hmac
import math
import time
from contextlib import suppress

from msgspec import Struct

from ...errors import Damaged, NotFound, Throttled, Unavailable
from ...records.ids import new_id
from ...repository.catalog import Catalog
from ...repository.sealing import seal, unseal
from ...stores.keys import signed
from ...stores.protocol import Changed

FREE_GUESSES = 5
_LONGEST_DELAY = 60.0
_FORGIVEN_SECONDS = 3600.0
_TRUSTED_SECONDS = 300.0
_GUESSES = f"access/{signed('guesses')}"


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
        version, guesses = _guesses(catalog, key)
        delay = min(2.0 ** min(guesses.wrong - FREE_GUESSES, 10), _LONGEST_DELAY)
        wait = math.ceil(guesses.last + delay - time.time())
        if guesses.wrong >= FREE_GUESSES and wait > 0:
            raise Throttled(f"Too many wrong passwords. Try again in {wait} s.", retry_after=wait)
        if right:
            catalog.objects.keep(trusted, period, True, 200)
            return True
        counted = _Guesses(guesses.wrong + 1, time.time(), new_id())
        try:
            catalog.store.swap(key, seal(counted), version)
        except Changed:
            continue
        except Unavailable:  # a store that takes no writes must not make guessing free
            catalog.objects.keep(key, None, counted, 200)
        return False


def _guesses(catalog: Catalog, key: str) -> tuple[str | None, _Guesses]:
    version, stored = None, _Guesses()
    with suppress(NotFound, Damaged):
        data, version = catalog.store.get_versioned(key)
        stored = unseal(data, _Guesses, key)
    guesses = max(stored, catalog.objects.peek(key) or stored, key=lambda each: each.last)
    return version, guesses if time.time() - guesses.last < _FORGIVEN_SECONDS else _Guesses()
