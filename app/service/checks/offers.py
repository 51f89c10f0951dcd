"""When a spot check is worth a person's time."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from ...records.checks import FEWEST_ANSWERS, Due
from ...repository.classifier import Classifier
from ...repository.corpus import Corpus
from .figures import Check, checks_of, latest_check, open_check

_FEWEST_TEXTS = 30  # to draw from. A smaller pile is sooner labelled whole
_COMPARED_TEXTS = 200  # on each side of the test for drift, which bounds its time


class Offer(NamedTuple):
    due: Due
    check: str | None = None  # the one to go on with


def offer_for(classifier: Classifier) -> Offer | None:
    """For all rows."""
    head, check = classifier.head, latest_check(classifier)
    if head.trainable and check and check.outdated:
        return Offer("categories", check.ref.id)
    if not head.trainable or head.uncategorised < _FEWEST_TEXTS:
        return None
    newest = next(iter(checks_of(head)), None)
    if newest and newest.answered < FEWEST_ANSWERS <= newest.population:
        return Offer("unfinished", newest.id)
    if check is None:
        return Offer("first")
    drifted = classifier.objects.get(
        (head.incarnation, "drift"),
        (check.ref.key, head.next_number, head.uncategorised),
        lambda: _has_drifted(check, classifier.reading(lambda: _newer_texts(classifier, check))),
        lambda _: 500,
    )
    return Offer("drift") if drifted else None


def offer_for_file(classifier: Classifier, job: str, texts: Sequence[str]) -> Offer | None:
    """For a sorted file, given some of its texts."""
    if own := next((ref for ref in checks_of(classifier.head) if ref.job == job), None):
        if open_check(classifier, own).outdated:
            return Offer("categories", own.id)
        return Offer("unfinished", own.id) if own.answered < FEWEST_ANSWERS <= own.population else None
    if len(texts) < _FEWEST_TEXTS:
        return None
    check = latest_check(classifier)
    if check is None:
        return Offer("first")
    compared = random.Random(0).sample(texts, min(len(texts), _COMPARED_TEXTS))
    return Offer("drift") if _has_drifted(check, compared) else None


def _newer_texts(classifier: Classifier, check: Check) -> list[str]:
    """Some of those that have joined the pile since the check was drawn."""
    corpus = Corpus(classifier)
    numbers = corpus.numbers(lambda label: not label)
    newer = numbers[numbers >= check.ref.first_new].tolist()
    chosen = random.Random(0).sample(newer, min(len(newer), _COMPARED_TEXTS))
    return [each.text for each in corpus.fetch(chosen)]


def _has_drifted(check: Check, texts: Sequence[str]) -> bool:
    if len(texts) < _FEWEST_TEXTS:
        return False
    from ...engine.diagnostics.drift import differ

    return differ([each.text for each in check.documents[:_COMPARED_TEXTS]], texts)
