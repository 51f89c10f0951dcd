"""Spot checks in the store. The head lists them, and each names an object with its sample, without texts."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from ..errors import NotFound
from ..records.documents import Label
from ..records.ids import new_id
from ..records.results import Verdict
from .classifier import Classifier
from .head import CheckRef, Head, Memory
from .sealing import damaged, get_sealed, seal
from .tallies import CarriedTally, store_tally


class Drawn(Struct, frozen=True):
    """A text of the sample, with the answer that it got when it was drawn."""

    id: str  # of its document
    text_key: int
    verdict: Verdict
    category_ids: tuple[str, ...]
    row: int | None = None  # its position among a file's rows, from 0


class Answer(Struct, frozen=True):
    label: Label
    before: Label  # what the document had, which taking the answer back restores


class Sample(Struct, frozen=True):
    drawn: tuple[Drawn, ...]  # in random order, so that any beginning of it is a random sample too
    answers: dict[str, Answer] = {}  # by a document's id
    numbers: dict[str, int] = {}  # those that its documents had in the classifier that it was exported from


def find_check(head: Head, id: str) -> CheckRef:
    if id not in head.memory.checks:
        raise NotFound("There is no such spot check in this classifier. It may have been deleted.")
    return head.memory.checks[id]


def new_check_key(classifier: Classifier) -> str:
    """For a sample or a baseline."""
    return classifier.key("data", f"checks/{new_id()}")


def store_sample(classifier: Classifier, sample: Sample) -> str:
    key = new_check_key(classifier)
    classifier.store.put(key, seal(sample))
    return key


def load_sample(classifier: Classifier, ref: CheckRef) -> Sample:
    def load() -> Sample:
        try:
            return get_sealed(classifier.store, ref.key, Sample)
        except NotFound:
            raise damaged(ref.key, "missing") from None

    slot = classifier.head.incarnation, "check", ref.id
    return classifier.objects.get(slot, ref.key, load, lambda sample: 500 * len(sample.drawn) + 500)


def with_check(head: Head, ref: CheckRef) -> Head:
    return replace(head, memory=replace(head.memory, checks=head.memory.checks | {ref.id: ref}))


def without_checks(head: Head, ids: Iterable[str]) -> Head:
    gone = set(ids)
    kept = {id: ref for id, ref in head.memory.checks.items() if id not in gone}
    return replace(head, memory=replace(head.memory, checks=kept))


def with_imported_samples(
    classifier: Classifier, memory: Memory, samples: dict[str, Sample], baselines: dict[str, CarriedTally]
) -> Memory:
    """An exported classifier's memory, with its checks stored anew. No key of the file is trusted."""
    first_new = classifier.head.next_number
    checks = {
        id: replace(
            ref,
            id=id,
            key=store_sample(classifier, samples[id]),
            job=None,
            baseline=_store_baseline(classifier, baselines[id]) if id in baselines else None,
            first_new=first_new,
        )
        for id, ref in memory.checks.items()
        if id in samples
    }
    return replace(memory, checks=checks)


def _store_baseline(classifier: Classifier, baseline: CarriedTally) -> str:
    key = new_check_key(classifier)
    store_tally(classifier, key, baseline.tally())
    return key
