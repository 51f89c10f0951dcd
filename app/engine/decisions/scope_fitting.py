"""Fits a `Scope` to held-out examples, to everyday sentences and examples of "none", and to spot checks.

The weights were fitted once, to the training files of seven sets with some categories and other sets'
texts as outsiders. Those for the best score are for each standard deviation of it.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Ints
from .calibration import fit_logistic
from .out_of_scope import Clue, weigh

_BY_WORDS = {Clue.WORDS: 7.0, Clue.FIT: 1.1}
_BY_EXAMPLES = {Clue.FIT: 1.4, Clue.NEAREST: 10.0, Clue.OUTSIDER: -5.0}
_BY_NAMES = {Clue.FIT: 0.9, Clue.NAMED: 6.0, Clue.OUTSIDER: -2.0}

FEWEST_HELD_OUT = 8  # with fewer, only the everyday sentences say where to cut
FEWEST_CHECKED = 30  # answers of spot checks, for them to set the thresholds
ALWAYS = -1e30  # a threshold that everything reaches

# By the number of held-out examples: the share of them that may be refused, and the share of those with a
# likely answer that is too unusual to be sure. Few examples leave more of what lies near them uncovered, and
# are mostly typed to be clear, which real texts are not.
_EXAMPLES = (300, 750, 3_000)
_REFUSED_SHARES = (0.02, 0.015, 0.008)
_UNFAMILIAR_SHARES = (0.3, 0.07, 0.004)
_LIKELY_ODDS = 2.2  # a likelihood of 0.9
# Where examples stand far above everyday sentences, real texts are given some of the room between.
# Words need more of it than embeddings, since one slip of the pen makes a word unknown.
_EVERYDAY_REFUSED, _ROOMS = 0.8, (0.7, 0.35)
_EVERYDAY_REFUSED_BY_NAMES = 0.3  # broad names, such as "travel", fit many everyday sentences


class Sample(NamedTuple):
    """The clues of some texts, each from a model that had not learnt it."""

    inside: Floats  # (examples, clues)
    everyday: Floats  # (sentences, clues)
    pile: Floats  # (uncategorised texts, clues)


class Cuts(NamedTuple):
    weights: Floats  # (clues,)
    in_scope_from: float
    familiar_from: float


def cut_by_examples(sample: Sample, *, encoded: bool, named: bool) -> Cuts:
    """`named` says that some categories are known mostly by their names."""
    inside, everyday, pile = sample
    if len(inside) < FEWEST_HELD_OUT:
        weights = _weights(_BY_NAMES if encoded else _BY_WORDS, everyday)
        weights[Clue.NEAREST] = weights[Clue.NAMED]
        others = weigh(everyday, weights)
        cut = np.quantile(others, _EVERYDAY_REFUSED_BY_NAMES) if encoded else ALWAYS
        if len(pile):  # it shows how far above everyday sentences the real texts stand, if they do
            bounds = np.quantile(others, [_EVERYDAY_REFUSED_BY_NAMES / 2, _EVERYDAY_REFUSED])
            cut = np.clip(np.quantile(weigh(pile, weights), _REFUSED_SHARES[0]), *bounds)
        return Cuts(weights, float(cut), ALWAYS)

    weights = _weights(_BY_WORDS if not encoded else _BY_NAMES if named else _BY_EXAMPLES, inside)
    if named:
        weights[Clue.NEAREST] = weights[Clue.NAMED] / 2
    own, others = weigh(inside, weights), weigh(everyday, weights)
    lowest = low_quantile(own, float(np.interp(len(own), _EXAMPLES, _REFUSED_SHARES)))
    refused = float(np.quantile(others, _EVERYDAY_REFUSED_BY_NAMES if named else _EVERYDAY_REFUSED))
    is_likely = inside[:, Clue.ODDS] >= _LIKELY_ODDS
    likely = own[is_likely] if is_likely.sum() >= FEWEST_HELD_OUT else own
    usual = low_quantile(likely, float(np.interp(len(own), _EXAMPLES, _UNFAMILIAR_SHARES)))
    return Cuts(weights, min(lowest, lowest - _ROOMS[encoded] * (lowest - refused)), usual)


def low_quantile(values: Floats, share: float) -> float:
    """A sample that is too small to reach so far down is taken to have a normal distribution."""
    if len(values) * share >= 2:
        return float(np.quantile(values, share))
    from statistics import NormalDist

    spread = float(values.std(ddof=1)) * (1 + 1 / len(values)) ** 0.5
    return min(float(values.mean()) + NormalDist().inv_cdf(share) * spread, float(np.quantile(values, share)))


def fit_odds(clues: Floats, outcomes: Flags, weights: Floats) -> tuple[Floats, float]:
    """Weights and an offset that give the logarithm of the odds of an outcome.

    A hundred answers cannot fit every weight, so they only correct those that usually serve.
    """
    free = [Clue.ODDS, Clue.WORDS, Clue.OUTSIDER]
    directions = np.vstack([weights, np.eye(len(Clue))[free]])  # (features, clues)
    centre, spreads = clues.mean(axis=0), (clues @ directions.T).std(axis=0) + 1e-6
    directions /= spreads[:, None]
    features = np.column_stack([(clues - centre) @ directions.T, np.ones(len(clues))])
    expected, firmness = np.array([1.5, 1.0, 0, 0, 0]), np.array([1, 1, 3, 3, 0.05])
    fitted = fit_logistic(features, outcomes, np.diag(firmness), expected)
    combined = fitted[:-1] @ directions
    return combined.astype(np.float32), float(fitted[-1] - centre @ combined)


def measure_keyness(inside: Ints, examples: int, outside: Ints, outsiders: int) -> Floats:
    """From how many examples and outsiders have each token: near 1 if only examples do, 0 if none does."""
    keyness = inside / (inside + 1 + outside * (max(examples, 1) / outsiders))
    return np.append(keyness, 0).astype(np.float16)


def _weights(table: dict[Clue, float], clues: Floats) -> Floats:
    weights = np.array([table.get(clue, 0) for clue in Clue], np.float32)
    weights[Clue.FIT] /= clues[:, Clue.FIT].std() + 1e-6
    return weights
