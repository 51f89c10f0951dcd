"""When a spot check is worth a person's time."""

import random
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ...errors import Damaged
from ...records.checks import FEWEST_ANSWERS, CheckFigures, Due
from ...repository.classifier import Classifier
from ...repository.corpus import Corpus
from .reading import Check, checks_of, latest_check, open_check

FEWEST_TEXTS = 30  # to draw from. A smaller pile is sooner labelled whole
_COMPARED_TEXTS = 200  # on each side of the test for drift, which bounds its time


class Offer(NamedTuple):
    due: Due
    check: str | None = None  # the one to go on with


def offer_for(classifier: Classifier) -> Offer | None:
    """For all rows."""
    head, check = classifier.head, latest_check(classifier)
    if head.trainable and check and check.figures.outdated:
        return Offer("categories", check.ref.id)
    if not head.trainable or head.uncategorised < FEWEST_TEXTS:
        return None
    if begun := unfinished_check(classifier):
        return Offer("unfinished", begun.id)
    if check is None:
        return Offer("first")
    drifted = classifier.objects.get(
        (head.incarnation, "drift"),
        (check.ref.key, head.next_number, head.uncategorised),
        lambda: _has_drifted(check, classifier.reading(lambda: _newer_texts(classifier, check))),
        lambda _: 500,
    )
    return Offer("drift") if drifted else None


def unfinished_check(classifier: Classifier) -> CheckFigures | None:
    """The newest check, if it was left with too few answers to count. A second would be of no help to it."""
    for ref in (each for each in checks_of(classifier.head)[:1] if not each.closed):
        with suppress(Damaged):
            figures = open_check(classifier, ref).figures
            if figures.withheld or figures.complete < min(figures.size, FEWEST_ANSWERS):
                return figures
    return None


def check_to_code(classifier: Classifier) -> str | None:
    """The newest check with several coders that waits for the caller."""
    for ref in checks_of(classifier.head):
        with suppress(Damaged):
            if ref.coders > 1 and open_check(classifier, ref).panel.to_answer(classifier.caller):
                return ref.id
    return None


def _newer_texts(classifier: Classifier, check: Check) -> list[str]:
    """Some of those that have joined the pile since the check was drawn."""
    corpus = Corpus(classifier)
    numbers = corpus.numbers(lambda label: not label)
    newer = numbers[numbers >= check.ref.first_new].tolist()
    chosen = random.Random(0).sample(newer, min(len(newer), _COMPARED_TEXTS))
    return [each.text for each in corpus.fetch(chosen)]


def _has_drifted(check: Check, texts: Sequence[str]) -> bool:
    if len(texts) < FEWEST_TEXTS:
        return False
    from ...engine.diagnostics.drift import differ

    return differ([each.text for each in check.documents[:_COMPARED_TEXTS]], texts)
