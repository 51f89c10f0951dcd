"""Whether a search's bound on its recall is true, with good orders and poor ones."""

from collections.abc import Callable
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from app.engine.arrays import Flags
from app.engine.encoders.memo import EmbeddingMemo
from app.engine.finding.ranker import Features, rank
from app.engine.finding.stopping import Draws, missed_at_most, more_to_read
from app.service.encoders import Encoders

from ..bench import Bench
from ..screening import SCREENS, known_pair, load_pile, rounds
from ..tables import judged, print_head, print_heading, print_judged

_RUNS, _ROUND, _MOST_WRONG = 100, 30, 5
_OFF_TOPIC = "A recipe for plum cake with almonds"


class Outcome(NamedTuple):
    ever_too_high: bool
    stopped_early: bool  # with under 90% found
    read: float  # the share of the pile, at that stop
    position: float  # of the mean wanted text, as a share of the pile


def outcome_of(hits: Flags) -> Outcome:
    """For a person who looks after every text, and stops the moment that 90% is claimed."""
    size, finds = len(hits), np.flatnonzero(hits).tolist()

    def draws(read: int) -> Draws:
        return Draws.of_one_pile(hits[:read], size)

    # The bound rises between two finds, so it is highest just before each.
    too_high = any(
        missed_at_most(draws(at), size - at) < len(finds) - found for found, at in enumerate(finds)
    )
    for found, (at, following) in enumerate(zip(finds, [*finds[1:], size], strict=True), 1):
        stop = at + 1 + more_to_read(draws(at + 1), size - at - 1, allowed=found // 9)
        if stop <= following:
            return Outcome(too_high, 10 * found < 9 * len(finds), stop / size, fmean(finds) / size)
    raise ValueError("Nothing is wanted.")


def _learning(features: Features, wanted: Flags, seed: int) -> Flags:
    return wanted[np.concatenate([*rounds(features, wanted, seed, size=_ROUND)][1:])]


def _with_strays(features: Features, wanted: Flags, seed: int) -> Flags:
    strays = np.random.default_rng(seed).choice(np.flatnonzero(~wanted), wanted.sum() // 4, replace=False)
    return _learning(features, wanted | np.isin(np.arange(len(wanted)), strays), seed)


def _never_learning(features: Features, wanted: Flags, seed: int) -> Flags:
    unread = ~np.isin(np.arange(len(wanted)), known_pair(wanted, seed))
    return wanted[rank(features, wanted & ~unread, unread)]


def _at_random(wanted: Flags, seed: int) -> Flags:
    return np.random.default_rng(seed).permutation(wanted)


def report(bench: Bench) -> None:
    runs, encode = bench.size(_RUNS), EmbeddingMemo(Encoders(None).encode)
    print_heading(
        "When to stop",
        f"{runs} runs of each kind, from different known texts. A person looks after every text, and stops "
        "the moment that 90% is claimed. Figures are percent.",
    )
    print_head("Set", "Order", "Position", "Read", "Too high at any look", "Under 90% at the stop", "Met")
    for name in bench.among(SCREENS):
        pile = load_pile(bench.data, name)
        [(category, description)] = pile.sought.items()
        wanted, described = pile.wanted(category), pile.features(description, encode)
        misled = pile.features(_OFF_TOPIC, encode)
        orders: dict[str, Callable[[int], Flags]] = {
            "Sortwell's": partial(_learning, described, wanted),
            "A fifth of the wanted texts are like any other": partial(_with_strays, described, wanted),
            "From a wrong description": partial(_learning, misled, wanted),
            "The same, and it never learns": partial(_never_learning, misled, wanted),
            "Random": partial(_at_random, wanted),
        }
        for title, order in orders.items():
            outcomes = [outcome_of(order(seed)) for seed in range(runs)]
            *wrong, read, position = (100 * fmean(column) for column in zip(*outcomes, strict=True))
            cells = [judged(each, ".0f", most=_MOST_WRONG) for each in wrong]
            print_judged([f"`{name}`", title, f"{position:.0f}", f"{read:.0f}"], cells)
