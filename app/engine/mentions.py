"""Finds the passages that earned a text its categories."""

from collections.abc import Mapping

import numpy as np

from ..records.results import Mention
from .arrays import Floats


def choose_mentions(spans: list[tuple[int, int]], odds: Mapping[str, Floats]) -> list[Mention]:
    """`odds` has, for each of a text's categories, the log odds that each passage is about it.

    A category gets its best passage, and every other that is more likely about it than not.
    """
    chosen = sorted(
        (place, order, name)
        for order, (name, own) in enumerate(odds.items())
        for place in {int(own.argmax()), *np.flatnonzero(own > 0).tolist()}
    )
    return [Mention(name, *spans[place]) for place, _, name in chosen]
