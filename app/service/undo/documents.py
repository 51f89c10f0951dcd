"""Putting documents back as they were before a change, where nobody has worked on them since."""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from msgspec.structs import replace

from ...errors import Conflict
from ...records.documents import label_fields
from ...records.taxonomy import Category
from ...repository.corpus import Corpus
from ...repository.draft import Draft
from ...repository.receipts import Receipt, load_receipt, numbers_in
from ...repository.segments import Stored

# A document's label, which its stamp `labelled` covers. Its stamp `written` covers all other fields.
_LABEL = (
    "category_ids",
    "none",
    "checked",
    "confirmed",
    "sampled",
    "labeller",
    "origin",
    "origins",
    "labelled",
    "unconsidered",
    "tones",
)
_TEXT = tuple(name for name in Stored.__struct_fields__ if name not in _LABEL)
_RESTORED_AT_ONCE = 10_000


class Reversal:
    """The methods that change documents return how many of them keep later work."""

    def __init__(self, draft: Draft, receipt: Receipt) -> None:
        self.receipt = receipt
        self._draft = draft

    def living(self, identity: str) -> str:
        """What a category of that time has become. One that has been deleted comes back."""
        taxonomy = self._draft.taxonomy
        return taxonomy.follow(identity) or taxonomy.revive(identity, self._last_known(identity))

    def reverted(self, document: Stored, *, text: bool = True) -> Stored:
        """A changed document with its label and its `text` as they were, each unless it was set since."""
        old, stamp = self.receipt.earlier[document.number], self.receipt.stamp
        written, labelled = self.receipt.left.get(document.number, (stamp, stamp))
        if text and document.written == written:
            document = replace(document, **{name: getattr(old, name) for name in _TEXT})
        if document.labelled == labelled:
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
        then, gone = Corpus(self._draft.classifier, self.receipt.segments), self.receipt.gone
        uncopied = then.documents() if gone is None else then.fetch(numbers_in([gone]))
        return self._restore(self.receipt.removed) + self._restore(uncopied)

    def restore_spared(self) -> None:
        """A deleted file needs its texts back, also those that stayed then and have gone since."""
        then, corpus = Corpus(self._draft.classifier, self.receipt.segments), self._draft.corpus
        spared = numbers_in([self.receipt.spared]) - set(corpus.numbers().tolist())
        documents = {each.text_key: each for each in then.fetch(spared)}
        stored = {each.text_key for each in self._draft.with_texts(set(documents))}
        missing = (each for key, each in documents.items() if key not in stored)
        self._restore(replace(each, **label_fields(()), checked=False, posted=0) for each in missing)

    def undo_category_deletion(self) -> int:
        assert self.receipt.category is not None
        back, kept = self.living(self.receipt.category), 0
        for document in self._draft.corpus.fetch(self.receipt.earlier):
            relabelled = document.labelled != self.receipt.earlier[document.number].labelled
            new = document if relabelled else self._with_categories(document, {*document.category_ids, back})
            self._draft.put(document, new)
            kept += self.keeps_later_work(new)
        return kept + self.restore_all()

    def undo_merge(self) -> int:
        receipt, taxonomy, source = self.receipt, self._draft.taxonomy, self.receipt.category
        assert source is not None
        target = taxonomy.follow(source)
        back = taxonomy.revive(source, self._last_known(source))
        kept, settled = 0, set()
        for document in self._draft.corpus.fetch(receipt.earlier):
            old, new = receipt.earlier[document.number], self.reverted(document)
            if new.labelled == old.labelled and source in old.category_ids and target in new.category_ids:
                had_target = target in map(taxonomy.follow, old.category_ids)
                new = self._with_categories(
                    new, {*new.category_ids} - {None if had_target else target} | {back}
                )
            # A copy that the merge took in would contradict a category that the text has been given since.
            if new.labelled <= receipt.stamp:
                new = replace(new, repeats=old.repeats, origins=old.origins, tones=old.tones)
                new = replace(new, posted=old.posted) if new.written <= receipt.stamp else new
                settled.add(new.text_key)
            self._draft.put(document, new)
            kept += self.keeps_later_work(new)
        return kept + self._restore(each for each in receipt.removed if each.text_key in settled)

    def name_back(self, identity: str) -> None:
        taxonomy, outlines = self._draft.taxonomy, (self.receipt.before, self.receipt.after)
        old, new = (each.taxonomy.categories[identity].name for each in outlines)
        category = taxonomy.categories.get(identity)
        if category is None or category.name != new:
            raise Conflict(f"“{new}” has been renamed, merged or deleted since. Undo that first.")
        if taxonomy.named(old) not in (None, identity):
            raise Conflict(f"Another category is called “{old}” now. Rename that one first.")
        taxonomy.change(identity, replace(category, name=old))

    def wording_back(self) -> None:
        """The names and descriptions that the change set, where nobody has changed them since."""
        taxonomy, after = self._draft.taxonomy, self.receipt.after.taxonomy.categories
        for identity, old in self.receipt.before.taxonomy.categories.items():
            if (new := after.get(identity)) and (now := taxonomy.categories.get(identity)):
                is_free = now.name == new.name and taxonomy.named(old.name) in (None, identity)
                description = old.description if now.description == new.description else now.description
                taxonomy.change(
                    identity, replace(now, name=old.name if is_free else now.name, description=description)
                )

    def drop_unused_categories(self) -> None:
        """Those that the change made, if they are empty and nobody has renamed or described them."""
        before, now = self.receipt.before.taxonomy.categories, self._draft.taxonomy.wording()
        empty = self._draft.empty_categories()
        for identity, wording in self.receipt.after.taxonomy.wording().items():
            if identity not in before and identity in empty and now[identity] == wording:
                self._draft.taxonomy.remove(identity)

    def _last_known(self, identity: str) -> Category:
        """A category that is gone, with the name and description that it had at the end."""
        return self._recent_categories.get(identity) or Category(identity)

    @cached_property
    def _recent_categories(self) -> dict[str, Category]:
        known = dict(self.receipt.before.taxonomy.categories)
        for ref in self._draft.head.journal:
            if ref.kind in ("merge", "delete_category", "empty") and not ref.undone:
                later = load_receipt(self._draft.classifier, ref)
                known |= later.before.taxonomy.categories if later.stamp > self.receipt.stamp else {}
        return known

    def _restore(self, documents: Iterable[Stored]) -> int:
        """Deleted documents come back, but not over one that has been added since, nor as its double."""
        draft, kept, rest = self._draft, 0, iter(documents)
        standing_in: set[int] = set()
        while batch := list(islice(rest, _RESTORED_AT_ONCE)):
            taken = {each.id for each in draft.corpus.with_ids(old.id for old in batch)}
            newer: dict[int, list[Stored]] = {}
            for each in draft.corpus.with_keys(old.text_key for old in batch):
                if self._came_since(each):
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

    def _came_since(self, document: Stored) -> bool:
        return document.written > self.receipt.stamp and document.number not in self.receipt.earlier

    def _with_categories(self, document: Stored, identities: set[str]) -> Stored:
        """In the order in which the document had them."""
        had = map(self._draft.taxonomy.follow, self.receipt.earlier[document.number].category_ids)
        ordered = dict.fromkeys(
            each for each in (*had, *document.category_ids) if each and each in identities
        )
        return self._allowed(replace(document, category_ids=tuple(ordered)))

    def _with_living_categories(self, document: Stored) -> Stored:
        identities = tuple(dict.fromkeys(map(self.living, document.category_ids)))
        return self._allowed(replace(document, category_ids=identities))

    def _allowed(self, document: Stored) -> Stored:
        if len(document.category_ids) > 1 and self._draft.head.settings.multi_label is False:
            raise Conflict(
                "Undoing this would give documents several categories. Allow that under Settings first."
            )
        return document


def differing_parts(old: Stored, new: Stored) -> tuple[bool, bool]:
    """Whether the text differs, and whether the label does."""
    text, label = (any(getattr(old, name) != getattr(new, name) for name in part) for part in (_TEXT, _LABEL))
    return text, label


def _stands_for(newer: Stored, old: Stored) -> bool:
    same_label = set(newer.label) == set(old.label) or not old.label
    return same_label and newer.fields == old.fields
