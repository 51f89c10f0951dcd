"""Undoing a change: its documents, its categories, and what the classifier remembered of it."""

from collections.abc import Mapping
from typing import Any, TypeVar

from msgspec.structs import asdict, replace

from ...errors import Conflict
from ...repository.classifier import Classifier
from ...repository.draft import Draft, write
from ...repository.head import ChangeRef, Head, Memory
from ...repository.receipts import Outline, Receipt, find_change, load_receipt
from ..classifiers import with_settings
from .documents import Reversal
from .imports import take_back_import

T = TypeVar("T")

_ABSENT: Any = object()


def undo(classifier: Classifier, id: str) -> ChangeRef:
    """The change's entry in the journal then says how many documents have kept later work."""
    receipt = load_receipt(classifier, find_change(classifier.head, id))

    def edit(draft: Draft) -> ChangeRef:
        ref = find_change(draft.head, id)
        if ref.undone:
            raise Conflict("This has been undone already.")
        kept = _take_back(draft, ref, receipt)
        undone = replace(ref, undone=True, kept=kept, keeps=())
        journal = tuple(undone if each.id == id else each for each in draft.head.journal)
        draft.head = replace(_reverted(draft.head, receipt.before, receipt.after), journal=journal)
        if ref.kind == "import" and not draft.documents and draft.head.settings == receipt.after.settings:
            draft.head = with_settings(draft.head, receipt.before.settings)  # an export had brought them
        return undone

    return write(classifier, edit)


def _take_back(draft: Draft, ref: ChangeRef, receipt: Receipt) -> int:
    if ref.kind == "rename":
        _name_back(draft, receipt)
        return 0
    reversal, taxonomy = Reversal(draft, receipt), draft.taxonomy
    taxonomy.former_names = _three_way(
        taxonomy.former_names, receipt.before.taxonomy.former_names, receipt.after.taxonomy.former_names
    )
    match ref.kind:
        case "import":
            return take_back_import(draft, ref, receipt)
        case "merge":
            return reversal.undo_merge()
        case "delete_category":
            return reversal.undo_category_deletion()
        case "empty":
            for identity in receipt.before.taxonomy.categories:
                reversal.living(identity)
    kept = reversal.revert_all() + reversal.restore_all()
    reversal.drop_unused_categories()
    return kept


def _name_back(draft: Draft, receipt: Receipt) -> None:
    assert receipt.category is not None
    identity, taxonomy = receipt.category, draft.taxonomy
    old, new = (each.taxonomy.categories[identity].name for each in (receipt.before, receipt.after))
    category = taxonomy.categories.get(identity)
    if category is None or category.name != new:
        raise Conflict(f"“{new}” has been renamed, merged or deleted since. Undo that first.")
    if taxonomy.named(old) not in (None, identity):
        raise Conflict(f"Another category is called “{old}” now. Rename that one first.")
    taxonomy.change(identity, replace(category, name=old))


def _reverted(head: Head, before: Outline, after: Outline) -> Head:
    """The memory and the pin go back, where nobody has changed them since."""
    memory = Memory(**_three_way(*(asdict(each.memory) for each in (head, before, after))))
    head = replace(head, memory=memory)
    was, then = (each.pinned and each.pinned.number for each in (before, after))
    if was == then or head.pinned != then:
        return head
    missing = [before.pinned] if before.pinned and all(each.number != was for each in head.models) else []
    return replace(head, pinned=was, models=(*missing, *head.models))


def _three_way(now: Mapping[str, T], before: Mapping[str, T], after: Mapping[str, T]) -> dict[str, T]:
    """`now`, with each entry as it was `before` if it still is as it was `after`. Tables nest."""
    merged: dict[str, Any] = {}
    for key in {**before, **now}:
        present, old, new = (each.get(key, _ABSENT) for each in (now, before, after))
        if all(isinstance(each, dict) for each in (present, old, new)):
            merged[key] = _three_way(present, old, new)  # type: ignore[arg-type]
        else:
            merged[key] = old if present == new else present
    return {key: value for key, value in merged.items() if value is not _ABSENT}
