"""Noticing a later export that repeats an earlier one's rows, since both then count in the shares."""

import numpy as np

from ...errors import Damaged
from ...repository.classifier import Classifier
from ...repository.files import BLANK, kept_files, keys_of_rows
from ...repository.segments import Numbers

_LATEST_FILES = 5  # each costs a read
_FEWEST_SHARED = 10


def overlap_notes(classifier: Classifier, keys: Numbers) -> list[str]:
    """Only texts that a file has once are compared: those that it repeats would come in any month."""
    ours, notes = _single(keys), []
    for ref in kept_files(classifier.head)[-_LATEST_FILES:]:
        try:
            theirs = _single(keys_of_rows(classifier, [ref]))
        except Damaged:  # which must not keep another file out
            continue
        shared = len(np.intersect1d(ours, theirs, assume_unique=True))
        if shared >= max(_FEWEST_SHARED, min(len(ours), len(theirs)) / 2):
            notes.append(
                f"{shared:,} of its texts are also in “{ref.name}”, and count twice among all rows. "
                "If one export takes the place of the other, delete the older file."
            )
    return notes


def _single(keys: Numbers) -> Numbers:
    different, counts = np.unique(keys[keys != BLANK], return_counts=True)
    return np.compress(counts == 1, different)
