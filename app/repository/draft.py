"""Changes to documents that are being prepared, and how they become part of the head."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from msgspec.structs import replace

from ..errors import Invalid, Unavailable
from ..records import limits
from ..records.category_history import Arrivals, with_changes
from ..records.documents import NONE, Label, category_key, label_fields
from ..records.pile import FEWEST_TEXTS, LANGUAGE_SAMPLE, MANY_EXAMPLES
from ..records.taxonomy import Category, Taxonomy
from ..records.tones import Tones, followed
from .classifier import Classifier
from .compaction import SEGMENT_BYTES, appended
from .corpus import Corpus
from .erasures import note_erased
from .head import ChangeRef, Head, SegmentRef
from .models import flagged_numbers
from .segment_objects import write_segment
from .segments import Stored

T = TypeVar("T")

_FORMER_KEYS = 10  # so many of the first, and of the last, are kept


class Draft:
    def __init__(self, classifier: Classifier, stamp: int | None = None) -> None:
        self.classifier = classifier
        self.head = classifier.head  # replace it to change more than documents and categories
        self.taxonomy = self.head.taxonomy.copy()
        self.corpus = Corpus(classifier)
        # Marks this change's work in documents. It is a revision of the head that no other change has.
        self.stamp = stamp or self.head.revision + 1
        self.on_put: Callable[[Stored | None, Stored | None], None] | None = None
        self._typical = self.head.memory.typical
        self._started = time.time()
        self._flushed: list[SegmentRef] = []
        self._pending: dict[int, Stored] = {}
        self._pending_bytes = 0
        self._superseded: set[int] = set()
        self._per_set: Counter[Label] = Counter()  # documents gained by each label
        self._characters = 0
        self._changes = 0
        self._pile_changes = 0
        self._piled: list[str] = []  # the first texts that it adds to the pile
        self._removes_text = False
        self._erased: set[int] = set()  # text keys
        self._last_number = 0

    def category_ids(self, names: Sequence[str]) -> tuple[str, ...]:
        """The identities for one document's typed categories. New ones are made, if that is allowed."""
        settings, taxonomy = self.head.settings, self.taxonomy
        if (
            settings.multi_label is False
            and len({taxonomy.find(name) or category_key(name) for name in names}) > 1
        ):
            raise Invalid("This classifier is set to one category a document, and this one has several.")
        return tuple(dict.fromkeys(taxonomy.resolve(name, locked=settings.locked) for name in names))

    def label(self, names: Sequence[str]) -> Label:
        """The same, where the names may be NONE or its spelling. Beside a category, that says nothing."""
        categories = [name for name in names if not self.taxonomy.means_none(name)]
        return NONE if names and not categories else self.category_ids(categories)

    def tones(self, typed: Tones | None, label: Label) -> Tones | None:
        """By identity, the tones that a person gives to the categories of a label."""
        if strays := [name for name in typed or () if self.taxonomy.find(name) not in label]:
            raise Invalid(f"There is a tone for “{strays[0][:200]}”, but the text is not in that category.")
        return followed(typed.items(), self.taxonomy.find) if typed else None

    def labelled(self, document: Stored, label: Label, tones: Tones | None = None) -> Stored:
        """The document as a person has just categorised it. Giving a doubted label again confirms it.

        Without `tones`, it keeps those that it has.
        """
        repeated = bool(label) and set(label) == set(document.label)
        confirmed = repeated and (document.confirmed or document.number in self._flagged)
        given = self._kept_tones(document, label) if tones is None else self.tones(tones, label)
        new = replace(document, **label_fields(label), tones=given)
        return replace(new, checked=True, confirmed=confirmed, labelled=self.stamp)

    def _kept_tones(self, document: Stored, label: Label) -> Tones | None:
        """A text that moves from one category to another takes its tone along."""
        had = self.taxonomy.living_tones(document.tones, document.label)
        if had and len(document.label) == len(label) == 1 and label != NONE:
            return {label[0]: had[document.label[0]]}
        return {identity: had[identity] for identity in label if identity in had} or None

    @cached_property
    def _flagged(self) -> set[int]:
        return flagged_numbers(self.classifier)

    def unconsidered(self, document: Stored) -> tuple[str, ...]:
        return self._arrivals.unconsidered(document.label, document.labelled, document.unconsidered)

    @cached_property
    def _arrivals(self) -> Arrivals:
        return self.classifier.head.arrivals()

    @property
    def documents(self) -> int:
        return self.head.documents + self._per_set.total()

    def empty_categories(self) -> set[str]:
        return {identity for identity, each in self._counted(self.taxonomy).items() if not each.documents}

    def drop_categories_made_for(self, labels: Iterable[tuple[Iterable[str], int]]) -> None:
        """Labels are taken back, each with its stamp. A category that came with one goes, if unused."""
        history, empty = self.head.category_history, self.empty_categories()
        made = {
            identity
            for label, stamp in labels
            for identity in label
            if history.get(identity, ())[-1:] == ((stamp, identity),)
        }
        for identity in made & empty:
            if not self.taxonomy.categories[identity].description:
                self.taxonomy.remove(identity)

    def get(self, number: int) -> Stored:
        """A document as this draft has left it."""
        if number in self._pending:
            return self._pending[number]
        return next(Corpus(self.classifier, [*self.corpus.refs, *self._flushed]).fetch([number]))

    def with_texts(self, keys: set[int]) -> list[Stored]:
        """The documents that have these text keys, as this draft has left them. Oldest first."""
        if not keys:
            return []
        written = Corpus(self.classifier, [*self.corpus.refs, *self._flushed]).with_keys(keys)
        documents = [each for each in written if each.number not in self._superseded]
        documents += [each for each in self._pending.values() if each.text_key in keys]
        return sorted(documents, key=lambda document: document.number)

    def put(self, old: Stored | None, new: Stored | None, *, erasing: bool = True, by: str = "") -> None:
        """Add (no `old`), replace, or delete (no `new`) a document.

        Without `erasing`, uploads and sorted files may go on showing the text that it loses. A new label
        counts as given `by` those named, or else by the caller.
        """
        if old is not None and old == new:
            return
        if new is not None and new.labelled == self.stamp:
            new = self._signed(old, new, by)
        if old is not None and new is not None and old.text_key != new.text_key and new.written == self.stamp:
            keys = [key for key in dict.fromkeys((*old.former_keys, old.text_key)) if key != new.text_key]
            new = replace(
                new, former_keys=tuple(dict.fromkeys([*keys[:_FORMER_KEYS], *keys[-_FORMER_KEYS:]]))
            )
        if self.on_put:
            self.on_put(old, new)
        if old is not None:
            self._per_set[old.label] -= 1
            self._characters -= old.size if old.label else 0
            self._superseded.add(old.number)
            self._pending.pop(old.number, None)
        if new is not None:
            size = new.size
            self._per_set[new.label] += 1
            self._characters += size if new.label else 0
            self._pending[new.number] = new
            self._pending_bytes += size
            self._last_number = max(self._last_number, new.number)
        if _learnt(old) != _learnt(new) or (old and new and self.unconsidered(old) != self.unconsidered(new)):
            self._changes += 1
        elif _reading(old) != _reading(new):
            self._pile_changes += 1
            if new is not None and len(self._piled) < LANGUAGE_SAMPLE:
                self._piled.append(new.text)
        if old is not None and (new is None or (new.text_key != old.text_key and _loses_content(old, new))):
            self._erased.update((old.text_key, old.bare_key) if erasing else ())
            self._removes_text |= bool(old.label)
        if self._pending_bytes > SEGMENT_BYTES:
            self.flush()

    def flush(self) -> None:
        """Write what is in memory as a segment, which nobody sees before the commit."""
        if self._pending or self._superseded:
            self._flushed.append(write_segment(self.classifier, self._pending.values(), self._superseded))
            self._pending, self._superseded, self._pending_bytes = {}, set(), 0

    def applied_to(self, head: Head, taxonomy: Taxonomy) -> Head:
        """The head after this draft. `taxonomy` is the draft's own, or that rebased on a later head's."""
        if time.time() - self._started > limits.GRACE_SECONDS / 2:
            raise Unavailable(
                "The change took too long, and nothing was stored. Try again with less at once."
            )
        learnt = self._changes + (self._pile_changes if self._pile_matters(head) else 0)
        redefined = taxonomy.wording() != head.taxonomy.wording() or head.memory.typical != self._typical
        changes = head.changes + (learnt or redefined)
        if self._erased:
            note_erased(self.classifier, self._erased)
        segments = [*head.segments, *self._flushed]
        if self._pending or self._superseded:
            segments = appended(self.classifier, segments, list(self._pending.values()), self._superseded)
        return replace(
            head,
            segments=tuple(segments),
            next_number=max(head.next_number, self._last_number + 1),
            taxonomy=replace(taxonomy, categories=self._counted(taxonomy)),
            category_history=with_changes(
                head.category_history, self.classifier.head.taxonomy, taxonomy, self.stamp
            ),
            documents=head.documents + self._per_set.total(),
            categorised=head.categorised + self._per_set.total() - self._per_set[()],
            none=head.none + self._per_set[NONE],
            with_several=head.with_several + sum(n for names, n in self._per_set.items() if len(names) > 1),
            characters=head.characters + self._characters,
            changes=changes,
            journal=self._journal(head, changes),
            last_removal=changes if self._removes_text else head.last_removal,
        )

    def _journal(self, head: Head, changes: int) -> tuple[ChangeRef, ...]:
        """A change that this draft makes or redoes gets the counts that tell which model learns it."""
        before = self.classifier.head
        standing = {each.id for each in before.journal if not each.undone}
        return tuple(
            each if each.undone or each.id in standing else replace(each, changes=(before.changes, changes))
            for each in head.journal
        )

    def _pile_matters(self, head: Head) -> bool:
        """A model learns from the pile, or compares it with the examples, or must be able to read it."""
        may_show_likeness = head.uncategorised + self._pile_changes >= FEWEST_TEXTS
        if head.learns_from_pile or (head.categorised < MANY_EXAMPLES and may_show_likeness):
            return True
        if not head.settings.reads_meaning or head.settings.encoder or len(self._piled) < FEWEST_TEXTS:
            return False
        from ..engine.text.languages import is_english

        return not is_english(self._piled)

    def _signed(self, old: Stored | None, new: Stored, by: str) -> Stored:
        """A label bears the name of whoever gave it. A document from an export brings its own."""
        name = (new.labeller if old is None else by) or self.classifier.caller.name
        name = name if new.label else ""
        return new if name == new.labeller else replace(new, labeller=name)

    def _counted(self, taxonomy: Taxonomy) -> dict[str, Category]:
        gained: Counter[str] = Counter()
        for identities, documents in self._per_set.items():
            gained.update(dict.fromkeys(identities, documents))
        return {
            identity: replace(each, documents=each.documents + gained[identity])
            for identity, each in taxonomy.categories.items()
        }


def write(classifier: Classifier, edit: Callable[[Draft], T]) -> T:
    """Commit a draft. `edit` runs again if another writer wins."""
    results: list[T] = []

    def change(_: Head) -> Head:
        draft = Draft(classifier)
        results.append(edit(draft))
        return draft.applied_to(draft.head, draft.taxonomy)

    classifier.update(change)
    return results[-1]


def _loses_content(old: Stored, new: Stored) -> bool:
    return old.bare_key != new.bare_key or not {*(old.fields or {}).values()} <= {
        *(new.fields or {}).values()
    }


def _learnt(document: Stored | None) -> object:
    """What a model learns from a document."""
    if document is None or not document.label:
        return None
    label = document.category_ids, document.tones
    return document.text_key, label, document.fields, document.repeats, document.sampled


def _reading(document: Stored | None) -> object:
    """What a model reads of a document, whatever its categories."""
    return document and (document.text_key, document.fields)
