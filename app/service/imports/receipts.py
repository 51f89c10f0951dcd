"""What each import did, kept so that it can be shown again and undone as a whole."""

import time
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...errors import Conflict, NotFound
from ...records.ids import new_id
from ...records.imports import ImportSummary, ReadOptions
from ...repository.classifier import Classifier
from ...repository.draft import Draft, write
from ...repository.fingerprints import as_array
from ...repository.head import Head, ImportRef
from ...repository.segments import Stored

KEPT_IMPORTS = 20


class Memory(NamedTuple):
    """What a classifier remembers for the next file."""

    columns: ReadOptions | None
    merges: dict[str, str | None]


class Receipt(Struct, kw_only=True):
    summary: ImportSummary
    first: int  # its documents have the numbers from `first` up to `stop`
    stop: int
    replaced: list[Stored]  # as they were before
    met: bytes  # the numbers of the earlier documents that have one of its texts or ids
    new_categories: list[str]
    before: Memory
    after: Memory


def memory_of(head: Head) -> Memory:
    return Memory(head.remembered, head.merges)


def store_receipt(classifier: Classifier, receipt: Receipt, name: str) -> ImportRef:
    key, summary = classifier.key("data", f"imports/{new_id()}"), receipt.summary
    classifier.store.put(key, msgspec.msgpack.encode(receipt))
    return ImportRef(id=summary.id, key=key, name=name[-100:], created=time.time(), added=summary.added)


def find_import(head: Head, id: str) -> ImportRef:
    for ref in head.imports:
        if ref.id == id:
            return ref
    raise NotFound(f"There is no such import. The last {KEPT_IMPORTS} are kept, for a week.")


def import_summary(classifier: Classifier, id: str) -> ImportSummary:
    return _load(classifier, find_import(classifier.head, id)).summary


def undo_import(classifier: Classifier, id: str) -> None:
    """Delete the documents that an import added, and put back those and the memory that it changed."""
    receipt = _load(classifier, find_import(classifier.head, id))
    earlier = {document.number: document for document in receipt.replaced}
    numbers = as_array([*range(receipt.first, receipt.stop), *earlier])

    def edit(draft: Draft) -> None:
        imports, ref = draft.head.imports, find_import(draft.head, id)
        if ref.undone:
            raise Conflict("This import has been undone already.")
        for later in reversed(imports[imports.index(ref) + 1 :]):
            met = np.frombuffer(
                _load(classifier, later).met if later.added and not later.undone else b"", np.uint64
            )
            if np.isin(met, numbers).any():
                raise Conflict(f"“{later.name}” came later and has some of the same texts. Undo that first.")
        for document in draft.corpus.fetch(numbers):
            if old := earlier.get(document.number):
                names = (draft.category(name, despite_lock=True) for name in old.categories)
                old = replace(old, categories=tuple(names))
            draft.put(document, old)

    def finish(head: Head) -> Head:
        made, before, after = set(receipt.new_categories), receipt.before, receipt.after
        given = after.merges.items() - before.merges.items()
        withdrawn = before.merges.items() - after.merges.items()
        return replace(
            head,
            categories={name: count for name, count in head.categories.items() if count or name not in made},
            imports=tuple(replace(ref, undone=True) if ref.id == id else ref for ref in head.imports),
            remembered=before.columns if head.remembered == after.columns else head.remembered,
            merges=dict(withdrawn) | dict(head.merges.items() - given),
        )

    write(classifier, edit, finish)


def _load(classifier: Classifier, ref: ImportRef) -> Receipt:
    return msgspec.msgpack.decode(classifier.store.get(ref.key), type=Receipt)
