"""Whether a training is quick enough for an answer to wait for, and when a slower one begins."""

import time

from ...records.limits import MB
from ...repository.classifier import Classifier
from ...repository.head import Head
from .learning import QUICK_SECONDS

_ALWAYS_QUICK_CHARACTERS = 400_000  # however slow a busy machine made the last training
_UNMEASURED_QUICK_CHARACTERS = 8 * MB
_QUIET_SECONDS = 2.0  # without a write, for a burst to count as over
_LONGEST_PATIENCE = 20.0


def is_quick(head: Head) -> bool:
    if head.workload <= _ALWAYS_QUICK_CHARACTERS or head.settings.never_lags:
        return True
    if head.latest is None:
        return head.workload <= _UNMEASURED_QUICK_CHARACTERS
    return head.latest.seconds * head.workload / max(head.latest.characters, 1) <= QUICK_SECONDS


def await_quiet(classifier: Classifier) -> None:
    started = time.time()
    while not (head := classifier.refresh()).trained:
        if (pause := min(head.updated + _QUIET_SECONDS, started + _LONGEST_PATIENCE) - time.time()) <= 0:
            return
        time.sleep(min(pause, _QUIET_SECONDS))
