"""Spot checks in the store. The head lists them, and each names its sample and its frame, without texts."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from ..errors import Damaged, NotFound
from ..formats.checks import present_stored_sample
from ..formats.tallies import present_frame
from ..records.category_history import Arrivals
from ..records.documents import Label
from ..records.ids import new_id
from ..records.results import Verdict
from ..records.tones import TonePairs, Tones
from .classifier import Classifier
from .corpus import Corpus
from .head import CheckRef, Head
from .sealing import Upgrade, damaged, exists, get_sealed, is_present, seal

T = TypeVar("T")


class Drawn(Struct, frozen=True):
    """A text of the sample, with the answer that it got when it was drawn."""

    id: str  # of its document
    text_key: int
    verdict: Verdict | None  # None if that answer was a person's outdated label, and not the model's
    category_ids: tuple[str, ...]
    bare_key: int = 0  # if its document had fields
    rows: int = 1  # that had the text
    # Each row is drawn after a random wait with a mean of 1. This is when the text's first row was.
    time: float = 0
    tones: TonePairs = ()


class Answer(Struct, frozen=True):
    label: Label
    before: Label  # what the document had, which taking the answer back restores
    stamp: int = 0
    outdated: bool = False  # the categories had changed since, when its classifier was exported
    by: str = ""  # the names of those who gave it
    settled: bool = False  # it was given in sight of the coders' own answers
    tones: Tones | None = None  # by identity. None says nothing of them
    tones_before: Tones | None = None

    def is_outdated(self, arrivals: Arrivals) -> bool:
        """Whether there is a category now that the person could not choose."""
        return self.outdated or bool(arrivals.since(self.stamp))


class Coder(Struct, frozen=True):
    """One of several people who answer the same texts. Only the sample holds what each has said."""

    id: str
    name: str
    answers: dict[str, Answer] = {}  # by a document's id


class Sample(Struct, frozen=True):
    drawn: tuple[Drawn, ...]  # in random order, so that any beginning of it is a random sample too
    answers: dict[str, Answer] = {}  # by a document's id, those that have become its label
    coders: tuple[Coder, ...] = ()

    def with_each_answer(self, change: Callable[[Answer], Answer]) -> "Sample":
        def changed(answers: dict[str, Answer]) -> dict[str, Answer]:
            return {id: change(each) for id, each in answers.items()}

        coders = tuple(replace(each, answers=changed(each.answers)) for each in self.coders)
        return replace(self, answers=changed(self.answers), coders=coders)


class Frame(Struct, frozen=True):
    """The texts that a check could have drawn, with the answers that they had then."""

    labels: list[Label]  # an empty one is for a text that had no answer yet
    packed_keys: bytes
    packed_given: bytes
    tones: list[TonePairs] = []  # of each label, if the model gave tones

    def __post_init__(self) -> None:
        """It may come from a file."""
        is_even = len(self.packed_keys) == 2 * len(self.packed_given) and len(self.packed_given) % 4 == 0
        if not is_even or not self.packed_keys or (self.given >= len(self.labels)).any():
            raise ValueError("A spot check's frame is damaged")

    @property
    def keys(self) -> NDArray[np.uint64]:
        return np.frombuffer(self.packed_keys, "<u8")

    @property
    def given(self) -> NDArray[np.uint32]:
        """Each text's place among the labels."""
        return np.frombuffer(self.packed_given, "<u4")


def find_check(head: Head, id: str) -> CheckRef:
    if id not in head.memory.checks:
        raise NotFound("There is no such spot check in this classifier. It may have been deleted.")
    return head.memory.checks[id]


def store_part(classifier: Classifier, part: Sample | Frame) -> str:
    key = classifier.key("data", f"checks/{new_id()}")
    classifier.store.put(key, seal(part))
    return key


def load_sample(classifier: Classifier, ref: CheckRef) -> Sample:
    def upgrade(sample: Any) -> Any:
        check, head = msgspec.to_builtins((ref, classifier.head))
        return present_stored_sample(sample, check, head, classifier.store.get, Corpus(classifier).with_ids)

    return classifier.objects.get(
        (classifier.head.incarnation, "check", ref.id),
        ref.key,
        lambda: _load(classifier, ref.key, Sample, upgrade),
        lambda sample: 500 * len(sample.drawn) + 500,
    )


def load_frame(classifier: Classifier, ref: CheckRef) -> Frame:
    return classifier.objects.get(
        (classifier.head.incarnation, "frame", ref.id),
        ref.frame,
        lambda: _load(classifier, ref.frame or "", Frame, present_frame),
        lambda frame: 2 * len(frame.packed_keys) + 200 * len(frame.labels),
    )


def with_check(head: Head, ref: CheckRef) -> Head:
    return replace(head, memory=replace(head.memory, checks=head.memory.checks | {ref.id: ref}))


def without_checks(head: Head, ids: Iterable[str]) -> Head:
    gone = set(ids)
    kept = {id: ref for id, ref in head.memory.checks.items() if id not in gone}
    return replace(head, memory=replace(head.memory, checks=kept))


def settle_checks(classifier: Classifier) -> None:
    """Store the checks that are converted as they are read, before what the conversion rests on expires."""
    store = classifier.store

    def settled(ref: CheckRef) -> CheckRef:
        with suppress(Damaged, NotFound):  # that is for a repair
            if not is_present(store.get(ref.key)):
                ref = replace(ref, key=store_part(classifier, load_sample(classifier, ref)))
            if ref.frame and ref.frame.startswith(classifier.key("tmp", "")):
                frame = load_frame(classifier, ref) if exists(store, ref.frame) else None
                ref = replace(ref, frame=frame and store_part(classifier, frame))
        return ref

    def change(head: Head) -> Head:
        checks = {id: settled(ref) for id, ref in head.memory.checks.items()}
        return replace(head, memory=replace(head.memory, checks=checks))

    classifier.update(change)


def _load(classifier: Classifier, key: str, type: type[T], upgrade: Upgrade) -> T:
    try:
        return get_sealed(classifier.store, key, type, upgrade)
    except NotFound:
        raise damaged(key, "missing") from None
