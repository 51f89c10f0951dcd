"""Turns scores into likelihoods that held-out documents bear out."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ..arrays import Flags, Floats, Ints, best_columns, sigmoid, softmax, unit_rows
from ..rows import Rows

_UNTESTED_INVERSE_TEMPERATURE = 0.5  # when nothing could be held out
_ENOUGH_SCORES = 600_000  # to fit a few weights; more only cost time
# How many examples someone has typed says little about how common a category is, until they are many.
# So each category is weighed as if it had this many more, and a tiny one as if it had at least the second.
_IMAGINED_EXAMPLES, _SMALLEST_WEIGHED = 100, 5
_MOST_CLAIMED = 5  # of the other categories' examples, by a category that has none
_LEAST_WEIGHT = 0.05  # however poor a small sample looks, a higher score must mean a higher likelihood

# With several categories a document.
_CANDIDATES = 12  # of each document's categories are fitted
_KNEE_QUANTILE = 0.2  # of the documents' best scores

_TOLERANCE, _MOST_STEPS = 0.004, 40  # of Newton's method, whose weights are about 1


class _Prior(NamedTuple):
    """How firmly weights stay put until the documents disagree."""

    ratio: float  # those of the scores, in their expected ratio
    shrinkage: float  # the same, at zero
    others: float  # those of further features, at zero


_SOFTMAX_PRIOR = _Prior(ratio=15.0, shrinkage=0.001, others=0.3)
_SIGMOID_PRIOR = _Prior(ratio=2.0, shrinkage=0.1, others=2.0)
_OFFSET_SHRINKAGE = 0.02  # slight, since most candidates may well be false

# Gives a convex function's value, gradient and curvature at a point.
Objective = Callable[[Floats], tuple[float, Floats, Floats]]


class SoftmaxCalibration(Struct, frozen=True, tag=True):
    """Likelihoods that sum to 1, for one category a document."""

    inverse_temperature: float
    offsets: Floats  # (categories,)

    def apply(self, scores: Floats) -> Floats:
        return softmax(scores * self.inverse_temperature + self.offsets)


class SigmoidCalibration(Struct, frozen=True, tag=True):
    """A separate likelihood for each category, for several categories a document."""

    inverse_temperature: float
    offsets: Floats  # (categories,)
    rivalry: float = 0.0  # the weight of the document's best score
    # Above this score, the slope changes by `bend`: people leave out even apt categories.
    knee: float = 0.0
    bend: float = 0.0

    def apply(self, scores: Floats) -> Floats:
        odds = np.maximum(scores, self.knee)
        odds *= self.bend
        odds += scores * self.inverse_temperature
        odds += self.rivalry * scores.max(axis=1, keepdims=True)
        odds += self.offsets
        return sigmoid(odds)


Calibration = SoftmaxCalibration | SigmoidCalibration


def calibrate(
    scores: Floats, truth: Rows, sizes: Ints, multi_label: bool, unknowns: Rows | None = None
) -> Calibration:
    """From held-out (documents, categories) scores and true labels, and the size of each category."""
    if not len(scores) or not np.ptp(scores, axis=1).any():
        return (SigmoidCalibration if multi_label else SoftmaxCalibration)(
            _UNTESTED_INVERSE_TEMPERATURE, np.zeros(len(sizes), np.float32)
        )
    if multi_label:
        return _fit_sigmoid_calibration(scores, truth, sizes, unknowns)
    (inverse_temperature,), offsets = _fit_softmax_calibration([scores], truth, sizes, [1])
    return SoftmaxCalibration(inverse_temperature, offsets)


def with_rare_categories(
    calibration: Calibration, scores: Floats, truth: Rows, unconsidered: Rows | None
) -> Calibration:
    """Lowers each category that no held-out document has, until it claims only a few of them.

    Those documents show how rare it is at most, unless the person could not choose it for them.
    """
    is_absent = truth.column_counts() == 0
    if truth.height <= _MOST_CLAIMED or not is_absent.any():
        return calibration
    likelihoods = calibration.apply(scores)
    own = likelihoods[:, is_absent]
    rivals = (
        likelihoods[:, ~is_absent].max(axis=1, keepdims=True)
        if isinstance(calibration, SoftmaxCalibration)
        else 1 - own
    )
    leads = np.log(own + 1e-30) - np.log(rivals + 1e-30)  # (documents, absent categories)
    if unconsidered:
        leads[unconsidered.keep_columns(is_absent).to_dense() > 0] = 0
    offsets = calibration.offsets.copy()
    offsets[is_absent] -= np.sort(leads, axis=0)[-1 - _MOST_CLAIMED].clip(min=0)
    return replace(calibration, offsets=offsets)


def _fit_softmax_calibration(
    parts: Sequence[Floats], truth: Rows, sizes: Ints, expected: Sequence[float]
) -> tuple[list[float], Floats]:
    """A weight for each (documents, categories) array of scores, and offsets, that give the best softmax.

    The offsets undo a learner's leaning towards large categories, which would get every doubtful text.
    """
    rows = np.arange(0, truth.height, parts[0].size // _ENOUGH_SCORES + 1)
    targets = truth.take(rows).to_dense()
    smallness = -_log_sizes(sizes).astype(np.float32)
    features = np.stack([*(scores[rows] for scores in parts), np.broadcast_to(smallness, targets.shape)])
    features -= features.mean(axis=2, keepdims=True)  # (features, documents, categories)
    spreads = np.append(features[:-1].std(axis=(1, 2)) + 1e-12, [1]).astype(np.float32)
    features /= spreads[:, None, None]

    targets *= (1 + _IMAGINED_EXAMPLES / np.maximum(sizes, _SMALLEST_WEIGHED)).astype(np.float32)
    targets *= len(rows) / targets.sum()
    # One imagined document with a random category keeps a small, faultless sample from claiming certainty.
    belief = 1 - 1 / (len(rows) + 1)
    penalty = _penalty(expected, _SOFTMAX_PRIOR, len(features))

    objective = _softmax_objective(features, targets, penalty, np.zeros(len(features)), belief)
    weights = _minimise(objective, np.array([2 / len(parts)] * len(parts) + [0]))
    offsets = smallness * max(float(weights[-1]), 0)
    return (np.maximum(weights, _LEAST_WEIGHT) / spreads)[:-1].tolist(), offsets


def fit_softmax(features: Floats, targets: Floats, penalty: Floats, expected: Floats) -> Floats:
    """A weight for each of (features, documents, categories), penalised for leaving the `expected` one."""
    centred = features - features.mean(axis=2, keepdims=True)
    return _minimise(_softmax_objective(centred, targets, penalty, expected, 1.0), expected)


def _softmax_objective(
    features: Floats, targets: Floats, penalty: Floats, expected: Floats, belief: float
) -> Objective:
    """Cross-entropy, for features that are centred over the categories. The targets count `belief` times."""
    flat, emphasis = features.reshape(len(features), -1), targets.sum(axis=1)
    earned = flat @ targets.ravel() * belief

    def objective(weights: Floats) -> tuple[float, Floats, Floats]:
        blended = (weights.astype(np.float32) @ flat).reshape(targets.shape)
        shares = softmax(blended)
        loss = emphasis @ (blended.max(axis=1) - np.log(shares.max(axis=1))) - weights @ earned
        weighted = features * (shares * emphasis[:, None])
        totals = weighted.sum(axis=2)
        curvature = weighted.reshape(flat.shape) @ flat.T - (totals / emphasis) @ totals.T
        pull = penalty @ (weights - expected)
        loss += (weights - expected) @ pull / 2
        return float(loss), totals.sum(axis=1) - earned + pull, curvature + penalty

    return objective


def _fit_sigmoid_calibration(
    scores: Floats, truth: Rows, sizes: Ints, unknowns: Rows | None
) -> SigmoidCalibration:
    """A logistic regression on each document's likeliest categories."""
    columns = best_columns(scores, _CANDIDATES)
    own = np.take_along_axis(scores, columns, axis=1)
    knee, spread = float(np.quantile(own[:, 0], _KNEE_QUANTILE)), float(own.std())
    own = (own - knee) / spread
    log_sizes = _log_sizes(sizes)
    features = [np.minimum(own, 0), np.maximum(own, 0), own[:, :1], log_sizes[columns]]
    below, above, rivalry, by_size, offset = _fit_candidates(features, [1, 1], truth, columns, unknowns)
    below, above, rivalry = below / spread, above / spread, rivalry / spread
    offsets = by_size * log_sizes + offset - knee * (above + rivalry)
    return SigmoidCalibration(below, offsets.astype(np.float32), rivalry, knee, above - below)


def blend_weights(
    parts: Sequence[Floats],
    truth: Rows,
    sizes: Ints,
    multi_label: bool,
    expected: Sequence[float],
    unknowns: Rows | None = None,
) -> list[float]:
    """The best weight for each of several (documents, categories) arrays of scores."""
    weights, _ = _fit_softmax_calibration(parts, truth, sizes, expected)
    if not multi_label:
        return weights
    columns = best_columns(blend_scores(weights, parts), _CANDIDATES)
    own = [np.take_along_axis(scores, columns, axis=1) for scores in parts]
    spreads = [float(scores.std()) + 1e-12 for scores in own]
    own = [(scores - scores.mean()) / spread for scores, spread in zip(own, spreads, strict=True)]
    features = [*own, *(scores[:, :1] for scores in own), _log_sizes(sizes)[columns]]
    fitted = _fit_candidates(features, expected, truth, columns, unknowns)
    return [weight / spread for weight, spread in zip(fitted, spreads, strict=False)]


def blend_scores(weights: Sequence[float], parts: Sequence[Floats]) -> Floats:
    blended = np.zeros_like(parts[0])
    for weight, scores in zip(weights, parts, strict=True):
        blended += weight * scores
    return blended


def _fit_candidates(
    parts: list[Floats], expected: Sequence[float], truth: Rows, columns: Ints, unknowns: Rows | None
) -> list[float]:
    """Weights, then an offset, that predict which `columns` are true. The first parts are scores."""
    scores = len(expected)
    features = np.stack(np.broadcast_arrays(*parts, np.ones(columns.shape)), axis=-1).reshape(
        columns.size, -1
    )
    rows = np.arange(truth.height)[:, None]
    wanted = truth.has(rows, columns).ravel()
    if unknowns:
        is_known = ~unknowns.has(rows, columns).ravel()
        features, wanted = features[is_known], wanted[is_known]
    penalty = _penalty(expected, _SIGMOID_PRIOR, features.shape[1])
    penalty[-1, -1] = _OFFSET_SHRINKAGE
    weights = fit_logistic(features, wanted, penalty, np.zeros(features.shape[1])).tolist()
    return [max(weight, _LEAST_WEIGHT) for weight in weights[:scores]] + list(weights[scores:])


def fit_logistic(features: Floats, outcomes: Flags, penalty: Floats, expected: Floats) -> Floats:
    """Logistic regression, with a (features, features) penalty on leaving the `expected` weights."""

    def objective(weights: Floats) -> tuple[float, Floats, Floats]:
        odds = features @ weights
        likelihoods, pull = sigmoid(odds), penalty @ (weights - expected)
        loss = np.logaddexp(0, odds).sum() - odds @ outcomes + (weights - expected) @ pull / 2
        curvature = (features.T * (likelihoods - likelihoods**2)) @ features
        return float(loss), features.T @ (likelihoods - outcomes) + pull, curvature + penalty

    return _minimise(objective, expected)


def _log_sizes(sizes: Ints) -> Floats:
    """Beside the mean size. A category with no examples counts as one of that size."""
    log_sizes: Floats = np.log(np.maximum(sizes, 1) / sizes[sizes > 0].mean()) * (sizes > 0)
    return log_sizes


def _penalty(expected: Sequence[float], prior: _Prior, features: int) -> Floats:
    """Until the documents disagree, the first weights are in the `expected` ratio and the others zero."""
    scores, direction = len(expected), unit_rows(np.array(expected, float))
    penalty = np.diag([prior.ratio + prior.shrinkage] * scores + [prior.others] * (features - scores))
    penalty[:scores, :scores] -= prior.ratio * np.outer(direction, direction)
    return penalty


def _minimise(objective: Objective, point: Floats) -> Floats:
    """Newton's method. A step that does not help is halved."""
    loss, gradient, curvature = objective(point)
    step = np.linalg.lstsq(curvature, gradient)[0]
    for _ in range(_MOST_STEPS):
        if np.abs(step).max() < _TOLERANCE:
            break
        new_loss, gradient, curvature = objective(point - step)
        if new_loss < loss:
            point, loss, step = point - step, new_loss, np.linalg.lstsq(curvature, gradient)[0]
        else:
            step /= 2
    return point
