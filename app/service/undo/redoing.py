"""Undoing an undo. It needs to know nothing of the change, only what the undo did to each document."""

from functools import cached_property

from msgspec.structs import replace

from ...errors import Conflict
from ...repository.corpus import Corpus
from ...repository.draft import Draft
from ...repository.fingerprints import as_array
from ...repository.receipts import Receipt, Stamps, outline_of
from ...repository.segments import Stored
from .documents import Reversal, differing_parts


class UndoNotes:
    """Watches the draft of an undo. The documents as they were stay in the segments, and are not copied."""

    def __init__(self, draft: Draft) -> None:
        self.restored = 0
        self._draft = draft
        self._before = draft.head
        self._left: dict[int, Stamps] = {}
        self._gone: list[int] = []
        draft.on_put = self._note

    @property
    def documents(self) -> int:
        return len(self._left) + len(self._gone)

    def receipt(self) -> Receipt:
        return Receipt(
            stamp=self._draft.stamp,
            before=outline_of(self._before, self._before.taxonomy),
            after=outline_of(self._draft.head, self._draft.taxonomy),
            segments=self._before.segments if self.documents > self.restored else (),
            left=self._left,
            gone=as_array(self._gone).tobytes(),
        )

    def _note(self, old: Stored | None, new: Stored | None) -> None:
        if new is not None:
            text, label = differing_parts(old, new) if old else (True, True)
            self._left[new.number] = new.written if text else None, new.labelled if label else None
            self.restored += old is None
        elif old is not None:
            self._gone.append(old.number)


class Redoing(Reversal):
    def __init__(self, draft: Draft, receipt: Receipt) -> None:
        self._then = Corpus(draft.classifier, receipt.segments)
        super().__init__(draft, replace(receipt, replaced=list(self._then.fetch(receipt.left))))

    def redo(self) -> int:
        """Returns how many documents keep later work."""
        before, after = self.receipt.before.taxonomy, self.receipt.after.taxonomy
        for identity, category in before.categories.items():
            if identity not in after.categories:
                self.living(identity)
            elif category.name != after.categories[identity].name:
                self.name_back(identity)
        self.wording_back()
        kept = self.revert_all() + self._remove_restored() + self.restore_all()
        for identity in after.categories:
            if identity not in before.categories and (successor := before.follow(identity)):
                self._merge_again(identity, self.living(successor))
        self.drop_unused_categories()
        return kept

    def _remove_restored(self) -> int:
        kept, left = 0, self.receipt.left
        for document in self._draft.corpus.fetch(left.keys() - self.receipt.earlier.keys()):
            if (document.written, document.labelled) == left[document.number]:
                self._draft.put(document, None)
            else:
                kept += 1
        return kept

    def _merge_again(self, source: str, target: str) -> None:
        """Half a merge could not be undone again."""
        if source == target or source not in self._draft.empty_categories():
            name = self.receipt.after.taxonomy.categories[source].name
            raise Conflict(f"“{name}” has changed since the merge was undone. Merge it anew instead.")
        self._draft.taxonomy.remove(source, target)

    def _came_since(self, document: Stored) -> bool:
        """Another redo may have brought it back, with its old stamps."""
        return super()._came_since(document) or document.number not in self._numbers_then

    @cached_property
    def _numbers_then(self) -> set[int]:
        return set(self._then.numbers().tolist())
