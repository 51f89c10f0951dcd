"""A spot check's baseline: the answers that all its texts had when it was drawn."""

from contextlib import suppress

from msgspec.structs import replace

from ...errors import Damaged, NotFound
from ...records.checks import FEWEST_ANSWERS
from ...repository.checks import Sample, load_sample
from ...repository.classifier import Classifier
from ...repository.head import CheckRef, Head
from ...repository.tallies import CarriedTally, Tally, file_tally_key, load_tally
from ..checks.figures import checks_of, open_check

_CHECKS_TRIED = 5


def usable_checks(head: Head) -> list[CheckRef]:
    """Those that may correct the shares, newest first."""
    return [ref for ref in checks_of(head) if ref.answered >= FEWEST_ANSWERS][:_CHECKS_TRIED]


def baseline_of(classifier: Classifier, ref: CheckRef) -> Tally | None:
    key = ref.baseline or (ref.job and file_tally_key(classifier, ref.job))
    with suppress(NotFound, Damaged):  # it has expired, or is still being tallied
        return load_tally(classifier, key) if key else None
    return None


def baseline_numbers(classifier: Classifier, ref: CheckRef) -> dict[str, int]:
    """By id, the number that each drawn document has in a baseline of the pile."""
    moved = load_sample(classifier, ref).numbers
    return moved or {each.id: each.number for each in open_check(classifier, ref).documents}


def samples_to_export(classifier: Classifier) -> dict[str, Sample]:
    return {
        id: replace(load_sample(classifier, ref), numbers=baseline_numbers(classifier, ref))
        for id, ref in classifier.head.memory.checks.items()
    }


def baselines_to_export(classifier: Classifier) -> dict[str, CarriedTally]:
    """Each is as long as its pile or file, so only those go that may still be used."""
    refs = dict.fromkeys([*checks_of(classifier.head)[:1], *usable_checks(classifier.head)])
    found = ((ref.id, baseline_of(classifier, ref)) for ref in refs)
    return {id: CarriedTally(tally.labels, tally.rows.tobytes()) for id, tally in found if tally}
