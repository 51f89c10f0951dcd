"""The one step that takes a person furthest along the path from a file to figures that they can report."""

from typing import Literal, NamedTuple

from ..records.checks import FEWEST_ANSWERS
from ..records.shares import Shares
from ..repository.checks import find_check
from ..repository.classifier import Classifier
from ..repository.head import Head
from .checks.offers import FEWEST_TEXTS, unfinished_check
from .checks.reading import open_check

StepKind = Literal[
    "find",
    "correct",
    "label",
    "check",
    "finish_check",
    "await_coders",
    "settle",
    "look_over",
    "tones",
    "report",
    "add_file",
]

_CORRECTIONS_A_CATEGORY = 3
_MOST_CORRECTIONS = 20  # from there a spot check teaches as much, and measures too


class NextStep(NamedTuple):
    kind: StepKind
    left: int = 0  # how many texts it asks for
    check: str | None = None  # the one to go on with, in place of drawing another


def next_step(classifier: Classifier, shares: Shares, *, is_stored: bool = True) -> NextStep:
    """Review holds only stored texts, so it is no step for the rows of a file that is not kept."""
    head, unlabelled = classifier.head, shares.documents + shares.waiting - shares.labelled
    lacks_tones = shares.tone and not any(each.tone_estimates for each in shares.categories)
    if lacks_tones and shares.none.estimate and not unfinished_check(classifier):
        return NextStep("tones", check=shares.untoned_check)
    if not unlabelled and not lacks_tones:
        return NextStep("add_file")
    if is_stored and head.sole_category and not (shares.check or shares.outdated_check):
        return NextStep("find")
    if shares.outdated_check:
        return NextStep("look_over", check=shares.outdated_check)
    if shares.check and not lacks_tones:
        used = open_check(classifier, find_check(head, shares.check.id)).figures
        if used.disputed:
            return NextStep("settle", used.disputed, used.id)
        return NextStep("report", check=used.id if used.complete < used.size and not used.closed else None)
    if begun := unfinished_check(classifier):
        left = min(begun.size, FEWEST_ANSWERS) - begun.complete
        return NextStep("finish_check" if begun.coders == 1 else "await_coders", left, begun.id)
    if is_stored and unlabelled < FEWEST_TEXTS:
        return NextStep("label", unlabelled)
    if is_stored and (left := corrections_left(head)):
        return NextStep("correct", left)
    return NextStep("check")


def corrections_left(head: Head) -> int:
    """How many more texts are worth labelling before the first spot check."""
    wanted = min(_CORRECTIONS_A_CATEGORY * len(head.taxonomy.categories), _MOST_CORRECTIONS)
    return max(wanted - head.categorised, 0)
