"""Fits a `Scope` to held-out examples, to everyday sentences and examples of "none", and to spot checks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...records.checks import ANSWERS_FOR_SURE
from .. import tuned
from ..arrays import Flags, Floats
from ..decisions.calibration import fit_logistic
from ..decisions.thresholds import checked_threshold
from .features import Cohort, Negatives, ScopeFeature
from .model import Scope, weigh

_NONE_LEAD_WEIGHT = -40.0  # so that an example of "none" that is nearer than any category decides
ALWAYS = -1e30  # a threshold that everything reaches
FEWEST_HELD_OUT = 8  # with fewer, only the everyday sentences and the pile say where to cut
_FEWEST_CHECKED_NONES = 3  # for them to say where the scope ends

# By the number of held-out examples: the share of them that may be refused, and the share of those with a
# likely answer that is too unusual to be sure. Few examples leave more of what lies near them uncovered, and
# are mostly typed to be clear, which real texts are not.
_EXAMPLES = (300, 750, 3_000)
_REFUSED_SHARES = (0.02, 0.015, 0.008)
_UNFAMILIAR_SHARES = (0.3, 0.07, 0.004)
_LIKELY_ODDS = 2.2  # a likelihood of 0.9

# The share of negatives that it is enough to refuse. Broad names, such as "travel", fit many everyday texts.
_NEGATIVES_REFUSED, _NEGATIVES_REFUSED_BY_NAMES = 0.8, 0.3
# Standard deviations by which a pile's best texts stand above everyday ones when names are broad, and the
# share of any more that is refused. Chosen on piles with off-topic halves and with unnamed subjects.
_BROAD_NAMES_GAP, _EXCESS_REFUSED = 4, 1 / 3
# Where examples stand far above the negatives, real texts are given this much of the room between. Words
# need more than embeddings, since one slip of the pen makes a word unknown.
_ROOM_BY_WORDS, _ROOM_BY_MEANING = 0.7, 0.35


class ScopeInputs(NamedTuple):
    """(texts, features) arrays, each from a model in which the text has had no part."""

    inside: Floats  # held-out examples
    everyday: Floats
    nones: Floats  # examples of "none"
    pile: Floats  # some uncategorised texts, unless the examples are many
    keyness: Floats  # for the finished model, and so are
    negatives: Negatives | None  # these, if it has an encoder
    cohorts: Sequence[Cohort] = ()
    has_subjects: bool = True  # false if the categories are tones, which a text on any subject has


class CheckedRows(NamedTuple):
    """The answers of spot checks: a random sample of the real texts."""

    inside: Floats  # (texts, features) of those that have a category
    right: Flags  # for each of those, whether it was ranked first
    nones: Floats  # (texts, features)

    @property
    def is_enough(self) -> bool:
        return len(self.inside) + len(self.nones) >= ANSWERS_FOR_SURE and len(self.inside) > 1

    @property
    def has_nones(self) -> bool:
        return len(self.nones) >= _FEWEST_CHECKED_NONES


class _Cut(NamedTuple):
    weights: Floats  # (features,)
    threshold: float


def fit_scope(
    features: ScopeInputs, check: CheckedRows, targets: list[float], words_from: float
) -> tuple[Scope, list[float]]:
    """Also the familiarity that a sure answer needs for each target."""
    if len(features.inside) >= FEWEST_HELD_OUT:
        weights = _weights(features.inside, features.negatives)
        scope = _Cut(weights, _threshold_by_examples(features, weights))
        familiar_from = familiarity_bar(
            weigh(features.inside, weights), features.inside[:, ScopeFeature.ODDS]
        )
    else:  # no answer is sure then
        weights = _weights(features.everyday, features.negatives)
        weights[ScopeFeature.FIT] = 0  # without examples, the best score tells little of the scope
        scope, familiar_from = _Cut(weights, _threshold_by_names(features, weights)), ALWAYS
    familiarity, thresholds = scope.weights, [familiar_from] * len(targets)

    if check.is_enough:
        both, right = (
            np.vstack([check.inside, check.nones]),
            np.append(check.right, np.zeros(len(check.nones), bool)),
        )
        familiarity, even = _fit_odds(both, right, scope.weights)
        odds = weigh(both, familiarity) - even
        thresholds = [checked_threshold(odds, right, target) + even for target in targets]
        if check.has_nones:
            # A text is refused if it is likelier to fit no category than to be given the right one.
            decisive = np.vstack([check.inside[check.right], check.nones])
            scope = _fit_odds(decisive, np.arange(len(decisive)) < check.right.sum(), scope.weights)
        else:
            lowest = _low_quantile(weigh(check.inside, scope.weights), _REFUSED_SHARES[0])
            scope = scope._replace(threshold=min(scope.threshold, lowest))

    return Scope(
        keyness=features.keyness,
        familiar_words_from=words_from,
        negatives=features.negatives,
        scope_weights=scope.weights,
        in_scope_from=scope.threshold,
        familiarity_weights=familiarity,
        cohorts=list(features.cohorts),
    ), thresholds


def _threshold_by_examples(features: ScopeInputs, weights: Floats) -> float:
    """Below nearly all held-out examples, and lower still if the negatives are far below those."""
    own = weigh(features.inside, weights)
    lowest = _low_quantile(own, float(np.interp(len(own), _EXAMPLES, _REFUSED_SHARES)))
    enough = max(
        float(np.quantile(weigh(each, weights), _NEGATIVES_REFUSED))
        for each in (features.everyday, features.nones)
        if len(each)
    )
    return lowest - max(lowest - enough, 0) * (_ROOM_BY_MEANING if features.negatives else _ROOM_BY_WORDS)


def _threshold_by_names(features: ScopeInputs, weights: Floats) -> float:
    """Among the everyday sentences. A pile shows how far above them the real texts stand, if they do."""
    if not features.negatives or not (features.has_subjects or len(features.nones)):
        return ALWAYS
    everyday, pile = weigh(features.everyday, weights), weigh(features.pile, weights)
    if not len(pile):
        return float(np.quantile(everyday, _NEGATIVES_REFUSED_BY_NAMES))
    bounds = np.quantile(everyday, [_NEGATIVES_REFUSED_BY_NAMES / 2, _NEGATIVES_REFUSED])
    cut, middle = float(np.clip(np.quantile(pile, _REFUSED_SHARES[0]), *bounds)), float(np.median(everyday))
    # Where names are narrow, what stands far below the pile's best texts is about something else.
    excess = float(np.quantile(pile, 0.95) - middle - _BROAD_NAMES_GAP * everyday.std())
    return max(cut, middle + _EXCESS_REFUSED * excess) if excess > 0 else cut


def familiarity_bar(own: Floats, odds: Floats) -> float:
    """What a sure answer needs, from the familiarity and the log odds of held-out answers."""
    is_likely = odds >= _LIKELY_ODDS
    likely = own[is_likely] if is_likely.sum() >= FEWEST_HELD_OUT else own
    return _low_quantile(likely, float(np.interp(len(own), _EXAMPLES, _UNFAMILIAR_SHARES)))


def _fit_odds(features: Floats, outcomes: Flags, usual: Floats) -> _Cut:
    """Weights that give the log odds of an outcome, and the sum at which the odds are even.

    A hundred answers cannot fit every weight, so they only correct the `usual` ones.
    """
    free = [ScopeFeature.ODDS, ScopeFeature.WORDS, ScopeFeature.NEGATIVE, ScopeFeature.NONE_LEAD]
    directions = np.vstack([usual, np.eye(len(ScopeFeature))[free]])  # (inputs, features)
    spreads, centre = (features @ directions.T).std(axis=0), features.mean(axis=0)
    directions *= np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 1e-4)[:, None]
    inputs = np.column_stack([(features - centre) @ directions.T, np.ones(len(features))])
    # For the usual sum, each free feature and the offset: the weight expected, and how firmly.
    expected, firmness = np.array([1.5, 1, 0, 0, 0, 0]), np.array([1, 1, 3, 3, 3, 0.05])
    fitted = fit_logistic(inputs, outcomes, np.diag(firmness), expected)
    weights = fitted[:-1] @ directions
    return _Cut(weights.astype(np.float32), float(centre @ weights - fitted[-1]))


def _low_quantile(values: Floats, share: float) -> float:
    """A sample that is too small to reach so far down is taken to have a normal distribution."""
    seen = float(np.quantile(values, share))
    if len(values) * share >= 2:
        return seen
    from statistics import NormalDist

    spread = float(values.std(ddof=1)) * (1 + 1 / len(values)) ** 0.5
    return min(float(values.mean()) + NormalDist().inv_cdf(share) * spread, seen)


def _weights(features: Floats, negatives: Negatives | None) -> Floats:
    """An encoder understands new words, so with one they do not count against a text."""
    weights = np.zeros(len(ScopeFeature), np.float32)
    weights[ScopeFeature.WORDS] = 0 if negatives else tuned.SCOPE_WORDS
    weights[ScopeFeature.FIT] = tuned.SCOPE_FIT / (features[:, ScopeFeature.FIT].std() + 1e-6)
    weights[ScopeFeature.NEAREST] = tuned.SCOPE_NEAREST
    weights[ScopeFeature.NAMED] = tuned.SCOPE_NAMED
    weights[ScopeFeature.NEGATIVE] = tuned.SCOPE_NEGATIVE
    weights[ScopeFeature.NONE_LEAD] = _NONE_LEAD_WEIGHT
    return weights
