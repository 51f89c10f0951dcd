"""The one step that takes a person furthest along the path from a pile to counts."""

from typing import Literal

from ..repository.classifier import Classifier
from ..repository.head import Head
from .checks.offers import offer_for

Step = Literal["name_categories", "add_examples", "add_texts", "correct", "check", "sort"]

_CORRECTIONS_A_CATEGORY = 3
_MOST_CORRECTIONS = 20  # from there a spot check teaches as much, and measures too


def next_step(classifier: Classifier) -> Step:
    head = classifier.head
    if not head.trainable:
        return "name_categories" if head.settings.reads_meaning else "add_examples"
    if corrections_left(head):
        return "correct" if head.uncategorised else "add_texts"
    return "check" if offer_for(classifier) else "sort"


def corrections_left(head: Head) -> int:
    wanted = min(_CORRECTIONS_A_CATEGORY * len(head.taxonomy.categories), _MOST_CORRECTIONS)
    return max(wanted - head.categorised, 0)
