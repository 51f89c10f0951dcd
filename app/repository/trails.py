"""The trail of a search: which texts it has offered, and among which it chose them.

Labels alone cannot tell. One that was imported, or given elsewhere, says nothing of the unread texts.
"""

from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct
from xxhash import xxh3_64_hexdigest

from ..errors import Damaged, NotFound, Unavailable
from ..stores.protocol import Changed
from .classifier import Classifier
from .sealing import seal, unseal

FOLDER = "trails/"


class Draw(Struct, array_like=True, gc=False):
    key: int  # of its text
    offer: int  # offers are numbered as they are made
    pool: int  # how many texts it was chosen among
    since: int  # the first of the unbroken run of offers in whose pools it has been


class Offer(Struct):
    made: float
    draws: list[Draw]


class Trail(Struct, frozen=True):
    offers: int = 0
    draws: list[Draw] = []  # the texts that a person has come to
    open: dict[str, Offer] = {}  # by seat, its last offer
    pool: bytes = b""  # the rising keys of the last offer's pool, as uint64
    since: bytes = b""  # for each of those, as in a `Draw` and as uint32


def load_trail(classifier: Classifier, category: str, file: str | None) -> Trail:
    return _read(classifier, _key(classifier, category, file))[0]


def change_trail(
    classifier: Classifier, category: str, file: str | None, change: Callable[[Trail], Trail]
) -> None:
    """`change` is called again whenever another writer gets in first."""
    key = _key(classifier, category, file)
    with classifier.objects.lock_for(key), suppress(Unavailable):  # a read-only store can still be searched
        while True:
            trail, version = _read(classifier, key)
            with suppress(Changed):
                classifier.store.swap(key, seal(change(trail)), version)
                return


def _key(classifier: Classifier, category: str, file: str | None) -> str:
    """A merge starts a new trail, since the order so far has pushed the other category's texts back."""
    parts = [file or "", category, *sorted(classifier.head.taxonomy.predecessors(category))]
    return classifier.key("data", FOLDER + xxh3_64_hexdigest("\n".join(parts).encode()))


def _read(classifier: Classifier, key: str) -> tuple[Trail, str | None]:
    """Without its trail a search claims less, and nothing false."""
    version = None
    with suppress(NotFound, Damaged):
        data, version = classifier.store.get_versioned(key)
        return unseal(data, Trail, key), version
    return Trail(), version
