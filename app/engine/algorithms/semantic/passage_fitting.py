"""Fits the model of passages: first to the names and the pile, and then to the labels of whole texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Ints, ranges
from ...decisions.calibration import fit_logistic
from ...encoders import Encode
from ...fitting.dataset import Dataset
from ...fitting.folds import all_rows, rows_outside
from ...fitting.multiple_instance import fit_corrections, pool
from ...parallel import in_parallel
from ...text.passages import Passages
from .heads import LinearHead
from .passage_model import Embedded, PassageModel, blend_features
from .passage_prior import fit_prior
from .prototypes import Names
from .space import Space

# Beyond these, examples are so many that whole texts teach about as much, at a fraction of the cost.
_MOST_CHARACTERS, _MOST_SCORES = 600_000, 500_000  # the second is passages times categories
_MOST_PILE_CHARACTERS = 300_000
_PASSAGES_OF_EACH, _CHARACTERS_OF_EACH = 30, 2_000  # of a text of the pile, and about their length

_BY_PASSAGES, _BY_BOTH = [1, 0, 0], [0.8, 0.25, 0]  # the weights of `blend_features` before any is fitted
_BLEND_PENALTY = 20.0


class FittedPassages(NamedTuple):
    model: PassageModel
    held_out: Floats  # (rows of the folds, categories) likelihoods


def fit_passages(
    dataset: Dataset, names: Names, folds: list[Ints], of_whole: Floats | None, space: Space, encode: Encode
) -> FittedPassages | None:
    """None where passages are not worth reading. `of_whole` has held-out likelihoods, if they are fitted."""
    if not dataset.multi_label or sum(map(len, dataset.texts)) > _MOST_CHARACTERS:
        return None
    passages = Passages.of(dataset.texts)
    if len(passages.texts) * dataset.labels.width > _MOST_SCORES:
        return None
    prior, centre = fit_prior(_embed_pile([*dataset.texts, *dataset.pile], space, encode), names)

    lengths, vectors = (
        passages.lengths,
        Embedded.of(dataset.texts, passages, space, encode).in_context(centre),
    )
    prior_odds = vectors @ prior.weights + prior.bias
    truth = dataset.labels.to_dense()
    is_known = 1 - dataset.unknowns.to_dense() if dataset.unknowns else np.ones_like(truth)

    def fit_without(held: Ints) -> LinearHead:
        rows = rows_outside(dataset.folds, held)
        if not len(rows):
            return prior
        places = ranges(passages.starts[rows], lengths[rows])
        weights, bias = fit_corrections(
            vectors[places], prior_odds[places], lengths[rows], truth[rows], is_known[rows]
        )
        return LinearHead(prior.weights + weights, prior.bias + bias)

    whole, *without = in_parallel(fit_without, [all_rows([]), *folds])
    held, pooled = all_rows(folds), np.empty_like(truth)
    for rows, head in zip(folds, without, strict=True):
        places = ranges(passages.starts[rows], lengths[rows])
        pooled[rows], _ = pool(vectors[places] @ head.weights + head.bias, lengths[rows])

    if of_whole is None:
        blend, of_whole = np.array([_BY_PASSAGES] * 2, np.float32), pooled[held] * 0
    else:
        features, has_several = blend_features(pooled[held], of_whole), lengths[held, None] > 1
        kinds = [(is_known[held] > 0) & (has_several == kind) for kind in (False, True)]
        blend = np.array([_fit_blend(features[each], truth[held][each] > 0) for each in kinds], np.float32)
    model = PassageModel(space, LinearHead(whole.weights, -centre @ whole.weights), whole.bias, blend)
    return FittedPassages(model, model.blended(pooled[held], of_whole, lengths[held]))


def _embed_pile(texts: Sequence[str], space: Space, encode: Encode) -> Embedded:
    """The openings of the first texts. Their labels are not used, so all folds share them."""
    sizes = np.cumsum([min(len(text), _CHARACTERS_OF_EACH) for text in texts])
    texts = texts[: int(sizes.searchsorted(_MOST_PILE_CHARACTERS))]
    return Embedded.of(texts, Passages.of(texts, _PASSAGES_OF_EACH), space, encode)


def _fit_blend(features: Floats, outcomes: Flags) -> Floats:
    return fit_logistic(features, outcomes, _BLEND_PENALTY * np.eye(len(_BY_BOTH)), np.array(_BY_BOTH))
