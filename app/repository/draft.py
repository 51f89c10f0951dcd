"""Changes to documents that are being prepared, and how they become part of the head."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import TypeVar

from msgspec.structs import replace

from ..errors import Invalid, TooLarge, Unavailable
from ..records import limits
from ..records.documents import category_key
from .classifier import Classifier
from .compaction import SEGMENT_BYTES, appended
from .corpus import Corpus
from .head import Head, SegmentRef
from .segments import Stored, write_segment

T = TypeVar("T")

_INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"


class Draft:
    def __init__(self, classifier: Classifier) -> None:
        self.classifier = classifier
        self.head = classifier.head  # replace it to change more than documents
        self.corpus = Corpus(classifier)
        self.new_categories: list[str] = []
        self._started = time.time()
        self._flushed: list[SegmentRef] = []
        self._pending: dict[int, Stored] = {}
        self._pending_bytes = 0
        self._superseded: set[int] = set()
        self._per_set: Counter[tuple[str, ...]] = Counter()  # documents gained by each set of categories
        self._characters = 0
        self._changes = 0
        self._removes_text = False
        self._last_number = 0

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {category_key(name): name for name in self.head.categories}

    def category(self, name: str, *, despite_lock: bool = False) -> str:
        """The classifier's spelling of a category, which is created if it is new."""
        if name in self.head.categories:
            return name
        key = category_key(name)
        if key not in self._spellings:
            check_name(name, "category")
            if self.head.settings.locked and not despite_lock:
                close = get_close_matches(key, self._spellings, 1)
                remedy = (
                    f"Did you mean “{self._spellings[close[0]]}”?" if close else "Add it to the list first."
                )
                raise Invalid(f"The list of categories is locked, and “{name}” is not on it. {remedy}")
            if len(self._spellings) >= limits.CATEGORIES:
                raise TooLarge(
                    f"A classifier can have at most {limits.CATEGORIES:,} categories. "
                    "Check that the right column holds the category."
                )
            self._spellings[key] = name.strip()
            self.new_categories.append(name.strip())
        return self._spellings[key]

    def categories(self, names: Sequence[str]) -> tuple[str, ...]:
        if self.head.settings.multi_label is False and len(set(map(category_key, names))) > 1:
            raise Invalid("This classifier is set to one category a document, and this one has several.")
        return tuple(dict.fromkeys(map(self.category, names)))

    def get(self, number: int) -> Stored:
        """A document as this draft has left it."""
        if number in self._pending:
            return self._pending[number]
        return next(Corpus(self.classifier, [*self.corpus.refs, *self._flushed]).fetch([number]))

    def put(self, old: Stored | None, new: Stored | None) -> None:
        """Add (no `old`), replace, or delete (no `new`) a document."""
        if old is not None and old == new:
            return
        if old is not None:
            self._per_set[old.categories] -= 1
            self._characters -= old.size if old.categories else 0
            self._superseded.add(old.number)
            self._pending.pop(old.number, None)
        if new is not None:
            size = new.size
            self._per_set[new.categories] += 1
            self._characters += size if new.categories else 0
            self._pending[new.number] = new
            self._pending_bytes += size
            self._last_number = max(self._last_number, new.number)
        self._changes += _lesson(old) != _lesson(new)
        if old is not None and old.categories and (new is None or new.text_key != old.text_key):
            self._removes_text = True
        if self._pending_bytes > SEGMENT_BYTES:
            self.flush()

    def flush(self) -> None:
        """Write what is in memory as a segment, which nobody sees before the commit."""
        if self._pending or self._superseded:
            self._flushed.append(write_segment(self.classifier, self._pending.values(), self._superseded))
            self._pending, self._superseded, self._pending_bytes = {}, set(), 0

    def applied_to(self, head: Head) -> Head:
        if time.time() - self._started > limits.GRACE_SECONDS / 2:
            raise Unavailable(
                "The change took too long, and nothing was stored. Try again with less at once."
            )
        categories = dict.fromkeys(self.new_categories, 0) | head.categories
        for names, gained in self._per_set.items():
            for name in names if gained else ():
                categories[name] = categories.get(name, 0) + gained
        segments = [*head.segments, *self._flushed]
        if self._pending or self._superseded:
            segments = appended(self.classifier, segments, list(self._pending.values()), self._superseded)
        return replace(
            head,
            segments=tuple(segments),
            next_number=max(head.next_number, self._last_number + 1),
            categories=categories,
            documents=head.documents + self._per_set.total(),
            categorised=head.categorised + self._per_set.total() - self._per_set[()],
            with_several=head.with_several + sum(n for names, n in self._per_set.items() if len(names) > 1),
            characters=head.characters + self._characters,
            changes=head.changes + self._changes,
            last_removal=head.changes + self._changes if self._removes_text else head.last_removal,
        )


def write(
    classifier: Classifier, edit: Callable[[Draft], T], finish: Callable[[Head], Head] | None = None
) -> T:
    """Commit a draft; `finish` has the last word on the head. Both run again if another writer wins."""
    results: list[T] = []

    def change(_: Head) -> Head:
        draft = Draft(classifier)
        results.append(edit(draft))
        head = draft.applied_to(draft.head)
        return finish(head) if finish else head

    classifier.update(change)
    return results[-1]


def check_name(name: str, what: str) -> None:
    if not name.strip().strip(_INVISIBLE).strip():
        raise Invalid(f"The {what} is blank. Give it a name.")
    if len(name) > limits.NAME_CHARACTERS:
        raise Invalid(
            f"The {what} “{name[:40]}…” is too long. Use at most {limits.NAME_CHARACTERS} characters."
        )


def _lesson(document: Stored | None) -> tuple[int, tuple[str, ...]] | None:
    """What a model learns from a document."""
    return (document.text_key, document.categories) if document and document.categories else None
