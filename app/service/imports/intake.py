"""Deciding what becomes of each row of an import: added, a duplicate, or skipped."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from ...errors import Invalid, TooLarge
from ...records import limits
from ...records.documents import Document, category_key
from ...records.imports import ImportSummary, Problem
from ...repository.corpus import Corpus
from ...repository.draft import Draft
from ...repository.fingerprints import as_array, content_key, document_keys, id_key
from ...repository.head import Head
from ...repository.pins import CarriedModel
from ...repository.segments import Numbers, Stored
from ..documents import check_document

Merges = Mapping[str, str | None]  # by the key of a file's category: ours, or None to ignore it


class Intake:
    """Takes rows into a draft, under numbers from `first_number` on that nobody else may use."""

    def __init__(self, draft: Draft, id: str, first_number: int, merges: Merges) -> None:
        self.draft = draft
        self.summary = ImportSummary(id=id)
        self.next_number = first_number
        self.adopted = False  # whether the draft has the settings of an exported classifier
        self.pinned: CarriedModel | None = None  # and its pinned model
        self.replaced: dict[int, Stored] = {}  # documents from before, as they were
        self.first_number = first_number
        self._merges = merges
        self._spelled: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._per_set: Counter[tuple[str, ...]] = Counter()
        self._keys: set[int] = set()  # the text and content keys of the rows so far
        self._ids: dict[str, int] = {}
        self._uncategorised: dict[int, int] = {}  # by text key
        self._fetched: dict[int, Stored] = {}  # for the present batch
        self._contradicting = 0
        self._ignored: set[str] = set()
        self._asked: list[Numbers] = []
        self._seen: set[tuple[int, int]] = set()

    def skip(self, problems: Sequence[Problem]) -> None:
        self.summary.rows += len(problems)
        self.summary.skipped += len(problems)
        self.summary.problems += problems[: limits.LISTED_PROBLEMS - len(self.summary.problems)]

    def take(self, documents: Sequence[Document], rows: Sequence[int], file: str | UnsetType = UNSET) -> None:
        taken, categories = [], []
        for document, row in zip(documents, rows, strict=True):
            names = self._spelled.get(document.categories)
            try:
                check_document(document)
                categories.append(self._spell(document.categories) if names is None else names)
                taken.append(document)
            except Invalid as error:
                self.skip([Problem(row, error.detail, file)])
        if self.summary.rows + len(taken) > limits.ROWS:
            raise TooLarge(f"An import can have at most {limits.ROWS:,} rows. Send it in parts.")

        texts = document_keys(taken)
        contents = list(map(content_key, texts, categories))
        found = self._look_up(taken, texts, contents)
        added = self.summary.added
        for document, names, text, content in zip(taken, categories, texts, contents, strict=True):
            if document.id is not None:
                self._take_by_id(document, document.id, names, text, content)
                continue
            key = content if names else text  # a text without a category adds nothing to the same with one
            if key not in self._keys and key not in found:
                if names and text in self._uncategorised:
                    old = self._current(self._uncategorised.pop(text))
                    self._put(old, replace(old, categories=names, origin=content))
                else:
                    id = f"{self.summary.id[:12]}-{self.next_number - self.first_number + 1}"
                    self._add(id, document, names, text, content)
                    self._contradicting += text in self._keys or text in found
                self._keys.update((text, content))
        self._per_set.update(categories)
        self.summary.rows += len(taken)
        self.summary.duplicates += len(taken) - (self.summary.added - added)

    def finish(self) -> ImportSummary:
        counts: Counter[str] = Counter()
        for names, rows in self._per_set.items():
            counts.update(dict.fromkeys(names, rows))
        self.summary.categories = dict(counts.most_common())
        if self._ignored:
            self.summary.notes.append(f"Left out, as you asked: {', '.join(sorted(self._ignored)[:20])}.")
        if self._contradicting:
            self.summary.notes.append(
                f"Texts that now stand under two categories: {self._contradicting:,}. Review lists them."
            )
        self.summary.uncategorised = self._per_set[()]
        self.summary.problems.sort(key=lambda problem: (problem.file or "", problem.row))
        return self.summary

    def met(self) -> bytes:
        return as_array({number for _, number in self._seen}).tobytes()

    def still_holds(self, head: Head) -> bool:
        """Whether the decisions stand, given what others have written since the draft began."""
        before = self.draft.corpus.refs
        spellings = {category_key(name): name for name in head.categories}
        if any(spellings.get(category_key(name), name) != name for name in self.draft.new_categories):
            return False
        if head.segments == before:
            return True
        classifier = self.draft.classifier
        self._asked = [np.unique(np.concatenate([as_array([]), *self._asked]))]
        newer = Corpus(classifier, [ref for ref in head.segments if ref not in before])
        pairs = {(key, number) for key, numbers in newer.find(self._asked[0]).items() for number in numbers}
        now = {document.number: document for document in Corpus(classifier).fetch(self.replaced)}
        return pairs <= self._seen and now == self.replaced

    def _spell(self, typed: tuple[str, ...]) -> tuple[str, ...]:
        merged = {name: self._merges.get(category_key(name), name) for name in typed}
        kept = {name: target for name, target in merged.items() if target is not None}
        self._ignored.update(merged.keys() - kept.keys())
        if typed and not kept:
            raise Invalid(f"The category “{typed[0]}” is ignored.")
        names = self._spelled[typed] = self.draft.categories(list(kept.values()))
        for name, target in kept.items():
            if (ours := self.draft.category(target)) != name.strip():
                self.summary.merged[name] = ours
        return names

    def _look_up(
        self, documents: list[Document], texts: list[int], contents: list[int]
    ) -> dict[int, list[int]]:
        """Ask the index once for a whole batch, and note the stored documents that rows may change."""
        ids = {document.id for document in documents if document.id is not None}
        keys = as_array({*texts, *contents, *map(id_key, ids)})
        self._asked.append(keys)
        corpus = self.draft.corpus
        found = corpus.find(keys)
        self._seen.update((key, number) for key, numbers in found.items() for number in numbers)
        self._fetched = {}
        if found:
            new_texts = (text for text, content in zip(texts, contents, strict=True) if content not in found)
            wanted = [number for key in (*new_texts, *map(id_key, ids)) for number in found.get(key, ())]
            for stored in corpus.fetch(number for number in wanted if number not in self.replaced):
                if stored.id in ids:
                    self._ids.setdefault(stored.id, stored.number)
                if not stored.categories:
                    self._uncategorised.setdefault(stored.text_key, stored.number)
                self._fetched[stored.number] = stored
        return found

    def _take_by_id(
        self, document: Document, id: str, names: tuple[str, ...], text: int, content: int
    ) -> None:
        if id not in self._ids:
            self._ids[id] = self.next_number
            self._add(id, document, names, text, content)
        else:
            old = self._current(self._ids[id])
            if self._uncategorised.get(old.text_key) == old.number and (names or text != old.text_key):
                del self._uncategorised[old.text_key]
            if (old.text, old.tokens, old.categories) != (document.text, document.tokens, names):
                new = replace(
                    old, text=document.text, tokens=document.tokens, categories=names, text_key=text
                )
                self._put(old, new)
        self._keys.update((text, content))

    def _current(self, number: int) -> Stored:
        return self._fetched.pop(number, None) or self.draft.get(number)

    def _add(self, id: str, document: Document, names: tuple[str, ...], text: int, content: int) -> None:
        self._put(None, Stored(self.next_number, id, document.text, names, text, content, document.tokens))
        if not names:
            self._uncategorised[text] = self.next_number
        self.next_number += 1

    def _put(self, old: Stored | None, new: Stored) -> None:
        if old is not None and not self.first_number <= old.number < self.next_number:
            self.replaced.setdefault(old.number, old)
        self.draft.put(old, new)
        self.summary.added += 1
