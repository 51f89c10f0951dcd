"""Undoing a change: its documents, its categories, and what the classifier remembered of it."""

from collections.abc import Mapping
from typing import Any, TypeVar

from msgspec.structs import asdict, replace

from ...errors import Conflict
from ...formats.receipts import with_unrecorded
from ...records.ids import new_id
from ...repository.classifier import Classifier
from ...repository.draft import Draft, write
from ...repository.head import ChangeRef, Head, Memory
from ...repository.receipts import Outline, Receipt, find_change, load_receipt, store_receipt, with_change
from ..classifiers import with_settings
from .documents import Reversal
from .imports import take_back_import
from .redoing import Redoing, UndoNotes

T = TypeVar("T")

_ABSENT: Any = object()


def undo(classifier: Classifier, id: str) -> ChangeRef:
    """Undo a change, or redo one by the id of its undo.

    It returns the change's entry in the journal, which says how many documents have kept later work.
    """
    receipt = load_receipt(classifier, find_change(classifier.head, id))

    def edit(draft: Draft) -> ChangeRef:
        ref = find_change(draft.head, id)
        if ref.undone:
            raise Conflict("This has been undone already.")
        notes = UndoNotes(draft)
        kept = _redo(draft, receipt) if ref.kind == "undo" else _take_back(draft, ref, receipt)
        draft.head = _reverted(draft.head, receipt.before, receipt.after)
        if ref.kind == "themes" or (ref.kind == "import" and not draft.documents):
            _settings_back(draft, receipt)  # themes of passages, or an export, had brought them
        journal = {each.id: each for each in draft.head.journal}
        if ref.undoes in journal:  # that change stands again, and can be undone as before
            del journal[ref.id]
            entry = journal[ref.undoes] = replace(journal[ref.undoes], undone=False, kept=kept)
            draft.head = replace(draft.head, journal=tuple(journal.values()))
            return entry
        entry = journal[ref.id] = replace(ref, undone=True, kept=kept)
        own = store_receipt(
            classifier, notes.receipt(), new_id(), "undo", f"Undid: {ref.title}", notes.documents
        )
        own = replace(own, undoes=ref.id, restored=notes.restored)
        draft.head = with_change(replace(draft.head, journal=tuple(journal.values())), own)
        return entry

    entry = write(classifier, edit)
    # The commit notes in a redone change which model will learn it.
    return next((each for each in classifier.head.journal if each.id == entry.id), entry)


def _redo(draft: Draft, receipt: Receipt) -> int:
    taxonomy, before, after = draft.taxonomy, receipt.before.taxonomy, receipt.after.taxonomy
    taxonomy.former_names = _three_way(taxonomy.former_names, before.former_names, after.former_names)
    taxonomy.successors = _three_way(taxonomy.successors, before.successors, after.successors)
    _settings_back(draft, receipt)
    return Redoing(draft, receipt).redo()


def _take_back(draft: Draft, ref: ChangeRef, receipt: Receipt) -> int:
    reversal, taxonomy = Reversal(draft, receipt), draft.taxonomy
    outlines = receipt.before.taxonomy, receipt.after.taxonomy
    draft.head = replace(
        draft.head,
        category_history=with_unrecorded(draft.head.category_history, ref.kind, *outlines, receipt.stamp),
    )
    if ref.kind == "rename":
        assert receipt.category is not None
        reversal.name_back(receipt.category)
        return 0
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
    reversal.restore_spared()
    reversal.drop_unused_categories()
    return kept


def _settings_back(draft: Draft, receipt: Receipt) -> None:
    if draft.head.settings == receipt.after.settings:
        draft.head = with_settings(draft.head, receipt.before.settings)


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
