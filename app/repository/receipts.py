"""The journal of changes that can be undone, and the receipt that says what each one did."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from ..errors import NotFound
from ..formats.documents import present_documents
from ..formats.receipts import present_receipt
from ..records.ids import new_id
from ..records.imports import ImportSummary
from ..records.settings import Settings
from ..records.taxonomy import Taxonomy
from .classifier import Classifier
from .draft import Draft, write
from .fingerprints import as_array
from .head import ChangeKind, ChangeRef, Head, Memory, ModelRef, SegmentRef
from .models import keys_of
from .sealing import exists, get_sealed, seal
from .segments import Stored

KEPT_CHANGES = 100
_MOST_COPIED_BYTES = 64_000

# The stamps that a change left on a document's text and on its label. None is for a part that it left alone.
Stamps = tuple[int | None, int | None]


class Outline(Struct, kw_only=True):
    """What a change may alter besides documents."""

    taxonomy: Taxonomy = field(default_factory=Taxonomy)
    memory: Memory = Memory()
    settings: Settings = Settings()
    pinned: ModelRef | None = None


class Receipt(Struct, kw_only=True, dict=True):
    stamp: int
    before: Outline
    after: Outline = field(default_factory=Outline)
    replaced: list[Stored] = []  # the documents that it changed, as they were
    removed: list[Stored] = []
    # In place of copies of the documents: the segments as they were, and which numbers went, if not all.
    segments: tuple[SegmentRef, ...] = ()
    gone: bytes | None = None
    spared: bytes = b""  # of a deleted file: the numbers in `segments` of its documents that stayed
    category: str | None = None  # the identity that was renamed, merged or deleted

    # Of an import.
    summary: ImportSummary | None = None
    first: int = 0  # the documents that it added have the numbers from `first` up to `stop`
    stop: int = 0
    met: bytes = b""  # the numbers of earlier documents that stand for one of its rows
    met_text: bytes = b""  # the same for its rows without a category, which need only the text
    copied: bool = False  # it only borrowed texts from a sorted file, so undoing it deletes none of that

    # Of an undo, which puts back old stamps and so cannot be told by its own.
    left: dict[int, Stamps] = {}  # by number, the documents that it changed or brought back

    @cached_property
    def earlier(self) -> dict[int, Stored]:
        return {document.number: document for document in self.replaced}

    def touches(self, number: int) -> bool:
        return self.first <= number < self.stop or number in self.earlier


def numbers_in(packed: Iterable[bytes]) -> set[int]:
    return set(np.frombuffer(b"".join(packed), np.uint64).tolist())


def outline_of(head: Head, taxonomy: Taxonomy) -> Outline:
    return Outline(taxonomy=taxonomy, memory=head.memory, settings=head.settings, pinned=head.pinned_model)


class Recording:
    """Changes documents through a draft, and notes what undoing that needs."""

    def __init__(self, draft: Draft, kind: ChangeKind) -> None:
        self.draft = draft
        self.kind = kind
        self.name = ""  # what was done, for a person. A change that gets none is not listed
        self.documents = 0
        self.receipt = Receipt(stamp=draft.stamp, before=outline_of(draft.head, draft.head.taxonomy))

    def put(self, old: Stored, new: Stored | None) -> None:
        (self.receipt.replaced if new else self.receipt.removed).append(old)
        self.documents += 1
        self.draft.put(old, new)

    def remove_only(self, documents: Sequence[Stored]) -> None:
        """For a change that only deletes. Much text is not copied, as a full store has no room for it."""
        for document in documents:
            self.put(document, None)
        if sum(document.size for document in documents) > _MOST_COPIED_BYTES:
            gone = as_array(document.number for document in documents).tobytes()
            self.receipt = replace(self.receipt, removed=[], segments=self.draft.head.segments, gone=gone)


def write_undoably(
    classifier: Classifier, kind: ChangeKind, edit: Callable[[Recording], None]
) -> ChangeRef | None:
    """Commit a draft together with its entry in the journal."""

    def recorded(draft: Draft) -> ChangeRef | None:
        recording = Recording(draft, kind)
        edit(recording)
        if not recording.name:
            return None
        receipt = replace(recording.receipt, after=outline_of(draft.head, draft.taxonomy))
        ref = store_receipt(
            classifier, receipt, new_id(), recording.kind, recording.name, recording.documents
        )
        draft.head = with_change(draft.head, ref)
        return ref

    return write(classifier, recorded)


def with_change(head: Head, ref: ChangeRef) -> Head:
    """Undos, corrections and single deletions are each counted apart, so that they push out nothing else."""

    def group(each: ChangeRef) -> str:
        return each.kind if each.is_expendable else ""

    journal = (*head.journal, ref)
    dropped = {each.id for each in [each for each in journal if group(each) == group(ref)][:-KEPT_CHANGES]}
    return replace(head, journal=tuple(each for each in journal if each.id not in dropped))


def find_change(head: Head, id: str, kind: ChangeKind | None = None) -> ChangeRef:
    for ref in head.journal:
        if ref.id == id and kind in (None, ref.kind) and ref.kind != "correct":
            return ref
    raise NotFound(f"There is no such {kind or 'change'}. The last {KEPT_CHANGES} are kept, for a week.")


def store_receipt(
    classifier: Classifier, receipt: Receipt, id: str, kind: ChangeKind, name: str, documents: int
) -> ChangeRef:
    key = classifier.key("data", f"changes/{new_id()}")
    classifier.store.put(key, seal(receipt))
    keeps = [segment.key for segment in receipt.segments]
    keeps += classifier.head.kept_for(receipt.before.memory) - classifier.head.kept_for(receipt.after.memory)
    if receipt.before.pinned and not receipt.after.pinned:
        keeps += keys_of(receipt.before.pinned)
    return ChangeRef(
        id=id, kind=kind, name=name, created=time.time(), documents=documents, key=key, keeps=tuple(keeps)
    )


def load_receipt(classifier: Classifier, ref: ChangeRef) -> Receipt:
    store = classifier.store
    receipt = get_sealed(store, ref.key, Receipt, partial(present_receipt, exists=partial(exists, store)))
    present_documents([*receipt.replaced, *receipt.removed])
    return receipt
