"""The clean-up: ends what has been kept long enough, and deletes what nothing names."""

import logging
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ..errors import NotFound, SortwellError
from ..records.ids import new_id
from ..records.limits import GRACE_SECONDS, KEEP_SECONDS, OLD_VERSION_SECONDS
from ..stores.protocol import Changed, Entry, Store
from . import models, vectors
from .catalog import Catalog
from .classifier import HEADS, Classifier
from .compaction import compact
from .head import Head
from .history import unexpired

log = logging.getLogger("sortwell")

Retrain = Callable[[Classifier], None]

REPLIES = "replies/"  # those too large to pass through Lambda, each behind a short-lived link
_OBJECT = re.compile(r"(data|tmp)/([a-z0-9_-]+)/([0-9a-f]{16})/([a-z]+/.+)")
_SWEPT = "cleanup/swept"
_CONDEMNED = "cleanup/condemned"


class _Swept(Struct):
    at: float
    by: str


def sweep(catalog: Catalog, retrain: Retrain, now: float | None = None) -> None:
    """Clean every store, unless that was done within the grace period. Safe beside any other work."""
    now = time.time() if now is None else now
    stores = {id(store): store for store in map(catalog.store_for, ["", *catalog.declared])}
    for store in stores.values():
        if _claim(store, now):
            _sweep_store(catalog, store, retrain, now)


def sweep_regularly(sweep_once: Callable[[], None]) -> None:
    def keep_sweeping() -> None:
        while True:
            time.sleep(GRACE_SECONDS / 12)
            try:
                sweep_once()
            except SortwellError as error:
                log.warning("The clean-up failed and will be tried again: %s", error)

    threading.Thread(target=keep_sweeping, name="sortwell-cleanup", daemon=True).start()


def _claim(store: Store, now: float) -> bool:
    version = None
    with suppress(NotFound):
        data, version = store.get_versioned(_SWEPT)
        if now - msgspec.json.decode(data, type=_Swept).at < GRACE_SECONDS:
            return False
    try:
        store.swap(_SWEPT, msgspec.json.encode(_Swept(now, new_id())), version)
    except Changed:
        return False
    return True


def _sweep_store(catalog: Catalog, store: Store, retrain: Retrain, now: float) -> None:
    living: dict[str, set[str]] = {}  # by incarnation, the keys that its head names
    spared: set[str] = set()  # classifiers whose head could not be read
    for id in [entry.key.removeprefix(HEADS) for entry in store.list(HEADS)]:
        spared.add(id)
        if catalog.store_for(id) is not store:
            continue
        try:
            classifier = catalog.read(id)
            if not classifier.head.deleted:
                _tidy(classifier, now)
                retrain(classifier)  # a model holds words of the documents that it was learnt from
                living[classifier.head.incarnation] = _named(classifier.head)
            elif now - classifier.head.updated > GRACE_SECONDS:
                store.delete_unchanged(classifier.head_key, classifier.stored.version)
            spared.remove(id)
        except Exception as error:  # one damaged classifier must not keep the others' deleted text
            cause = error.detail if isinstance(error, SortwellError) else type(error).__name__
            log.warning("The clean-up passed over %s: %s", id, cause)

    def is_rubbish(entry: Entry) -> bool:
        if not (ours := _OBJECT.fullmatch(entry.key)):
            return False
        area, id, incarnation, name = ours.groups()
        if id in spared or now - entry.modified < GRACE_SECONDS:
            return False
        if incarnation not in living:
            return True
        if area == "tmp":
            return now - entry.modified > KEEP_SECONDS
        return entry.key not in living[incarnation] and not name.startswith(vectors.FOLDER)

    rubbish = [entry.key for area in ("data/", "tmp/") for entry in store.list(area) if is_rubbish(entry)]
    _delete_after_grace(store, rubbish, now)
    store.delete([entry.key for entry in store.list(REPLIES) if now - entry.modified > GRACE_SECONDS])
    store.forget(now - OLD_VERSION_SECONDS)


def _delete_after_grace(store: Store, rubbish: list[str], now: float) -> None:
    """A reader may hold a head that still names an object, so it goes only when it is found rubbish twice."""
    earlier: dict[str, float] = {}
    with suppress(NotFound, ValueError):
        earlier = msgspec.json.decode(store.get(_CONDEMNED), type=dict[str, float])
    since = {key: earlier.get(key, now) for key in rubbish}
    waiting = {key: at for key, at in since.items() if now - at < GRACE_SECONDS}
    store.delete(since.keys() - waiting.keys())
    if waiting != earlier:
        store.put(_CONDEMNED, msgspec.json.encode(waiting))


def _named(head: Head) -> set[str]:
    parts = {key for model in head.models for key in models.keys_of(model)}
    undoing = {key for change in head.journal for key in (change.key, *change.keeps)}
    return parts | undoing | {each.key for each in head.segments}


def _tidy(classifier: Classifier, now: float) -> None:
    def expire(head: Head) -> Head:
        journal = tuple(each for each in head.journal if now - each.created < KEEP_SECONDS)
        return replace(head, journal=journal, models=unexpired(head, now))

    classifier.update(expire)
    compact(classifier)
