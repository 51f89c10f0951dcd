"""A classifier's documents at one moment: its segments, each seen through those that came after it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from .classifier import Classifier
from .fingerprints import as_array, id_key
from .head import SegmentRef
from .segment_objects import StoredSegment
from .segments import Numbers, Stored

_FETCHED_AT_ONCE = 10_000
_NONE: Numbers = np.empty(0, np.uint64)


class Corpus:
    def __init__(self, classifier: Classifier, refs: Sequence[SegmentRef] | None = None) -> None:
        self._classifier = classifier
        self.refs = classifier.head.segments if refs is None else tuple(refs)

    @cached_property
    def layers(self) -> list[tuple[StoredSegment, Numbers]]:
        """Newest first: each segment, and the numbers that later segments have superseded."""
        layers, dead = [], _NONE
        for ref in reversed(self.refs):
            segment = StoredSegment(self._classifier, ref)
            layers.append((segment, dead))
            dead = np.concatenate([dead, segment.superseded])
        return layers

    def find(self, keys: Iterable[int] | Numbers) -> dict[int, list[int]]:
        """The numbers of the documents under each key that has any, lowest first."""
        found: dict[int, list[int]] = {}
        if not self.refs:
            return found
        distinct = np.sort(keys if isinstance(keys, np.ndarray) else as_array(set(keys)))
        for segment, dead in self.layers if len(distinct) else []:
            pairs = segment.find(distinct)
            for key, number in pairs[~_among(pairs[:, 1], dead)].tolist():
                found.setdefault(key, []).append(number)
        return {key: sorted(numbers) for key, numbers in found.items()}

    def fetch(self, numbers: Iterable[int] | Numbers) -> Iterator[Stored]:
        """Those of these documents that exist, by rising number, with only a part in memory at a time."""
        ordered = np.sort(numbers if isinstance(numbers, np.ndarray) else as_array(set(numbers)))
        for start in range(0, len(ordered), _FETCHED_AT_ONCE):
            wanted = ordered[start : start + _FETCHED_AT_ONCE]
            documents: list[Stored] = []
            for segment, dead in self.layers:
                documents += segment.fetch(wanted[~_among(wanted, dead)])
            yield from sorted(documents, key=lambda document: document.number)

    def with_keys(self, keys: Iterable[int]) -> Iterator[Stored]:
        return self.fetch(number for numbers in self.find(keys).values() for number in numbers)

    def with_ids(self, ids: Iterable[str]) -> list[Stored]:
        wanted = set(ids)
        return [document for document in self.with_keys(map(id_key, wanted)) if document.id in wanted]

    def numbers(self, where: Callable[[tuple[str, ...]], bool] | None = None) -> Numbers:
        """The rising numbers of the documents whose label passes a test. Reads no text."""
        parts = [_NONE]
        for segment, dead in reversed(self.layers):
            numbers, sets, set_of = segment.directory()
            if where is not None:
                numbers = numbers[np.fromiter(map(where, sets), bool)[set_of]]
            parts.append(_without(numbers, dead))
        numbers = np.concatenate(parts)
        numbers.sort(kind="stable")  # nearly sorted already
        return numbers

    def documents(self, where: Callable[[tuple[str, ...]], bool] | None = None) -> Iterator[Stored]:
        return self.fetch(self.numbers(where))


def _among(numbers: Numbers, others: Numbers) -> "np.typing.NDArray[np.bool_]":
    if not len(numbers) or not len(others):
        return np.zeros(len(numbers), bool)
    ordered = np.sort(others)
    among: np.typing.NDArray[np.bool_] = (
        ordered.take(np.searchsorted(ordered, numbers), mode="clip") == numbers
    )
    return among


def _without(ordered: Numbers, others: Numbers) -> Numbers:
    """Searches for the few among the many, so that a deletion does not slow the next page."""
    if not len(ordered) or not len(others):
        return ordered
    places = np.searchsorted(ordered, others)
    return np.delete(ordered, places[ordered.take(places, mode="clip") == others])
