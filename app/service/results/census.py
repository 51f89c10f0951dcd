"""A tally as it stands now: with the labels given since, under today's names, less what has been deleted."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...engine.arrays import Flags, Floats, Ints, Keys
from ...records.documents import NONE, Document, Label
from ...records.taxonomy import Taxonomy
from ...repository.classifier import Classifier
from ...repository.corpus import Corpus
from ...repository.tallies import Mark, Tally

# For some rising row numbers, each that still exists with its document.
Texts = Callable[[list[int]], Iterator[tuple[int, Document]]]


@dataclass(frozen=True, kw_only=True)
class Census:
    name: str
    tally: Tally
    places: Ints  # in the tally, of the rows that count
    rows: NDArray[np.void]  # those rows, whose labels are among `answers`
    answers: list[tuple[str, ...]]  # the names of each label's categories, and none for “none of these”
    categories: list[str]
    texts: Texts
    blank: int
    examples: int
    is_stored: bool  # its rows are documents, and not those of a file

    @cached_property
    def _members(self) -> list[list[int]]:
        """The labels that have each category, and then those that have none."""
        members: dict[str | None, list[int]] = {name: [] for name in (*self.categories, None)}
        for label, names in enumerate(self.answers):
            for name in names or [None]:
                members[name].append(label)
        return list(members.values())

    def has(self, category: str | None) -> Flags:
        at = -1 if category is None else self.categories.index(category)
        return np.isin(self.rows["label"], self._members[at])

    def count(self, groups: Ints, size: int, where: Flags | None = None) -> Floats:
        """(categories and none, `size`) the weight of the rows in each group."""
        rows, groups = (self.rows, groups) if where is None else (self.rows[where], groups[where])
        pairs, pair_of = np.unique(rows["label"].astype(np.int64) * size + groups, return_inverse=True)
        weights = np.bincount(pair_of, rows["weight"], len(pairs))
        starts = pairs.searchsorted(np.arange(len(self.answers) + 1) * size)
        counts = np.zeros((len(self._members), size))
        for category, labels in enumerate(self._members):
            for label in labels:
                own = slice(starts[label], starts[label + 1])
                counts[category, pairs[own] % size] += weights[own]
        return counts


def take_census(
    taxonomy: Taxonomy,
    name: str,
    tally: Tally,
    texts: Texts,
    labels: Mapping[int, Label],
    *,
    living: Flags | None = None,
    examples: bool = False,
) -> Census:
    """`labels` are those given since, by text key. `living` says which stored documents still exist.

    Documents that came with a label count if `examples` says so, or if there are no others.
    """
    rows, known = tally.rows.copy(), {label: at for at, label in enumerate(tally.labels)}
    places = places_in(np.fromiter(labels, np.uint64, len(labels)), rows["key"])
    given = np.array([known.setdefault(label, len(known)) for label in labels.values()], np.uint32)
    marks, is_corrected = rows["mark"], places >= 0
    rows["label"][is_corrected] = given[places[is_corrected]]
    marks[is_corrected & (marks != Mark.EXAMPLE)] = Mark.LABELLED

    answers = [names_of(taxonomy, label) for label in known]
    lost_category = np.array([not names for names in answers], bool)[rows["label"]]
    marks[lost_category & np.isin(marks, [Mark.SURE, Mark.UNSURE])] = Mark.NONE

    is_stored = living is not None
    living = np.ones(len(rows), bool) if living is None else living
    is_example, is_blank = living & (marks == Mark.EXAMPLE), living & (marks == Mark.BLANK)
    counts = living & ~is_blank
    if examples or not (counts & ~is_example).any():
        marks[is_example] = Mark.LABELLED
    is_left_out = living & (marks == Mark.EXAMPLE)
    counted = (counts & ~is_left_out).nonzero()[0]
    return Census(
        name=name,
        tally=tally,
        places=counted,
        rows=rows[counted],
        answers=answers,
        categories=[each.name for each in taxonomy.categories.values()],
        texts=texts,
        blank=int(is_blank.sum()),
        examples=int(is_left_out.sum()),
        is_stored=is_stored,
    )


def labels_since(classifier: Classifier, revision: int) -> dict[int, Label]:
    """By text key, the latest label that has been given after a revision."""

    def read() -> dict[int, Label]:
        newer = (each for each in Corpus(classifier).documents(bool) if each.labelled > revision)
        return {each.text_key: each.label for each in sorted(newer, key=lambda each: each.labelled)}

    head = classifier.head
    if head.revision == revision:
        return {}
    return classifier.objects.get(
        (head.incarnation, "labels since"),
        (revision, head.segments),
        lambda: classifier.reading(read),
        lambda labels: 200 * len(labels) + 200,
    )


def names_of(taxonomy: Taxonomy, label: Label) -> tuple[str, ...]:
    return () if label == NONE else taxonomy.names(taxonomy.living(label))


def places_in(known: Keys, keys: Keys) -> Ints:
    """For each key, a place at which `known` has it, or -1."""
    if not len(known):
        return np.full(len(keys), -1)
    order = known.argsort()
    places = order.take(known.searchsorted(keys, sorter=order), mode="clip")
    return np.where(known[places] == keys, places, -1)
