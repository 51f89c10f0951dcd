"""Putting documents back as they were before a change, where nobody has worked on them since."""

from collections.abc import Iterable
from itertools import islice

from msgspec.structs import replace

from ...errors import Conflict
from ...records.taxonomy import Category
from ...repository.corpus import Corpus
from ...repository.draft import Draft
from ...repository.receipts import Receipt
from ...repository.segments import Stored

# A document's label, which its stamp `labelled` covers. Its stamp `written` covers all other fields.
_LABEL = ("category_ids", "none", "checked", "labeller", "origin", "origins", "labelled")
_TEXT = tuple(name for name in Stored.__struct_fields__ if name not in _LABEL)
_RESTORED_AT_ONCE = 10_000


class Reversal:
    """The methods that change documents return how many of them keep later work."""

    def __init__(self, draft: Draft, receipt: Receipt) -> None:
        self.receipt = receipt
        self._draft = draft

    def living(self, identity: str) -> str:
        """What a category of that time has become. One that has been deleted comes back."""
        taxonomy, then = self._draft.taxonomy, self.receipt.before.taxonomy.categories
        return taxonomy.follow(identity) or taxonomy.revive(identity, then.get(identity, Category(identity)))

    def reverted(self, document: Stored, *, text: bool = True) -> Stored:
        """A changed document with its label and its `text` as they were, each unless it was set since."""
        old, stamp = self.receipt.earlier[document.number], self.receipt.stamp
        if text and document.written == stamp:
            document = replace(document, **{name: getattr(old, name) for name in _TEXT})
        if document.labelled == stamp:
            old = self._with_living_categories(old)
            document = replace(document, **{name: getattr(old, name) for name in _LABEL})
        return document

    def keeps_later_work(self, document: Stored) -> bool:
        old = self.receipt.earlier.get(document.number)
        return old is None or replace(document, category_ids=old.category_ids) != old

    def revert_all(self) -> int:
        kept = 0
        for document in self._draft.corpus.fetch(self.receipt.earlier):
            reverted = self.reverted(document)
            self._draft.put(document, reverted)
            kept += self.keeps_later_work(reverted)
        return kept

    def restore_all(self) -> int:
        emptied = Corpus(self._draft.classifier, self.receipt.segments).documents()
        return self._restore(self.receipt.removed) + self._restore(emptied)

    def give_category_back(self) -> int:
        """Undo a merge, or the deletion of a category."""
        draft, receipt, gone = self._draft, self.receipt, self.receipt.category
        assert gone is not None
        successor = draft.taxonomy.follow(gone) if receipt.after.taxonomy.follow(gone) else None
        back = draft.taxonomy.revive(gone, receipt.before.taxonomy.categories[gone])
        kept, untouched = 0, set()
        for document in draft.corpus.fetch(receipt.earlier):
            old, new = receipt.earlier[document.number], self.reverted(document)
            if new.labelled == old.labelled:
                had = [draft.taxonomy.follow(each) for each in old.category_ids]
                has = {back, *(each for each in new.category_ids if each != successor or each in had)}
                if back not in had:  # it only took in a copy
                    has = set(new.category_ids)
                ordered = dict.fromkeys(each for each in (*had, *new.category_ids) if each and each in has)
                new = replace(new, category_ids=tuple(ordered), repeats=old.repeats, origins=old.origins)
                self._check_several(new)
                untouched.add(new.text_key)
            draft.put(document, new)
            kept += self.keeps_later_work(new)
        if successor is None and receipt.after.taxonomy.follow(gone) is None:
            return kept + self.restore_all()
        # A copy that the merge took in would contradict what has been done to the text since.
        return kept + self._restore(each for each in receipt.removed if each.text_key in untouched)

    def drop_unused_categories(self) -> None:
        """Those that the change made, if they are empty and nobody has renamed or described them."""
        before, now = self.receipt.before.taxonomy.categories, self._draft.taxonomy.wording()
        empty = self._draft.empty_categories()
        for identity, wording in self.receipt.after.taxonomy.wording().items():
            if identity not in before and identity in empty and now[identity] == wording:
                self._draft.taxonomy.remove(identity)

    def _restore(self, documents: Iterable[Stored]) -> int:
        """Deleted documents come back, but not over one that has been added since, nor as its double."""
        draft, kept, rest = self._draft, 0, iter(documents)
        standing_in: set[int] = set()
        while batch := list(islice(rest, _RESTORED_AT_ONCE)):
            taken = {each.id for each in draft.corpus.with_ids(old.id for old in batch)}
            newer: dict[int, list[Stored]] = {}
            for each in draft.corpus.with_keys(old.text_key for old in batch):
                if each.written > self.receipt.stamp and each.number not in self.receipt.earlier:
                    newer.setdefault(each.text_key, []).append(each)
            for old in map(self._with_living_categories, batch):
                twin = next((each for each in newer.get(old.text_key, ()) if _stands_for(each, old)), None)
                if twin and twin.number not in standing_in:
                    # It now holds the old document too, so undoing its own import must leave it.
                    standing_in.add(twin.number)
                    draft.put(twin, replace(twin, written=draft.stamp))
                if twin or old.id in taken:
                    kept += 1
                else:
                    draft.put(None, old)
        return kept

    def _with_living_categories(self, document: Stored) -> Stored:
        document = replace(
            document, category_ids=tuple(dict.fromkeys(map(self.living, document.category_ids)))
        )
        self._check_several(document)
        return document

    def _check_several(self, document: Stored) -> None:
        if len(document.category_ids) > 1 and self._draft.head.settings.multi_label is False:
            raise Conflict(
                "Undoing this would give documents several categories. Allow that under Settings first."
            )


def _stands_for(newer: Stored, old: Stored) -> bool:
    same_label = set(newer.category_ids) == set(old.category_ids) or not (old.category_ids or old.none)
    return same_label and newer.fields == old.fields
