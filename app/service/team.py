"""Labelling together: each person holds the texts that they were last offered, and nobody else gets those."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Protocol, TypeVar

from msgspec import Struct

from ..errors import Damaged, NotFound, Unavailable
from ..records.access import allows
from ..repository.classifier import Classifier
from ..repository.sealing import seal, unseal
from ..stores.protocol import Changed

# Long enough to read a screenful of texts. After it, those of someone who has left go to the others.
CLAIM_SECONDS = 15 * 60


class _Offer(Protocol):
    @property
    def id(self) -> str: ...


T = TypeVar("T", bound=_Offer)


class _Claim(Struct):
    expires: float
    ids: list[str]


def share_out(
    classifier: Classifier,
    queue: str,
    find: Callable[[int], Sequence[T]],
    count: int,
    waiting: int | None = None,
    showing: Sequence[str] = (),
) -> list[T]:
    """Up to `count` of a queue's best documents, for the caller alone. `find` gives any number of the best.

    With the number of documents `waiting`, nobody gets more than an equal share, so that none is left idle.
    The caller goes on holding the documents that they are `showing`.
    """
    seat, keys = classifier.caller.seat, sum(allows(key.scope, "teach") for key in classifier.head.keys)
    if not seat or not keys:
        return list(find(count))
    key, found, asked = classifier.key("tmp", f"claims/{queue}"), list[T](), 0
    with classifier.objects.lock_for(key):  # in turns, since the loser of a race has to `find` again
        while True:
            version, claims = _load(classifier, key)
            claims.pop(seat, None)
            held = {id for claim in claims.values() for id in claim.ids}
            if asked < count + len(held):
                asked = count + len(held)
                found = list(find(asked))
            team = max(keys + classifier.caller.in_browser, len(claims) + 1)
            share = count if waiting is None else min(count, math.ceil(waiting / team))
            offered = [each for each in found if each.id not in held][:share]
            claims[seat] = _Claim(time.time() + CLAIM_SECONDS, [*showing, *(each.id for each in offered)])
            try:
                with suppress(Unavailable):  # a store that cannot be written can still be read
                    classifier.store.swap(key, seal(claims), version)
            except Changed:
                continue
            return offered


def _load(classifier: Classifier, key: str) -> tuple[str | None, dict[str, _Claim]]:
    """The claims that still hold, by seat, and their version in the store."""
    version, claims = None, {}
    with suppress(NotFound, Damaged):
        data, version = classifier.store.get_versioned(key)
        claims = unseal(data, dict[str, _Claim], key)
    return version, {seat: claim for seat, claim in claims.items() if claim.expires > time.time()}
