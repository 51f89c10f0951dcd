"""Finds the passages that earned a text its categories."""

from collections.abc import Mapping

import numpy as np

from ..records.results import Mention
from .arrays import Floats

_LEAST_LEAD = 1.5  # of a passage that is as likely as not about a category


def choose_mentions(spans: list[tuple[int, int]], leads: Mapping[str, Floats]) -> list[Mention]:
    """A category gets its best passage, and any other that is probably about it.

    `leads` has, for each of a text's categories, how far each passage's log odds are above the usual ones.
    """
    chosen = sorted(
        (place, order, name)
        for order, (name, own) in enumerate(leads.items())
        for place in {int(own.argmax()), *np.flatnonzero(own > _LEAST_LEAD).tolist()}
    )
    return [Mention(name, *spans[place]) for place, _, name in chosen]
