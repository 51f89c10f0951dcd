"""What lets a lost head be noticed and rebuilt: its copy, and the data that it leaves behind.

A small change of documents writes no copy. Its segment says which segments it was put on top of.
"""

from contextlib import suppress

from ..errors import Damaged, NotFound
from ..formats.ownership import deleted_without_marker
from ..stores.protocol import Changed, Store
from .head import Head, decode_head, encode_head
from .ownership import COPIES, is_head, own_entries

# What a repair counts again, finds in the newest segment, or can do without.
_REBUILT = {
    *("revision", "writes", "updated", "damaged"),
    *("segments", "compacted", "next_number"),
    *("taxonomy", "documents", "categorised", "none", "with_several", "characters"),
    *("changes", "last_removal", "models", "last_model"),
}


def essentials(head: Head) -> list[object]:
    """What only the head knows."""
    kept = [getattr(head, name) for name in Head.__struct_fields__ if name not in _REBUILT]
    taxonomy = head.taxonomy
    return [*kept, taxonomy.wording(), taxonomy.former_names, taxonomy.successors]


def needs_copy(before: Head, after: Head) -> bool:
    labelled = bool(after.segments) and after.segments[-1].revision == after.revision
    return essentials(after) != essentials(before) or not (after.segments == before.segments or labelled)


def keep_copy(store: Store, head: Head) -> None:
    """Store the copy, unless a writer that came later has been quicker, or the key is another program's."""
    key = COPIES + head.id.lower()
    while True:
        version = None
        with suppress(NotFound, Damaged):
            data, version = store.get_versioned(key)
            if not is_head(key, data):
                return
            copy = decode_head(data, key)
            if copy.incarnation == head.incarnation and copy.revision >= head.revision:
                return
        with suppress(Changed):
            store.swap(key, encode_head(head), version)
            return


def load_copy(store: Store, id: str) -> Head | None:
    with suppress(NotFound, Damaged):
        if is_head(COPIES + id, data := store.get(COPIES + id)):
            return decode_head(data, COPIES + id)
    return None


def is_lost(store: Store, id: str) -> bool:
    """Of an id that has no head: whether there was a classifier that nobody has deleted."""
    if load_copy(store, id):
        return True
    segments = {entry.key for entry in own_entries(store, f"data/{id}/") if "/segments/" in entry.key}
    return bool(segments) and not segments <= deleted_without_marker(store.get)
