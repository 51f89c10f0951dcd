"""What passages are about before any label, from the categories' names and the passages of the pile."""

import numpy as np

from ....records.pile import FEWEST_TEXTS
from ... import tuned
from ...arrays import Floats, Ints
from ...encoders.quantisation import dequantise
from ...fitting.mixture import boundaries
from ...rows import Rows
from .heads import LinearHead
from .passage_model import CONTEXT, Embedded
from .prototypes import Moments, Names, fit_discriminant
from .self_training import PileGraph, self_train

_USUAL_LEAD, _IMAGINED_PASSAGES = 0.045, 20  # until a pile shows how far its own passages lead
_USUAL_CATEGORIES = 8  # among twice as many, each has half the odds
_NEAREST = 0.99  # the quantile of the passages that shows how near they come to a name


def fit_prior(pile: Embedded, names: Names) -> tuple[LinearHead, Floats]:
    """The log odds of vectors as `Embedded.in_context` gives them, and the centre for that."""
    distinct = np.unique(pile.passages, axis=0)
    vectors = dequantise(distinct[:, 0])
    weights, bias = _discriminant(distinct, names)
    leads = (vectors @ weights + bias).max(axis=1)
    counted = len(vectors) + _IMAGINED_PASSAGES
    scale = tuned.PASSAGES_LEAD_ODDS * counted / (float(leads.sum()) + _IMAGINED_PASSAGES * _USUAL_LEAD)
    centre = vectors.sum(axis=0) / np.float32(counted)
    weights, bias = (
        scale * weights[:, :-1],
        (1 + CONTEXT) * scale * (centre @ weights + bias)[:-1] + tuned.PASSAGES_BASE_ODDS,
    )
    if len(vectors) >= FEWEST_TEXTS:
        # Self-training leans towards categories of equal size. The heaps of the scores show their true sizes.
        found = boundaries(pile.in_context(centre) @ weights + bias)
        bias += (
            (tuned.PASSAGES_LENIENCE + _resemblance(vectors, names.vectors) - found) * len(vectors) / counted
        )
    return LinearHead(weights, bias - np.float32(np.log(len(bias) / _USUAL_CATEGORIES))), centre


def _discriminant(embeddings: Ints, names: Names) -> tuple[Floats, Floats]:
    """Weights and biases of scores that add up to 0. A last category is for passages about nothing."""
    vectors, categories = dequantise(embeddings[:, 0]), len(names.vectors)
    names = Names.of(np.vstack([names.vectors, np.zeros_like(names.vectors[:1])]))
    no_examples = Moments.of(vectors[:0], Rows.from_dense(*[np.zeros((0, categories + 1), bool)] * 2))
    if len(vectors) >= FEWEST_TEXTS:
        head = self_train(PileGraph(embeddings, categories), no_examples, names)
    else:
        head = fit_discriminant(no_examples, names)
    return head.weights - head.weights.mean(axis=1, keepdims=True), head.bias - head.bias.mean()


def _resemblance(vectors: Floats, names: Floats) -> Floats:
    """Log odds for each category, which are low if even the passages nearest to its name are far from it.

    Otherwise a category that nobody speaks of would get the passages that are least unlike it.
    """
    similarities, is_named = vectors @ names.T, names.any(axis=1)
    if not is_named.any():
        return np.zeros(len(names), np.float32)
    nearest = np.quantile(similarities, _NEAREST, axis=0).astype(np.float32)
    spread = similarities.std(axis=0)[is_named].mean() + 1e-6
    odds: Floats = tuned.PASSAGES_RESEMBLANCE * is_named * (nearest - nearest[is_named].mean()) / spread
    return odds
