"""The clean-up: ends what has been kept long enough, and deletes what nothing names."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from ..errors import Damaged, Full, NotFound, SortwellError
from ..records.ids import new_id
from ..records.limits import DAY, GRACE_SECONDS, KEEP_SECONDS, OLD_VERSION_SECONDS
from ..stores.keys import signed
from ..stores.protocol import Changed, Entry, Store
from ..stores.reserve import making_room
from . import models, trails, vectors
from .catalog import Catalog
from .checks import settle_checks
from .classifier import Classifier
from .compaction import compact
from .files import tidy_files
from .head import Head
from .head_copies import keep_copy
from .history import unexpired
from .lifecycle import erase_deleted, marker
from .ownership import HEADS, own, own_entries, possible_ids
from .sealing import get_sealed, seal, unseal
from .segment_objects import SUPERSEDED

log = logging.getLogger("sortwell")

Retrain = Callable[[Classifier], None]

REPLIES = "replies/"  # those too large to pass through Lambda, each behind a short-lived link
SWEPT = f"cleanup/{signed('swept')}"
_CONDEMNED = f"cleanup/{signed('condemned')}"
_MARKER_SECONDS = DAY  # long enough for any frozen writer to wake and find the classifier deleted


class _Swept(Struct):
    at: float
    by: str


def sweep(catalog: Catalog, retrain: Retrain, now: float | None = None, *, force: bool = False) -> None:
    """Clean every store, unless that was done within the grace period. Safe beside any other work."""
    now = time.time() if now is None else now
    stores = {id(store): store for store in map(catalog.store_for, ["", *catalog.declared])}
    for store in stores.values():
        try:
            due, full = _claim(store, now, force), False
        except Full:
            due = full = True
        if due:
            _sweep_store(catalog, store, retrain, now, full=full)


def sweep_regularly(sweep_once: Callable[[], None]) -> None:
    def keep_sweeping() -> None:
        while True:
            time.sleep(GRACE_SECONDS / 12)
            try:
                sweep_once()
            except SortwellError as error:
                log.warning("The clean-up failed and will be tried again: %s", error)

    threading.Thread(target=keep_sweeping, name="sortwell-cleanup", daemon=True).start()


def _claim(store: Store, now: float, force: bool) -> bool:
    version = None
    with suppress(NotFound, Damaged):
        data, version = store.get_versioned(SWEPT)
        if not force and now - unseal(data, _Swept, SWEPT).at < GRACE_SECONDS:
            return False
    try:
        store.swap(SWEPT, seal(_Swept(now, new_id())), version)
    except Changed:
        return False
    return True


def _sweep_store(catalog: Catalog, store: Store, retrain: Retrain, now: float, *, full: bool) -> None:
    condemned = _condemned(store)
    stored = partial(own_entries, store, "data/", "tmp/", known=condemned)
    ids = possible_ids(store, HEADS) | {entry.key.split("/")[1] for entry in stored()}
    heads: dict[str, Head | None] = {}  # of those that could be read, or that are known to have none
    for id in sorted(id for id in ids if catalog.store_for(id) is store):
        with _passing_over(id):
            heads[id] = _sweep_classifier(catalog, id, retrain, now, full=full)
    named = {key for head in heads.values() if head for key in _named(head)}

    def is_rubbish(entry: Entry) -> bool:
        area, id, incarnation, name = entry.key.split("/", 3)
        if id not in heads or now - entry.modified < GRACE_SECONDS:
            return False
        if (head := heads[id]) is None or head.deleted or head.incarnation != incarnation:
            return True
        if area == "tmp":
            return now - entry.modified > KEEP_SECONDS
        return entry.key not in named and not name.startswith((vectors.FOLDER, trails.FOLDER))

    rubbish = [entry.key for entry in stored() if is_rubbish(entry)]
    store.delete([entry.key for entry in own_entries(store, REPLIES) if now - entry.modified > GRACE_SECONDS])
    store.forget(now - (GRACE_SECONDS if full else OLD_VERSION_SECONDS), partial(own, store))
    if full:
        store.delete(rubbish)  # a reader who misses one of these starts again on the newest head
    else:
        _delete_after_grace(store, rubbish, condemned, now)


def _sweep_classifier(catalog: Catalog, id: str, retrain: Retrain, now: float, *, full: bool) -> Head | None:
    """Its head afterwards. One that is damaged or lost raises, and so its data is spared."""
    try:
        classifier = catalog.read(id)
    except NotFound:
        return None
    head = classifier.head
    if head.provisional and now - head.updated > KEEP_SECONDS:
        classifier.update(lambda present: marker(present) if present == head else present)
    if classifier.head.deleted:
        erase_deleted(catalog, id)
        if now - classifier.head.updated > _MARKER_SECONDS:
            classifier.store.delete_unchanged(classifier.head_key, classifier.stored.version)
        return classifier.head
    with suppress(Full):
        with making_room():
            _tidy(classifier, now, full=full)
        if full:  # a head has named these, so however young they are, no write under way needs them
            classifier.store.delete(_named(head) - _named(classifier.head))
        retrain(classifier)  # a model holds words of the documents that it was learnt from
        keep_copy(classifier.store, classifier.head)
    return classifier.head


@contextmanager
def _passing_over(id: str) -> Iterator[None]:
    """One damaged classifier must not keep the others' deleted text."""
    try:
        yield
    except Exception as error:
        cause = error.detail if isinstance(error, SortwellError) else type(error).__name__
        log.warning("The clean-up passed over %s: %s", id, cause)


def _condemned(store: Store) -> dict[str, float]:
    """The keys that earlier runs found to be rubbish, and when."""
    with suppress(NotFound, Damaged):
        return get_sealed(store, _CONDEMNED, dict[str, float])
    return {}


def _delete_after_grace(store: Store, rubbish: list[str], earlier: dict[str, float], now: float) -> None:
    """A reader may hold a head that still names an object, so it goes only when it is found rubbish twice."""
    since = {key: earlier.get(key, now) for key in rubbish}
    waiting = {key: at for key, at in since.items() if now - at < GRACE_SECONDS}
    store.delete(since.keys() - waiting.keys())
    if waiting != earlier:
        try:
            store.put(_CONDEMNED, seal(waiting))
        except Full:
            store.delete(waiting)


def _named(head: Head) -> set[str]:
    parts = {key for model in head.models for key in models.keys_of(model)}
    undoing = {key for change in head.journal for key in (change.key, *change.keeps)}
    keys = undoing | {each.key for each in head.segments}
    return parts | head.kept_for(head.memory) | keys | {key + SUPERSEDED for key in keys}


def _tidy(classifier: Classifier, now: float, *, full: bool) -> None:
    def expire(head: Head) -> Head:
        recent = (each for each in head.journal if now - each.created < KEEP_SECONDS)
        journal = tuple(each for each in recent if not (full and each.is_expendable))
        return replace(head, journal=journal, models=unexpired(head, now))

    with suppress(Full):
        settle_checks(classifier)
    classifier.update(expire)
    tidy_files(classifier)
    compact(classifier)
