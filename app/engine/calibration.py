"""Turns an algorithm's scores into likelihoods that held-out documents bear out."""

import numpy as np
from msgspec import Struct

from .arrays import Floats, best_columns, sigmoid, softmax
from .rows import Rows

_UNTESTED_SHARPNESS = 4.0  # for scores between 0 and 1, when nothing could be held out
_CANDIDATES = 12  # of each document's categories; the rest are too unlikely to teach anything
_ENOUGH_SCORES = 600_000


class Calibration(Struct, frozen=True):
    """With one category a document, softmax(sharpness * score).

    With several, sigmoid(sharpness * score + rivalry * the document's best score + the category's offset).
    """

    sharpness: float
    rivalry: float = 0.0
    offsets: Floats | None = None  # (categories,), only for several categories a document

    def apply(self, scores: Floats) -> Floats:
        sharpened = scores * np.float32(self.sharpness)
        if self.offsets is None:
            return softmax(sharpened)
        sharpened += np.float32(self.rivalry) * scores.max(axis=1, keepdims=True)
        sharpened += self.offsets
        return sigmoid(sharpened)


def calibrate(scores: Floats, truth: Rows, sizes: Floats, multi_label: bool) -> Calibration:
    """From held-out (documents, categories) scores and true labels, and the size of each category."""
    if not len(scores) or not scores.std(axis=1).any():
        offsets = np.full(len(sizes), -_UNTESTED_SHARPNESS / 2, np.float32) if multi_label else None
        return Calibration(_UNTESTED_SHARPNESS, 0.0, offsets)
    rows = np.arange(0, len(scores), scores.size // _ENOUGH_SCORES + 1)
    scores, targets = scores[rows], truth.take(rows).to_dense()
    if multi_label:
        return _fit_sigmoid(scores, targets, sizes)
    return Calibration(_fit_sharpness(scores, targets / targets.sum(axis=1, keepdims=True)))


def _fit_sharpness(scores: Floats, targets: Floats) -> float:
    """Maximum likelihood, by Newton's method inside a shrinking bracket."""
    gaps = scores - scores.max(axis=1, keepdims=True)
    # One imagined document with a random category keeps a small, faultless sample from claiming certainty.
    doubt = 1 / (len(gaps) + 1)
    wanted = float((1 - doubt) * (gaps * targets).sum(axis=1).mean() + doubt * gaps.mean())
    sharpness = -4 / float(gaps.mean())
    low, high = sharpness / 20, sharpness * 100
    for _ in range(30):
        weighted = softmax(gaps * np.float32(sharpness)) * gaps
        means = weighted.sum(axis=1)
        slope = float(means.mean()) - wanted
        curvature = float((np.einsum("ij,ij->i", weighted, gaps) - means**2).mean())
        low, high = (low, sharpness) if slope > 0 else (sharpness, high)
        step = sharpness - slope / max(curvature, 1e-30)
        previous, sharpness = sharpness, step if low <= step <= high else (low * high) ** 0.5
        if abs(sharpness - previous) < 0.002 * previous:
            break
    return sharpness


def _fit_sigmoid(scores: Floats, targets: Floats, sizes: Floats) -> Calibration:
    columns = best_columns(scores, _CANDIDATES)
    own = np.take_along_axis(scores, columns, axis=1)
    log_sizes = np.log(sizes / sizes.mean())
    clues = np.stack(np.broadcast_arrays(own, own[:, :1], log_sizes[columns], 1.0), axis=-1).reshape(-1, 4)
    wanted = np.take_along_axis(targets, columns, axis=1).ravel()
    sharpness, rivalry, by_size, offset = fit_logistic(clues, wanted).tolist()
    # However poor a small sample looks, a higher score must never mean a lower likelihood.
    sharpness = max(sharpness, 0.05 / float(own.std()))
    return Calibration(sharpness, rivalry, (by_size * log_sizes + offset).astype(np.float32))


def fit_logistic(clues: Floats, wanted: Floats) -> Floats:
    """The weights of a lightly regularised logistic regression on (cases, clues), by Newton's method."""
    scales = np.sqrt((clues**2).mean(axis=0)) + 1e-9
    clues = clues / scales
    penalty = 0.05 * np.eye(clues.shape[1])
    weights = np.zeros(clues.shape[1])
    for _ in range(25):
        likelihoods = sigmoid(clues @ weights)
        gradient = clues.T @ (likelihoods - wanted) + penalty @ weights
        curvature = (clues.T * (likelihoods * (1 - likelihoods))) @ clues + penalty
        step = np.linalg.solve(curvature, gradient)
        weights -= step
        if np.abs(step).max() < 1e-3:
            break
    weights /= scales
    return weights
