"""The first and the last head of a classifier. Data goes only after a recorded delete.

The record is a marker in the head's place, or the head of a later classifier with the same id.
So nothing is created over a head that is damaged or lost.
"""

import time
from contextlib import suppress

from ..errors import Conflict, Damaged, Full, NotFound, Unavailable
from ..stores.protocol import Changed, Store
from .catalog import Catalog
from .classifier import Classifier
from .head import Head, encode_head
from .head_copies import keep_copy
from .ownership import COPIES, HEADS, is_foreign, new_incarnation, own_copy, own_entries


def create_head(catalog: Catalog, head: Head) -> Classifier:
    """The new classifier, or the one that has its id. One that only holds a preview gives way."""
    store = catalog.store_for(head.id)
    while True:
        version = None
        try:
            present = catalog.read(head.id)
        except NotFound:
            _require_free(store, head.id)
        else:
            if present.head.incarnation == head.incarnation:
                with suppress(Unavailable):  # the clean-up makes up for it
                    keep_copy(store, present.head)
                return present
            if not present.head.deleted and (head.provisional or not present.head.provisional):
                return present
            version = present.stored.version
        with suppress(Changed):
            store.swap(HEADS + head.id.lower(), encode_head(head), version)


def marker(head: Head) -> Head:
    """What stands in a deleted head's place and makes a late writer fail, until the clean-up removes it."""
    return Head(id=head.id, incarnation=head.incarnation, deleted=True, created=0, updated=0)


def delete_classifier(catalog: Catalog, id: str, *, erase: bool = True) -> None:
    """Record the delete, also of a damaged classifier or on a full store. To `erase` frees the space now."""
    store, id = catalog.store_for(id), id.lower()
    try:
        _mark(catalog, id)
    except Full:
        store.delete([*_stored_keys(store, id), HEADS + id])
        return
    if erase:
        with suppress(Unavailable):  # the clean-up does the rest
            erase_deleted(catalog, id)


def erase_deleted(catalog: Catalog, id: str) -> None:
    store = catalog.store_for(id)
    keys = _stored_keys(store, id)  # first, so that none is of a classifier that is created meanwhile
    if catalog.read(id).head.deleted:
        store.delete(keys)


def replace_head(store: Store, head: Head) -> None:
    """Put a head in the place of one that is damaged or lost."""
    key, version = HEADS + head.id.lower(), None
    with suppress(NotFound):
        version = store.get_versioned(key).version
    with suppress(Changed):
        store.swap(key, encode_head(head), version)


def _require_free(store: Store, id: str) -> None:
    for key in (HEADS + id.lower(), COPIES + id.lower()):
        if is_foreign(store, key):
            raise Conflict(
                f"A classifier “{id}” would overwrite {key} in the store, which is not Sortwell's. "
                "Choose another id."
            )


def _stored_keys(store: Store, id: str) -> list[str]:
    """All of a classifier's objects but its head."""
    keys = [entry.key for entry in own_entries(store, f"tmp/{id}/", f"data/{id}/")]
    return keys + own_copy(store, id)


def _mark(catalog: Catalog, id: str) -> None:
    try:
        catalog.read(id).update(marker)
    except Damaged:
        head = Head(id=id, incarnation=new_incarnation(id), deleted=True, created=0, updated=time.time())
        replace_head(catalog.store_for(id), head)
