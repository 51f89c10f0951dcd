"""Fits the model of passages: first to the names and the pile, and then to the labels of whole texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....records.pile import FEWEST_TEXTS
from ...arrays import Flags, Floats, Ints, ranges
from ...decisions.calibration import fit_logistic
from ...encoders import Encode
from ...encoders.quantisation import dequantise
from ...fitting.dataset import Dataset
from ...fitting.folds import all_rows, rows_outside
from ...fitting.multiple_instance import fit_corrections, pool
from ...parallel import in_parallel
from ...rows import Rows
from ...text.passages import Passages
from .heads import LinearHead
from .passage_model import CONTEXT, PassageModel, blend_features
from .prototypes import Moments, Names, fit_discriminant
from .self_training import PileGraph, self_train
from .space import Space

# Beyond these, examples are so many that whole texts teach about as much, at a fraction of the cost.
_MOST_CHARACTERS, _MOST_SCORES = 600_000, 500_000  # the second is passages times categories
_MOST_PILE_CHARACTERS, _CHARACTERS_OF_EACH = 300_000, 2_000

# Before any label, the log odds of a passage that leads as far as passages usually do, and of one that does
# not lead at all.
_LEAD_ODDS, _BASE_ODDS = 2.4, -1.5
_USUAL_LEAD, _IMAGINED_PASSAGES = 0.045, 20  # until a pile shows how far its own passages lead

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
    unlabelled = space.embed(_pile_passages([*dataset.texts, *dataset.pile]), encode)
    prior, centre = _fit_prior(unlabelled, names)

    lengths = passages.lengths
    own, context = (dequantise(space.embed(each, encode)[:, 0]) for each in (passages.texts, dataset.texts))
    vectors = own - centre + CONTEXT * (context - centre).repeat(lengths, axis=0)  # (passages, dimensions)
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


def _pile_passages(texts: Sequence[str]) -> list[str]:
    """The different passages of the first texts. Their labels are not used, so all folds share them."""
    openings = [text[:_CHARACTERS_OF_EACH] for text in texts]
    count = np.cumsum([len(text) for text in openings]).searchsorted(_MOST_PILE_CHARACTERS)
    return list(dict.fromkeys(Passages.of(openings[:count]).texts))


def _fit_prior(embeddings: Ints, names: Names) -> tuple[LinearHead, Floats]:
    """The log odds of centred vectors before any label, and the centre.

    Each passage is taken to have one category, or else a further one with no name: it is about nothing.
    """
    vectors, categories = dequantise(embeddings[:, 0]), len(names.vectors)
    names = Names.of(np.vstack([names.vectors, np.zeros_like(names.vectors[:1])]))
    no_examples = Moments.of(vectors[:0], Rows.from_dense(*[np.zeros((0, categories + 1), bool)] * 2))
    if len(vectors) >= FEWEST_TEXTS:
        head = self_train(PileGraph(embeddings, categories), no_examples, names)
    else:
        head = fit_discriminant(no_examples, names)
    weights, bias = head.weights - head.weights.mean(axis=1, keepdims=True), head.bias - head.bias.mean()
    leads = (vectors @ weights + bias).max(axis=1)
    scale = (
        _LEAD_ODDS
        * (len(leads) + _IMAGINED_PASSAGES)
        / (float(leads.sum()) + _IMAGINED_PASSAGES * _USUAL_LEAD)
    )
    centre = vectors.sum(axis=0) / np.float32(len(vectors) + _IMAGINED_PASSAGES)
    bias = (1 + CONTEXT) * scale * (centre @ weights + bias) + _BASE_ODDS
    return LinearHead(scale * weights[:, :-1], bias[:-1]), centre


def _fit_blend(features: Floats, outcomes: Flags) -> Floats:
    return fit_logistic(features, outcomes, _BLEND_PENALTY * np.eye(len(_BY_BOTH)), np.array(_BY_BOTH))
