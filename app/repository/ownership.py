"""Which objects are Sortwell's own. A store may share its place with other programs' objects, of any name.

An object is Sortwell's only if it proves so: by a signed name, or else by content that Sortwell alone writes.
A classifier's folders, `data/ID/INC/` and `tmp/ID/INC/`, are judged as a whole. If their name is not signed,
a head must name the folder, or one object in it must have such content.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from ..errors import Damaged, NotFound, Unavailable
from ..formats.ownership import may_have_own_content, unsigned_folder
from ..formats.segments import is_unpaged_segment
from ..records.ids import new_id
from ..stores.keys import is_signed, signed
from ..stores.protocol import Entry, Store, StoredObject
from .head import decode_head
from .sealing import is_sealed, unseal

HEADS, COPIES = "heads/", "copies/"

# The part of a key that is signed: a classifier's `ID/INC`, or the first name in another area.
_NAME = re.compile(r"(?:data|tmp)/([^/]+/[^/]+)/|(?:replies|access|cleanup)/([^/]+)")
_HEAD = re.compile(r"(?:heads|copies)/([a-z0-9_-]{1,64})")
_SAMPLE_BYTES = 4 * 1024 * 1024  # more than a segment's preamble and directory take
# A head of any format has these fields near its start. One that is damaged still has most of them.
_HEAD_FIELDS = (b'"incarnation":', b'"revision":', b'"writes":', b'"declared":', b'"next_number":')
_FEWEST_HEAD_FIELDS = 4


def new_incarnation(id: str) -> str:
    """A random id, which makes `ID/INC` a signed name."""
    return signed(f"{id.lower()}/{new_id()}").partition("/")[2]


def is_head(key: str, data: bytes) -> bool:
    """Whether this is what Sortwell wrote under a head's or a copy's key, even if it is damaged by now."""
    try:
        return decode_head(data, key).id.lower() == key.partition("/")[2]
    except (Damaged, Unavailable):
        return sum(field in data for field in _HEAD_FIELDS) >= _FEWEST_HEAD_FIELDS


def is_foreign(store: Store, key: str) -> bool:
    """Whether another program's object has this key of a head or a copy."""
    try:
        return not is_head(key, store.get(key, 0, _SAMPLE_BYTES))
    except NotFound:
        return False


def own_copy(store: Store, id: str) -> list[str]:
    """The key of the copy of this classifier's head, if there is one."""
    return [each.key for each in own(store, [_sample(store, COPIES + id)])]


def possible_ids(store: Store, area: str) -> set[str]:
    """Of the heads or the copies. Only reading one shows whether it is a classifier's."""
    return {found[1] for entry in store.list(area) if (found := _HEAD.fullmatch(entry.key))}


def own_entries(store: Store, *prefixes: str, known: Iterable[str] = ()) -> list[Entry]:
    """Sortwell's objects under these prefixes. The `known` keys were found to be its own earlier."""
    entries = [entry for prefix in prefixes for entry in store.list(prefix) if _may_be_own(entry.key)]
    samples = [_sample(store, entry.key) for entry in entries]
    keys = {sample.key for sample in own(store, samples, known)}
    return [entry for entry in entries if entry.key in keys]


def own(store: Store, samples: Iterable[StoredObject], known: Iterable[str] = ()) -> list[StoredObject]:
    """Those that are Sortwell's. The objects that are there now and their old versions are judged alike."""
    candidates = [each for each in samples if _may_be_own(each.key)]
    unsigned = [each for each in candidates if not _has_signed_name(each.key)]
    ids = {folder.partition("/")[0] for each in unsigned if (folder := unsigned_folder(each.key))}
    heads = [_sample(store, area + id) for id in sorted(ids) for area in (HEADS, COPIES)]
    proven, folders = set[StoredObject](), set(filter(None, map(unsigned_folder, known)))
    # Heads go first, because one of them spares reading the objects of its folder.
    for each in sorted([*heads, *unsigned], key=lambda each: not _HEAD.fullmatch(each.key)):
        if unsigned_folder(each.key) not in folders and _may_prove(each.key):
            with suppress(NotFound):
                data = each.read(_SAMPLE_BYTES)
                if _is_own_content(each.key, data):
                    proven.add(each)
                    folders.update(filter(None, [unsigned_folder(each.key) or _folder_named(each.key, data)]))
    return [
        each
        for each in candidates
        if each in proven or unsigned_folder(each.key) in folders or _has_signed_name(each.key)
    ]


def _sample(store: Store, key: str) -> StoredObject:
    return StoredObject(key, partial(store.get, key, 0))


def _may_be_own(key: str) -> bool:
    return bool(unsigned_folder(key) or _may_prove(key) or _has_signed_name(key))


def _has_signed_name(key: str) -> bool:
    """A copy that someone has put in another place has none."""
    found = _NAME.match(key)
    return found is not None and is_signed(found[1] or found[2])


def _may_prove(key: str) -> bool:
    """Only objects with these keys are read, so that other programs' data is not downloaded in vain."""
    return bool(_HEAD.fullmatch(key)) or may_have_own_content(key)


def _folder_named(key: str, data: bytes) -> str | None:
    with suppress(Damaged, Unavailable):
        head = decode_head(data, key)
        return f"{head.id.lower()}/{head.incarnation}"
    return None


def _is_own_content(key: str, data: bytes) -> bool:
    if _HEAD.fullmatch(key):
        return is_head(key, data)
    with suppress(Damaged):
        if is_sealed(data):
            unseal(data, Any, key)
            return True
    return "/segments/" in key and _is_segment(key, data)


def _is_segment(key: str, data: bytes) -> bool:
    from . import pages

    with suppress(Damaged):
        pages.read_range(key, lambda start, stop: data[start:stop], 0, 1)
        return True
    return is_unpaged_segment(data)
