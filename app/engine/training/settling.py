"""Decides which texts the words may answer without the encoder, and treats held-out texts in the same way."""

import numpy as np

from ..algorithms.protocol import Fitted
from ..arrays import Flags
from ..decisions.thresholds import NEVER
from ..scope.features import ScopeFeature
from ..scope.fitting import CheckedRows, ScopeInputs
from .preparation import Prepared
from .scope_inputs import Nones, checked_rows

# Words settle a text alone only if they are more familiar than this share of examples', and than this.
_UNFAMILIAR_WORDS_SHARE, _LEAST_FAMILIAR_WORDS = 0.1, 0.4
_LEAST_SETTLED_RIGHT = 0.95  # of a spot check's texts that the words would settle


def settle_held_out(
    prepared: Prepared, fitted: Fitted, features: ScopeInputs, nones: Nones
) -> tuple[Fitted, Nones, float]:
    """Held-out texts are settled by their words as new ones will be, unless a spot check speaks against it.

    Also how familiar the words must be for that.
    """
    dataset, held, settle = prepared.dataset, fitted.held, fitted.predictor.settle
    texts = [dataset.texts[row] for row in held.tolist()]

    def settled_from(least: float) -> tuple[Fitted, Nones, float]:
        inside = settle(fitted.predictions, texts, features.inside[:, ScopeFeature.WORDS] >= least)
        outside = settle(nones.predictions, nones.texts, features.nones[:, ScopeFeature.WORDS] >= least)
        return fitted._replace(predictions=inside), nones._replace(predictions=outside), least

    quick, quick_nones, words_from = settled_from(_familiar_words_threshold(features))
    inside, outside = quick.predictions.settled, quick_nones.predictions.settled
    if inside is not None and outside is not None:
        is_right = dataset.labels.has(held, quick.predictions.likelihoods.argmax(axis=1))
        checked = np.append(inside[np.isin(held, prepared.sampled)], outside[nones.sampled])
        if forbids_settling(checked_rows(prepared, held, is_right, features, nones), checked):
            return settled_from(NEVER)
    return quick, quick_nones, words_from


def forbids_settling(check: CheckedRows, settled: Flags) -> bool:
    """Words cannot tell near misses. `settled` is for the checked texts with a category, then the others."""
    right = np.append(check.right, np.zeros(len(check.nones), bool))[settled]
    is_poor = right.sum() < _LEAST_SETTLED_RIGHT * len(right)
    return check.is_enough and bool(is_poor or check.has_nones)


def _familiar_words_threshold(features: ScopeInputs) -> float:
    if not len(features.inside):
        return NEVER
    lowest = float(np.quantile(features.inside[:, ScopeFeature.WORDS], _UNFAMILIAR_WORDS_SHARE))
    return max(lowest, _LEAST_FAMILIAR_WORDS)
