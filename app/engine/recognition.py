"""Tells texts that a model can say something about from blanks, gibberish and scripts it has never seen."""

from collections.abc import Sequence

import numpy as np

from .arrays import Ints
from .examples import ReadyTokens
from .rows import Rows
from .verdicts import Refusal


def find_refusals(texts: Sequence[str], ready: ReadyTokens, counts: Rows) -> Ints:
    refusals = np.where(counts.lengths > 0, 0, Refusal.UNRECOGNISED.value)
    for row in refusals.nonzero()[0].tolist():
        if not texts[row].strip() and not (ready and ready[row]):
            refusals[row] = Refusal.EMPTY
    return refusals
