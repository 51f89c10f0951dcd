"""Fits a `Scope` to held-out examples, to everyday sentences and examples of "none", and to spot checks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Ints
from .calibration import fit_logistic
from .out_of_scope import Cohort, Negatives, Scope, ScopeFeature, weigh
from .thresholds import NEVER, checked_threshold

# Fitted once, to the training files of seven sets, with some of their categories and other sets' texts as
# the negatives. The weight of the best score is for each standard deviation of it.
_BY_WORDS = {ScopeFeature.WORDS: 7.0, ScopeFeature.FIT: 1.1}
_BY_EXAMPLES = {
    ScopeFeature.FIT: 1.4,
    ScopeFeature.NEAREST: 10.0,
    ScopeFeature.NEGATIVE: -5.0,
    ScopeFeature.NONE_LEAD: -40.0,
}
_BY_NAMES = {
    ScopeFeature.FIT: 0.9,
    ScopeFeature.NEAREST: 4.0,
    ScopeFeature.NAMED: 6.0,
    ScopeFeature.NEGATIVE: -2.0,
    ScopeFeature.NONE_LEAD: -40.0,
}
_NAMED_BELOW = 3  # examples; such a category is known mostly by its name

ALWAYS = -1e30  # a threshold that everything reaches
FEWEST_HELD_OUT = 8  # with fewer, only the everyday sentences and the pile say where to cut
_FEWEST_CHECKED = 30  # answers of spot checks, for them to set the thresholds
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
# Words settle a text alone only if they are more familiar than this share of examples', and than this.
_UNFAMILIAR_WORDS_SHARE, _LEAST_FAMILIAR_WORDS = 0.1, 0.4
_LEAST_SETTLED_RIGHT = 0.95  # of a spot check's texts that the words would settle


class ScopeInputs(NamedTuple):
    """(texts, features) arrays, each from a model in which the text has had no part."""

    inside: Floats  # held-out examples
    everyday: Floats
    nones: Floats  # examples of "none"
    pile: Floats  # some uncategorised texts, unless the examples are many
    keyness: Floats  # for the finished model, and so are
    negatives: Negatives | None  # these, if it has an encoder
    cohorts: Sequence[Cohort] = ()


class CheckedRows(NamedTuple):
    """The answers of spot checks: a random sample of the real texts."""

    inside: Floats  # (texts, features) of those that have a category
    right: Flags  # for each of those, whether it was ranked first
    nones: Floats  # (texts, features)

    @property
    def is_enough(self) -> bool:
        return len(self.inside) + len(self.nones) >= _FEWEST_CHECKED and len(self.inside) > 1


class _Cut(NamedTuple):
    weights: Floats  # (features,)
    threshold: float


def familiar_words_threshold(features: ScopeInputs) -> float:
    """From which the words of a text may answer it without the encoder."""
    if not len(features.inside):
        return NEVER
    lowest = float(np.quantile(features.inside[:, ScopeFeature.WORDS], _UNFAMILIAR_WORDS_SHARE))
    return max(lowest, _LEAST_FAMILIAR_WORDS)


def forbids_settling(check: CheckedRows, settled: Flags) -> bool:
    """Words cannot tell near misses. `settled` is for the checked texts with a category, then the others."""
    right = np.append(check.right, np.zeros(len(check.nones), bool))[settled]
    is_poor = right.sum() < _LEAST_SETTLED_RIGHT * len(right)
    return check.is_enough and bool(is_poor or len(check.nones) >= _FEWEST_CHECKED_NONES)


def fit_scope(
    features: ScopeInputs, check: CheckedRows, sizes: Ints, targets: list[float], words_from: float
) -> tuple[Scope, list[float]]:
    """Also the familiarity that a sure answer needs for each target. `sizes` are the categories'."""
    scope, familiar_from = (
        _cut_by_examples(features, sizes)
        if len(features.inside) >= FEWEST_HELD_OUT
        else _cut_by_names(features)
    )
    familiarity, thresholds = scope.weights, [familiar_from] * len(targets)

    if check.is_enough:
        both, right = (
            np.vstack([check.inside, check.nones]),
            np.append(check.right, np.zeros(len(check.nones), bool)),
        )
        familiarity, even = _fit_odds(both, right, scope.weights)
        odds = weigh(both, familiarity) - even
        thresholds = [checked_threshold(odds, right, target) + even for target in targets]
        if len(check.nones) >= _FEWEST_CHECKED_NONES:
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


def measure_keyness(inside: Ints, examples: int, outside: Floats) -> Floats:
    """Near 1 for a token that only examples have, and 0 for one that none has.

    `inside` counts the examples that have each token, and `outside` is the share of negatives that do.
    """
    keyness = inside / (inside + 1 + outside * examples)
    return np.append(keyness, 0).astype(np.float16)


def _cut_by_examples(features: ScopeInputs, sizes: Ints) -> tuple[_Cut, float]:
    """Where the scope ends, and where familiar texts begin."""
    encoded = features.negatives is not None
    named = encoded and np.quantile(sizes, 0.1, method="lower") < _NAMED_BELOW
    weights = _weights(_BY_NAMES if named else _BY_EXAMPLES if encoded else _BY_WORDS, features.inside)
    own = weigh(features.inside, weights)

    lowest = _low_quantile(own, float(np.interp(len(own), _EXAMPLES, _REFUSED_SHARES)))
    share = _NEGATIVES_REFUSED_BY_NAMES if named else _NEGATIVES_REFUSED
    enough = max(
        float(np.quantile(weigh(each, weights), share))
        for each in (features.everyday, features.nones)
        if len(each)
    )
    room = max(lowest - enough, 0) * (_ROOM_BY_MEANING if encoded else _ROOM_BY_WORDS)

    is_likely = features.inside[:, ScopeFeature.ODDS] >= _LIKELY_ODDS
    likely = own[is_likely] if is_likely.sum() >= FEWEST_HELD_OUT else own
    return _Cut(weights, lowest - room), _low_quantile(
        likely, float(np.interp(len(own), _EXAMPLES, _UNFAMILIAR_SHARES))
    )


def _cut_by_names(features: ScopeInputs) -> tuple[_Cut, float]:
    """The same with next to nothing held out, when no answer is sure anyway."""
    if features.negatives is None:
        return _Cut(_weights(_BY_WORDS, features.everyday), ALWAYS), ALWAYS
    weights = _weights(_BY_NAMES, features.everyday)
    everyday = weigh(features.everyday, weights)
    cut = np.quantile(everyday, _NEGATIVES_REFUSED_BY_NAMES)
    if len(features.pile):  # it shows how far above everyday sentences the real texts stand, if they do
        bounds = np.quantile(everyday, [_NEGATIVES_REFUSED_BY_NAMES / 2, _NEGATIVES_REFUSED])
        pile, middle = weigh(features.pile, weights), np.median(everyday)
        cut = np.clip(np.quantile(pile, _REFUSED_SHARES[0]), *bounds)
        excess = np.quantile(pile, 0.95) - middle - _BROAD_NAMES_GAP * everyday.std()
        if (
            excess > 0
        ):  # the names are narrow, so what stands far below the best texts is about something else
            cut = max(cut, middle + _EXCESS_REFUSED * excess)
    return _Cut(weights, float(cut)), ALWAYS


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


def _weights(table: dict[ScopeFeature, float], features: Floats) -> Floats:
    weights = np.array([table.get(feature, 0) for feature in ScopeFeature], np.float32)
    weights[ScopeFeature.FIT] /= features[:, ScopeFeature.FIT].std() + 1e-6
    return weights
