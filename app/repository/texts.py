"""The distinct stored texts, with what people have said of each. Rows name them by their keys."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..engine.arrays import Ints, places_in
from ..errors import Damaged, NotFound, Unavailable
from ..records.documents import Label
from ..records.tones import TonePairs, Tones
from ..records.votes import Vote, count_votes
from .classifier import Classifier
from .corpus import Corpus
from .sealing import get_sealed, seal
from .segment_objects import StoredSegment
from .segments import Numbers, Stored

# A document without its text. `label` is a place among its summary's labels, and `loose` marks one that
# stands for a row only if no file has its text.
_ENTRY = np.dtype(
    [
        *((name, "<u8") for name in ("number", "key", "bare")),
        ("labelled", "<i8"),
        *((name, "<u4") for name in ("label", "repeats", "posted")),
        *((name, "?") for name in ("loose", "checked")),
    ]
)
_WORTH_STORING_BYTES = 1_000_000  # of a segment, whose summary then spares a new process the reading of it


# A label with the categories that it came without, and its tones.
_Said = tuple[Label, tuple[str, ...], TonePairs]


class _Summary(Struct):
    """Of one segment."""

    entries: bytes
    labels: list[_Said]
    former: list[tuple[int, int]]  # a key that a document's text has had, and the document's number


class _Voter(NamedTuple):
    text_key: int
    label: Label
    repeats: int
    checked: bool
    unconsidered: tuple[str, ...]
    tones: Tones


@dataclass(frozen=True)
class Texts:
    """Each array has an entry for each text, by rising key."""

    keys: Numbers
    bare: Numbers  # the key without the fields
    numbers: Numbers  # of the text's first document
    documents: Ints  # how many have it
    posted: Ints  # the rows that were posted singly, or with an id
    loose: Ints  # its documents that count as a row each, unless a file has the text
    votes_of: Ints  # a place in `votes`
    votes: list[list[Vote]]  # the first is empty. Labels are identities
    _former_keys: Numbers
    _former_places: Ints

    def find(self, keys: Numbers) -> Ints:
        """The place of the text that has each key, or -1."""
        return places_in(self.keys, keys)

    def follow(self, keys: Numbers) -> Ints:
        """The same, but a text that has been edited, or has gained fields, is still found."""
        places = self.find(keys)
        lost = (places < 0).nonzero()[0]
        former = places_in(self._former_keys, keys[lost])
        places[lost[former >= 0]] = self._former_places[former[former >= 0]]
        return places

    def votes_on(self, keys: Numbers) -> Ints:
        """A place in `votes` for each key."""
        return np.append(self.votes_of, [0])[self.find(keys)]


def stored_texts(classifier: Classifier) -> Texts:
    def cached() -> Texts:
        head = classifier.head
        return classifier.objects.get(
            (head.incarnation, "texts"),
            (head.segments, head.multi_label, *head.category_history.items(), *classifier.damage.items()),
            lambda: _index(classifier),
            lambda texts: 64 * len(texts.keys) + 300 * len(texts.votes),
        )

    return classifier.reading(cached)


def _index(classifier: Classifier) -> Texts:
    parts, labels, former = [np.empty(0, _ENTRY)], list[_Said](), []
    for segment, dead in Corpus(classifier).layers:
        summary = _summary_of(classifier, segment)
        entries = np.frombuffer(summary.entries, _ENTRY)
        entries = entries.compress(~np.isin(entries["number"], dead))
        entries["label"] += len(labels)
        parts.append(entries)
        labels += summary.labels
        former += summary.former
    entries = np.concatenate(parts)
    entries = entries.take(np.lexsort((entries["number"], entries["key"])))
    keys, firsts, text_of = np.unique(entries["key"], return_index=True, return_inverse=True)
    votes_of, votes = _count_votes(classifier, entries, labels, text_of, len(keys))

    former_keys, owners = np.array(former, np.uint64).reshape(-1, 2).T
    owned = places_in(entries["number"], owners)
    return Texts(
        keys=keys,
        bare=entries["bare"][firsts],
        numbers=entries["number"][firsts],
        documents=np.bincount(text_of, minlength=len(keys)),
        posted=np.bincount(text_of, entries["posted"], len(keys)).astype(np.int64),
        loose=np.bincount(text_of, entries["loose"], len(keys)).astype(np.int64),
        votes_of=votes_of,
        votes=votes,
        _former_keys=former_keys[owned >= 0],
        _former_places=text_of[owned[owned >= 0]],
    )


def _count_votes(
    classifier: Classifier,
    entries: NDArray[np.void],
    labels: list[_Said],
    text_of: Ints,
    texts: int,
) -> tuple[Ints, list[list[Vote]]]:
    """Texts share few patterns of votes, so each pattern is counted once."""
    arrivals = classifier.head.arrivals()
    is_labelled = np.array([bool(label) for label, *_ in labels], bool)[entries["label"]]
    entries, text_of = entries.compress(is_labelled), text_of[is_labelled]
    moments = np.array([0, *arrivals.moments])
    since = moments[moments.searchsorted(entries["labelled"].clip(0), "right") - 1]
    ballots = list(
        zip(
            *(each.tolist() for each in (entries["label"], entries["repeats"], entries["checked"], since)),
            strict=True,
        )
    )
    starts = np.flatnonzero(np.diff(text_of, prepend=-1))
    patterns: dict[tuple[tuple[int, int, bool, int], ...], int] = {(): 0}
    votes_of = np.zeros(texts, np.int64)
    votes_of[text_of[starts]] = [
        patterns.setdefault(tuple(ballots[start:stop]), len(patterns))
        for start, stop in pairwise([*starts.tolist(), len(ballots)])
    ]

    def voter(place: int, repeats: int, checked: bool, stamp: int) -> _Voter:
        label, earlier, tones = labels[place]
        living = classifier.head.taxonomy.living_tones(dict(tones), label)
        return _Voter(0, label, repeats, checked, arrivals.unconsidered(label, stamp, earlier), living)

    return votes_of, [count_votes([voter(*ballot) for ballot in pattern]) for pattern in patterns]


def _summary_of(classifier: Classifier, segment: StoredSegment) -> _Summary:
    ref = segment.ref
    key = classifier.key("tmp", f"summaries/{ref.key.rpartition('/')[2]}")

    def is_worth_storing() -> bool:
        return ref.size > _WORTH_STORING_BYTES and ref.key not in classifier.damage

    def load() -> _Summary:
        if is_worth_storing():
            with suppress(NotFound, Damaged):
                return get_sealed(classifier.store, key, _Summary)
        summary = _summarise(segment.fetch(segment.directory().numbers))
        if is_worth_storing():
            with suppress(Unavailable):
                classifier.store.put(key, seal(summary))
        return summary

    version = classifier.damage.get(ref.key)
    return classifier.objects.get((ref.key, "summary"), version, load, lambda it: len(it.entries) + 1000)


def _summarise(documents: list[Stored]) -> _Summary:
    labels: dict[_Said, int] = {}
    entries = [
        (
            each.number,
            each.text_key,
            each.bare_key,
            each.labelled,
            labels.setdefault(
                (each.label, each.unconsidered, tuple((each.tones or {}).items())), len(labels)
            ),
            each.repeats,
            each.posted or 0,
            each.is_loose,
            each.checked,
        )
        for each in documents
    ]
    former = [(key, each.number) for each in documents for key in each.former_keys]
    return _Summary(np.array(entries, _ENTRY).tobytes(), list(labels), former)
