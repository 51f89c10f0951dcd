"""Fits the model of passages: first to the names and the pile, and then to the labels of whole texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....records.pile import FEWEST_TEXTS
from ... import tuned
from ...arrays import Floats, Ints, ranges, starts_of
from ...decisions.calibration import fit_logistic
from ...encoders import Encode
from ...encoders.quantisation import dequantise
from ...fitting.dataset import Dataset
from ...fitting.folds import all_rows, rows_outside
from ...fitting.multiple_instance import fit_corrections, pool
from ...parallel import in_parallel
from ...text.passages import Passages
from .heads import LinearHead
from .passage_model import ByPassages, Embedded, PassageModel, blend_features
from .passage_prior import fit_prior
from .prototypes import Names
from .space import Space

# Beyond these, examples are so many that whole texts teach about as much, at a fraction of the cost.
_MOST_CHARACTERS, _MOST_SCORES = 600_000, 500_000  # the second is passages times categories
_MOST_PILE_CHARACTERS = 300_000
_PASSAGES_OF_EACH, _CHARACTERS_OF_EACH = 30, 2_000  # of a text of the pile, and about their length

# The weights of `blend_features` before any is fitted: with too few labels to judge the text read whole, with
# enough, and for texts that dwell on one subject.
_BY_PASSAGES, _BY_BOTH, _BY_WHOLE = np.array([1, 0, 0]), np.array([0.8, 0.25, 0]), np.array([0, 1, 0])
_BLEND_PENALTY = 20.0
_MOST_BY_WHOLE = 0.8


class FittedPassages(NamedTuple):
    model: PassageModel
    held_out: ByPassages  # of the rows of the folds


def fit_passages(
    dataset: Dataset,
    names: Names,
    folds: list[Ints],
    of_whole: Floats,
    space: Space,
    encode: Encode,
    *,
    judged: bool,
) -> FittedPassages | None:
    """None where passages are not worth reading.

    `of_whole` has the held-out likelihoods of texts read whole. If they are `judged`, labels calibrated them.
    """
    if not dataset.multi_label or sum(map(len, dataset.texts)) > _MOST_CHARACTERS:
        return None
    passages = Passages.of(dataset.texts)
    if len(passages.texts) * dataset.labels.width > _MOST_SCORES:
        return None
    pile = _embed_pile([*dataset.texts, *dataset.pile], space, encode)
    prior, centre = fit_prior(pile, names)

    embedded = Embedded.of(dataset.texts, passages, space, encode)
    lengths, vectors = embedded.lengths, embedded.in_context(centre)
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

    by_whole = _share_of_whole((dequantise(pile.passages[:, 0]) - centre) @ prior.weights, pile.lengths)
    expected = (1 - by_whole) * (_BY_BOTH if judged else _BY_PASSAGES) + by_whole * _BY_WHOLE
    blend = np.array([expected] * 2, np.float32)
    features, penalty = blend_features(pooled[held], of_whole), _BLEND_PENALTY * np.eye(len(expected))
    for has_several in (0, 1) if judged else ():
        cases = (is_known[held] > 0) & ((lengths[held, None] > 1) == has_several)
        blend[has_several] = fit_logistic(features[cases], truth[held][cases] > 0, penalty, expected)
    head = LinearHead(whole.weights, -centre @ whole.weights)
    model = PassageModel(space, names.vectors, head, whole.bias, blend)
    likelihoods = model.blended(pooled[held], of_whole, lengths[held])
    return FittedPassages(model, ByPassages(likelihoods, model.named(embedded.passages, lengths)[held]))


def _embed_pile(texts: Sequence[str], space: Space, encode: Encode) -> Embedded:
    """The openings of the first texts. Their labels are not used, so all folds share them."""
    sizes = np.cumsum([min(len(text), _CHARACTERS_OF_EACH) for text in texts])
    texts = texts[: int(sizes.searchsorted(_MOST_PILE_CHARACTERS))]
    return Embedded.of(texts, Passages.of(texts, _PASSAGES_OF_EACH), space, encode)


def _share_of_whole(scores: Floats, lengths: Ints) -> float:
    """It grows as a text's passages are many and their scores agree, as in a news story.

    A stray passage of such a text is more often chance than a further topic.
    """
    if (lengths > 1).sum() < FEWEST_TEXTS:
        return 0
    starts, several = starts_of(lengths)[:-1], lengths > 1
    squares = np.add.reduceat(scores**2, starts).sum(axis=1)[several] / lengths[several]
    together = (np.add.reduceat(scores, starts) ** 2).sum(axis=1)[several] / lengths[several]
    correlation = ((together - squares) / (lengths[several] - 1)).mean() / (squares.mean() + 1e-9)
    dwelling = correlation * np.log(lengths.mean())
    return float(
        np.clip(
            tuned.PASSAGES_DWELLING_WEIGHT * (dwelling - tuned.PASSAGES_LEAST_DWELLING), 0, _MOST_BY_WHOLE
        )
    )
