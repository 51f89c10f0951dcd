"""Deciding what becomes of each row of an import: added, a duplicate, or skipped."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from ...errors import Invalid, TooLarge
from ...records import limits
from ...records.documents import NONE, Document, category_key, check_name, details_of, label_fields
from ...records.fields import by_key
from ...records.imports import ImportSummary, Problem
from ...records.results import Correction
from ...records.sorted_files import NAME_JOINT
from ...records.tones import Tones, followed
from ...records.votes import is_disputed, repeated_texts
from ...repository.corpus import Corpus
from ...repository.draft import Draft
from ...repository.files import BLANK
from ...repository.fingerprints import as_array, content_key, document_keys, fields_key, id_key, label_keys
from ...repository.head import Head
from ...repository.segments import Numbers, Stored
from ..documents import check_document
from .earlier_rows import EarlierRows
from .naming import Merges
from .repeats import Repeats


class _Label(NamedTuple):
    """What the categories of a row mean."""

    identities: tuple[str, ...]
    # The keys that such a row may have been stored under before categories were merged or swapped.
    former_keys: set[int]
    spellings: tuple[str, ...]  # the names that the row's own are taken as


class Intake:
    """Takes rows into a draft, under numbers from `first_number` on that nobody else may use."""

    def __init__(self, draft: Draft, id: str, first_number: int) -> None:
        self.draft = draft
        self.summary = ImportSummary(id=id)
        self.first_number = self.next_number = first_number
        self.merges: Merges = {}  # by the key of a file's category
        self.is_kept = False  # whether its rows count as those of a kept file
        self.is_again = False  # whether this very file has been imported before
        self.is_export = False  # whether its documents say themselves how many rows they stand for
        self.removed: dict[int, Stored] = {}
        self.replaced: dict[int, Stored] = {}  # documents from before, as they were
        # By number, the documents from before that stand for a row, each with the key that it was found by.
        self.met: dict[int, int] = {}
        self.met_text: dict[int, int] = {}  # for a row without a category
        self._stand_ins: dict[
            int, int
        ] = {}  # by a text's key, a document with another key that stands for it
        self._labels: dict[tuple[str, ...], _Label] = {}
        self._predecessors: dict[str, list[str]] = {}
        self._per_set: Counter[tuple[str, ...]] = Counter()
        self._spellings: Counter[str] = Counter()
        self._meant: dict[str, str] = {}  # the identity behind each name in the files
        self._earlier = set(draft.taxonomy.categories)
        self._keys: set[int] = set()  # the text and content keys of the rows so far
        self._ids: dict[str, int] = {}
        self._uncategorised: dict[int, int] = {}  # by text key
        self._fetched: dict[int, Stored] = {}  # for the present batch
        self._known_texts: set[int] = set()  # the keys of texts that got a further label
        self._repeats = Repeats()
        self._earlier_rows = EarlierRows()
        self._tones: dict[int, Tones] = {}  # by text key
        self._ignored: set[str] = set()
        self._asked: list[Numbers] = []
        self._seen: set[tuple[int, int]] = set()

    def skip(self, problems: Sequence[Problem]) -> None:
        self.summary.rows += len(problems)
        self.summary.skipped += len(problems)
        self.summary.problems += problems[: limits.LISTED_PROBLEMS - len(self.summary.problems)]

    def take(
        self,
        documents: Sequence[Document],
        rows: Sequence[int],
        file: str | UnsetType = UNSET,
        corrections: Mapping[int, Correction] | None = None,
    ) -> list[int]:
        """Returns the key of each row's text, or BLANK if it is skipped.

        The categories of a row that has one of the `corrections` replace those that its text has.
        """
        taken, labels, guesses, places = [], [], [], []
        for place, (document, row) in enumerate(zip(documents, rows, strict=True)):
            try:
                check_document(document)
                label = self._labels.get(document.label) or self._label(document.label)
                if document.tones:
                    self._note_tones(document, label)
                labels.append(label)
                taken.append(document)
                places.append(place)
                guesses.append(corrections[row].guess if corrections and row in corrections else None)
            except Invalid as error:
                self.skip([Problem(row, error.detail, file)])
        if self.summary.rows + len(taken) > limits.ROWS:
            raise TooLarge(f"An import can have at most {limits.ROWS:,} rows. Send it in parts.")

        texts = document_keys(taken)
        contents = [content_key(text, label.identities) for text, label in zip(texts, labels, strict=True)]
        found = self._look_up(taken, labels, texts, contents, correcting=bool(corrections))
        added = self.summary.added
        for document, label, text, content, guess in zip(
            taken, labels, texts, contents, guesses, strict=True
        ):
            if document.id is not None:
                self._take_by_id(document, document.id, label.identities, text, content)
                continue
            if label.identities:
                self._repeats.count(file, text, content, document.repeats)
            marks: tuple[int, ...] = ()
            if guess is not None and label.identities and text not in self._keys:
                # Its document keeps this key, by which the same correction is known if it comes again.
                marks = (content ^ id_key(category_key(NAME_JOINT.join(guess))),)
                if self._overrules(found.get(text, []), label.identities, guess, *marks):
                    self._correct(found[text], label.identities, text, content, *marks)
                    continue
            if self._is_known(label, text, content, found) or self._is_settled(text, found):
                continue
            if not (document.fields and self._is_refielded(document, label, text, content)):
                self._take_new(document, label.identities, text, content, text in found, marks)
        self._per_set.update(label.identities for label in labels)
        for spellings, count in Counter(label.spellings for label in labels).items():
            self._spellings.update(dict.fromkeys(spellings, count))
        self.summary.rows += len(taken)
        self.summary.duplicates += len(taken) - (self.summary.added - added)
        if len(taken) == len(documents):
            return texts
        keys = dict(zip(places, texts, strict=True))
        return [keys.get(place, BLANK) for place in range(len(documents))]

    def stand_ins(self) -> dict[int, int]:
        """By the key of a row's text, that of its document, where the two differ."""
        keys = {each.number: each.text_key for each in self.draft.corpus.fetch(self._stand_ins.values())}
        return {text: keys[number] for text, number in self._stand_ins.items() if number in keys}

    def withdraw(self, old: Stored, new: Stored | None) -> None:
        """Change or remove a document that an earlier version of the file added."""
        (self.replaced if new else self.removed)[old.number] = old
        self.draft.put(old, new, erasing=False)

    def finish(self) -> ImportSummary:
        self._take_commonest_spellings()
        self._add_votes()
        self._add_tones()
        counts: Counter[str] = Counter()
        self.summary.none = self._per_set.pop(NONE, 0)
        for identities, rows in self._per_set.items():
            counts.update(dict.fromkeys(self.draft.taxonomy.names(identities), rows))
        self.summary.categories = dict(counts.most_common())
        if self._ignored:
            self.summary.notes.append(f"Left out, as you asked: {', '.join(sorted(self._ignored)[:20])}.")
        if disputed := sum(map(is_disputed, repeated_texts(self.draft.with_texts(self._known_texts)))):
            self.summary.notes.append(
                f"Texts that now stand under two categories: {disputed:,}. Review lists them."
            )
        self.summary.uncategorised = self._per_set[()]
        self.summary.problems.sort(key=lambda problem: (problem.file or "", problem.row))
        return self.summary

    def _take_commonest_spellings(self) -> None:
        """A new category was named by its first row, which may be the odd one."""
        taxonomy, named = self.draft.taxonomy, set(self._earlier)
        for spelling, _ in self._spellings.most_common():
            identity = taxonomy.named(spelling)
            if identity and identity not in named:
                named.add(identity)
                taxonomy.change(identity, replace(taxonomy.categories[identity], name=spelling))
        ours = {name: taxonomy.categories[identity].name for name, identity in self._meant.items()}
        self.summary.merged = {name: taken for name, taken in ours.items() if taken != name.strip()}

    def still_holds(self, head: Head) -> bool:
        """Whether the decisions stand, given the documents that others have written since the draft began."""
        before, classifier = self.draft.corpus.refs, self.draft.classifier
        if head.segments == before:
            return True
        self._asked = [np.unique(np.concatenate([as_array([]), *self._asked]))]
        newer, corpus = (
            Corpus(classifier, [ref for ref in head.segments if ref not in before]),
            Corpus(classifier),
        )
        pairs = {(key, number) for key, numbers in newer.find(self._asked[0]).items() for number in numbers}
        relied_on = [*self.met.items(), *self.met_text.items()]
        found, changed = corpus.find(key for _, key in relied_on), self.replaced | self.removed
        return (
            pairs <= self._seen
            and all(number in found.get(key, ()) for number, key in relied_on)
            and {document.number: document for document in corpus.fetch(changed)} == changed
        )

    def _label(self, typed: tuple[str, ...]) -> _Label:
        merged = {name: self.merges.get(category_key(name), name) for name in typed}
        kept = {name: target for name, target in merged.items() if target is not None}
        self._ignored.update(merged.keys() - kept.keys())
        if typed and not kept:
            raise Invalid(f"The category “{typed[0]}” is ignored.")
        for name in filter(None, kept):
            check_name(kept[name], "category")
        identities, taxonomy = self.draft.label(list(kept.values())), self.draft.taxonomy
        pasts = []
        for name, target in kept.items():
            if taxonomy.means_none(target):
                continue
            identity = self._meant[name] = taxonomy.resolve(target, locked=True)
            if identity not in self._predecessors:
                self._predecessors[identity] = taxonomy.predecessors(identity)
            # A name that was swapped is still the identity of the category that had it first.
            first_name = (
                [name] if taxonomy.follow(name) and category_key(name) == category_key(target) else []
            )
            pasts.append(
                dict.fromkeys(map(category_key, [identity, *first_name, *self._predecessors[identity]]))
            )
        former_keys = label_keys(pasts) - {content_key(0, identities)} if pasts else set()
        self._labels[typed] = _Label(identities, former_keys, tuple(kept.values()))
        return self._labels[typed]

    def _look_up(
        self,
        documents: list[Document],
        labels: list[_Label],
        texts: list[int],
        contents: list[int],
        *,
        correcting: bool,
    ) -> dict[int, list[int]]:
        """Ask the index once for a whole batch, and note the stored documents that rows may change."""
        ids = {document.id for document in documents if document.id is not None}
        former = (text ^ key for text, label in zip(texts, labels, strict=True) for key in label.former_keys)
        bare = {
            key ^ fields_key(each.fields)
            for each, key in zip(documents, contents, strict=True)
            if each.fields
        }
        keys = as_array({*texts, *contents, *former, *bare, *map(id_key, ids)})
        self._asked.append(keys)
        corpus = self.draft.corpus
        found = corpus.find(keys)
        self._seen.update((key, number) for key, numbers in found.items() for number in numbers)
        self._fetched = {}
        if found:
            self._earlier_rows.load(corpus, bare, found)
            new_texts = (
                text
                for text, content in zip(texts, contents, strict=True)
                if correcting or content not in found
            )
            wanted = [number for key in (*new_texts, *map(id_key, ids)) for number in found.get(key, ())]
            for stored in corpus.fetch(number for number in wanted if number not in self.replaced):
                if stored.id in ids:
                    self._ids.setdefault(stored.id, stored.number)
                if not stored.label:
                    self._uncategorised.setdefault(stored.text_key, stored.number)
                self._fetched[stored.number] = stored
        return found

    def _is_known(self, label: _Label, text: int, content: int, found: dict[int, list[int]]) -> bool:
        """Whether a document is this row, or was when it was added. A bare text adds nothing to any."""
        if (content if label.identities else text) in self._keys:
            return True
        if not found:
            return False
        keys = (content, *(text ^ key for key in label.former_keys)) if label.identities else (text, content)
        key = next((key for key in keys if key in found), None)
        if key is not None:
            (self.met if label.identities else self.met_text).update(dict.fromkeys(found[key], key))
            if text not in found:
                self._stand_ins[text] = found[key][0]
        return key is not None

    def _is_settled(self, text: int, found: dict[int, list[int]]) -> bool:
        """Whether a person has seen to a row since its file first came. Other choices then change nothing."""
        documents = filter(None, map(self._fetched.get, found.get(text, ()))) if self.is_again else ()
        checked = [each.number for each in documents if each.checked]
        self.met.update(dict.fromkeys(checked, text))
        return bool(checked)

    def _is_refielded(self, row: Document, label: _Label, text: int, content: int) -> bool:
        """Whether a document is this row under another choice of fields. It takes those that it lacks."""
        bare = content ^ fields_key(row.fields)
        old = self._earlier_rows.find(bare, row.fields)
        if old is None:
            return False
        is_corrected = content_key(0, old.label) != content_key(0, label.identities)
        if (
            is_corrected
            or old.number in self.replaced
            or by_key(row.fields).keys() <= by_key(old.fields).keys()
        ):
            self.met[old.number], self._stand_ins[text] = bare, old.number
            return True
        self._earlier_rows.taken.add(old.number)
        if self._uncategorised.get(old.text_key) == old.number:
            del self._uncategorised[old.text_key]
        origins, stamp = tuple({*old.origins, bare, content} - {old.origin}), self.draft.stamp
        new = replace(old, fields=row.fields, text_key=text, repeats=1, origins=origins)
        self._put(old, replace(new, written=stamp, labelled=stamp))
        self._keys.update((text, content))
        return True

    def _add_votes(self) -> None:
        for old, votes in self._repeats.lacking(self.draft):
            self._write(old, replace(old, repeats=old.repeats + votes, written=self.draft.stamp))
            self.summary.repeats += votes

    def _note_tones(self, row: Document, label: _Label) -> None:
        merged = followed((row.tones or {}).items(), lambda name: self.merges.get(category_key(name), name))
        [text] = document_keys([row])
        self._tones[text] = self._tones.get(text, {}) | (self.draft.tones(merged, label.identities) or {})

    def _add_tones(self) -> None:
        """A row's tones hold for whichever documents stand for it, new or old."""
        living, changed = self.draft.taxonomy.living_tones, 0
        for old in self.draft.with_texts(set(self._tones)):
            had = living(old.tones, old.label)
            if (tones := had | living(self._tones[old.text_key], old.label)) != had:
                self._write(old, replace(old, tones=tones, labelled=self.draft.stamp))
                changed += 1
        if changed:
            self.summary.notes.append(f"Texts that took their tones from these rows: {changed:,}.")

    def _take_new(
        self,
        document: Document,
        identities: tuple[str, ...],
        text: int,
        content: int,
        text_stored: bool,
        marks: tuple[int, ...],
    ) -> None:
        if identities and text in self._uncategorised:
            old = self._current(self._uncategorised.pop(text))
            origins = (*old.origins, content, *marks)
            self._put(
                old, replace(old, **label_fields(identities), origins=origins, labelled=self.draft.stamp)
            )
        else:
            id = f"{self.summary.id[:12]}-{self.next_number - self.first_number + 1}"
            self._add(id, document, identities, text, content, marks)
            if text_stored or text in self._keys:
                self._known_texts.add(text)
        self._keys.update((text, content))

    def _overrules(
        self, numbers: list[int], identities: tuple[str, ...], guess: list[str], mark: int
    ) -> bool:
        """Whether a correction is newer than the label of these documents, and differs from it.

        One that has been taught before is older, unless its guess shows that the person saw that label.
        """
        documents = [self._fetched.get(number) or self.draft.get(number) for number in numbers]
        labels = {frozenset(each.label) for each in documents}
        if labels <= {frozenset(identities)}:
            return False
        seen = frozenset(map(self.draft.taxonomy.find, guess) if guess else NONE)
        return seen in labels or not any(mark in each.origins for each in documents)

    def _correct(
        self, numbers: list[int], identities: tuple[str, ...], text: int, content: int, mark: int
    ) -> None:
        self._uncategorised.pop(text, None)
        for old in map(self._current, numbers):
            origins = tuple(dict.fromkeys((*old.origins, content, mark)))
            self._put(old, replace(self.draft.labelled(old, identities), origins=origins))
        self.summary.added -= len(numbers) - 1  # it was one row
        self._keys.update((text, content))

    def _take_by_id(
        self, document: Document, id: str, identities: tuple[str, ...], text: int, content: int
    ) -> None:
        if id not in self._ids:
            self._ids[id] = self.next_number
            self._add(id, document, identities, text, content)
        else:
            old = new = self._current(self._ids[id])
            if self._uncategorised.get(old.text_key) == old.number and (identities or text != old.text_key):
                del self._uncategorised[old.text_key]
            stamp = self.draft.stamp
            if not document.fields and old.fields:  # a file without the fields takes none away
                document = replace(document, fields=old.fields)
                text, content = (key ^ fields_key(old.fields) for key in (text, content))
            if (old.text, old.tokens, old.fields) != (document.text, document.tokens, document.fields):
                new = replace(new, text=document.text, tokens=document.tokens, fields=document.fields)
                new = replace(new, text_key=text, written=stamp)
            if old.label != identities:
                new = replace(new, **label_fields(identities), labelled=stamp)
            if (posted := self._posted(document, identities, old)) not in (None, old.posted):
                new = replace(new, posted=posted, written=stamp)
            if new != old:
                self._put(old, new)
            elif self._is_earlier(old) and old.number not in self.replaced:
                self.met[old.number] = content
        self._keys.update((text, content))

    def _posted(self, row: Document, identities: tuple[str, ...], old: Stored | None = None) -> int | None:
        """How many rows a document stands for by itself. Those without an id are counted with their file."""
        if self.is_export:
            return row.posted
        if self.is_kept:
            return 0
        if identities:
            return None
        return 0 if row.id is None else max(row.repeats, (old and old.posted) or 0)

    def _current(self, number: int) -> Stored:
        return self._fetched.pop(number, None) or self.draft.get(number)

    def _is_earlier(self, document: Stored) -> bool:
        return not self.first_number <= document.number < self.next_number

    def _add(
        self,
        id: str,
        row: Document,
        identities: tuple[str, ...],
        text: int,
        content: int,
        marks: tuple[int, ...] = (),
    ) -> None:
        stamp = self.draft.stamp
        new = Stored(
            self.next_number, id, row.text, identities, text, content, row.tokens, False, stamp, stamp
        )
        new.posted = self._posted(row, identities)
        if details := details_of(row):
            keys = {
                name: tuple(key % 2**64 for key in getattr(row, name)) for name in ("origins", "former_keys")
            }
            new = replace(new, **details | keys | {"repeats": row.repeats if identities else 1})
            new.tones = self._tones.get(text)
        if row.fields and not row.origins:  # so that the same row is known under another choice of fields
            new = replace(new, origins=(content ^ fields_key(row.fields),))
        if marks:
            new = replace(new, origins=(*new.origins, *marks))
        if new.none or identities == NONE:
            new = replace(new, **label_fields(identities) | {"unconsidered": row.unconsidered})
        self._put(None, new)
        if not identities:
            self._uncategorised[text] = self.next_number
        self.next_number += 1

    def _put(self, old: Stored | None, new: Stored) -> None:
        self._write(old, new)
        self.summary.added += 1

    def _write(self, old: Stored | None, new: Stored) -> None:
        if old is not None and self._is_earlier(old):
            self.replaced.setdefault(old.number, old)
        self.draft.put(old, new)
