"""How many wanted texts may still be unread, with a confidence that holds however often a person looks.

As in Callaghan and Müller-Hansen's rule, a text that the ranker offers is taken to be wanted at least as
often as a random one of its pool. Their test is valid for one look. This one is Stark's ALPHA martingale for
sampling without replacement, averaged over the draws at which it may begin, which is valid for all looks.
"""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Ints

RISK = 0.05
# The test bets that wanted texts come at this share of the rate that it wants to rule out. Any value from
# 0 to 1 is valid. A low one stops soonest where few are wanted.
_BET = 0.1


class Draws(NamedTuple):
    """An entry for each text that was offered and read, in that order."""

    hits: Flags  # whether it was wanted
    pools: Ints  # how many texts it was chosen among
    ahead: Ints  # the hits from there on that were in its pool
    absent: Ints  # the texts that are unread now and were not in its pool

    @classmethod
    def of_one_pile(cls, hits: Flags, size: int) -> "Draws":
        """Nothing came or went meanwhile."""
        return cls(hits, size - np.arange(len(hits)), hits[::-1].cumsum()[::-1], np.zeros(len(hits), int))


def missed_at_most(draws: Draws, unread: int) -> int:
    """The largest number of wanted texts among the unread that the draws do not rule out."""
    return bisect_left(range(1, unread + 1), True, key=lambda missed: _rules_out(draws, missed))


def more_to_read(draws: Draws, unread: int, allowed: int) -> int:
    """How many more must be read, if none of them is wanted, until at most `allowed` may be missed."""

    def suffices(count: int) -> bool:
        further = Draws.of_one_pile(np.zeros(count, bool), unread)
        return _rules_out(Draws._make(map(np.append, draws, further)), allowed + 1)

    return bisect_left(range(max(unread - allowed, 0)), True, key=suffices)


def _rules_out(draws: Draws, missed: int) -> bool:
    """If `missed` is the true number, the chance that this is ever true is at most the risk."""
    if not len(draws.hits):
        return False
    rates = ((missed + draws.ahead - draws.absent) / draws.pools).clip(0, 1 - 1e-9)
    gains = np.where(draws.hits, np.log(_BET), np.log1p(-_BET * rates) - np.log1p(-rates))
    totals = gains.cumsum()
    wealth = totals + np.logaddexp.accumulate(gains - totals)  # as a logarithm, summed over the starts
    starts = (draws.pools + np.arange(len(gains))).max()  # those still to come take their share too
    # What an earlier draw had shown still stands, unless its pool has yielded a wanted text since.
    return bool((wealth[draws.ahead == draws.hits] >= np.log(starts / RISK)).any())
