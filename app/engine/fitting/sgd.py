"""Learns the weights of a linear model by minibatch AdaGrad, from sparse or dense features."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .. import tuned
from ..arrays import Floats, Ints, shuffled, sigmoid, softmax
from ..rows import Rows

_BATCH_SIZE = 256  # larger batches spend less time on each example, and take fewer steps
_FEWEST_BATCHES = 12  # in a pass; a small set would otherwise take too few steps
# Documents that must lack a newer category: for each that has it, and at most. With none, a news or cooking
# tag that had ten examples was given to nearly every text.
_NEGATIVES_EACH, _ENOUGH_NEGATIVES = 12, 120


class Schedule(NamedTuple):
    passes: int
    rate: float
    margin: float  # by which a true category's score should lead a false one's


class Weights(NamedTuple):
    by_feature: Floats  # (features, categories)
    bias: Floats  # (categories,)


def fit_weights(
    features: Rows | Floats,
    labels: Rows,
    multi_label: bool,
    schedule: Schedule,
    counts_as: Floats | None = None,
    unknowns: Rows | None = None,
) -> Weights:
    """Minimises the logistic loss with a margin. Stopping after a few passes regularises it.

    Each feature has one step size for all categories, and a batch touches only the features that it has.
    `counts_as` weighs each document, and its `unknowns` are categories that it neither has nor lacks.
    """
    width = features.width if isinstance(features, Rows) else features.shape[1]
    weights = np.zeros((width, labels.width), np.float32)
    bias = np.full(labels.width, -np.log(labels.width) if multi_label else 0, np.float32)
    if not labels.height:
        return Weights(weights, bias)
    history, bias_history = np.full(width, tuned.WORDS_DAMPING, np.float32), tuned.WORDS_DAMPING
    emphasis = labels.column_counts()[labels.columns] ** -tuned.WORDS_CLASS_BALANCE
    targets = labels.with_values((emphasis / emphasis.mean()).astype(np.float32))
    slope = _sigmoid_slope if multi_label else _softmax_slope
    stand_in = _stand_in_weights(labels, unknowns) if unknowns else np.zeros(0)

    for rows, rate in _batches(labels.height, schedule):
        used, batch = _batch(features, rows)
        touched = weights.take(used, axis=0)
        errors = slope(batch @ touched + bias, targets.take(rows), schedule.margin)  # (rows, categories)
        if unknowns:
            unknown = unknowns.take(rows)
            errors[unknown.owners, unknown.columns] *= stand_in[unknown.columns]
        if counts_as is not None:
            errors *= counts_as[rows, None]
        gradient = batch.T @ errors  # (used, categories)
        history[used] = squares = history[used] + np.einsum("ij,ij->i", gradient, gradient)
        gradient *= (rate / np.sqrt(squares))[:, None]
        touched -= gradient
        weights[used] = touched
        bias_gradient = tuned.WORDS_BIAS_FEATURE * errors.sum(axis=0)
        bias_history += float(bias_gradient @ bias_gradient)
        bias -= tuned.WORDS_BIAS_FEATURE * rate / bias_history**0.5 * bias_gradient
    return Weights(weights, bias)


def _stand_in_weights(labels: Rows, unknowns: Rows) -> Floats:
    """(categories,) how much a document that leaves a category open counts as one that lacks it.

    That is nothing, once enough documents are known to lack it. Without any, every text would be given it.
    """
    positives, left_open = labels.column_counts(), unknowns.column_counts()
    missing = np.minimum(_NEGATIVES_EACH * positives, _ENOUGH_NEGATIVES) - (
        labels.height - positives - left_open
    )
    weights: Floats = np.clip(missing / np.maximum(left_open, 1), 0, 1)
    return weights


def _batches(count: int, schedule: Schedule) -> Iterator[tuple[Ints, float]]:
    """Each batch's rows and its rate, which falls evenly to zero."""
    size = min(_BATCH_SIZE, count // _FEWEST_BATCHES + 1)
    for done in range(schedule.passes):
        order = shuffled(count, seed=done)
        for start in range(0, count, size):
            elapsed = (done + start / count) / schedule.passes
            yield order[start : start + size], schedule.rate * (1 - elapsed)


def _batch(features: Rows | Floats, rows: Ints) -> tuple[Ints, Any]:
    """The features that these rows have, and the (rows, those features) matrix."""
    if isinstance(features, Rows):
        used, batch = features.take(rows).compacted()
        return used, batch.to_scipy()
    return np.arange(features.shape[1]), features[rows]


def _softmax_slope(scores: Floats, targets: Rows, margin: float) -> Floats:
    true = targets.owners, targets.columns
    scores[true] -= margin
    errors = softmax(scores)
    errors *= np.bincount(true[0], targets.values, len(scores)).astype(np.float32)[:, None]
    errors[true] -= targets.values
    return errors


def _sigmoid_slope(scores: Floats, targets: Rows, margin: float) -> Floats:
    true = targets.owners, targets.columns
    scores[true] -= margin
    errors = sigmoid(scores + margin / 2)
    errors[true] = (errors[true] - 1) * targets.values
    return errors
