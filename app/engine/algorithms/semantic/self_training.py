"""Learns from uncategorised texts: guesses their categories, fits to the guesses, and guesses again.

Nothing here takes the categories to be of equal size, all to occur, or every text to have one.
"""

import numpy as np

from ... import tuned
from ...arrays import Floats, Ints, sigmoid, softmax, unit_rows
from ...encoders.quantisation import cosines, dequantise, quantise
from ...fitting.neighbour_graph import NeighbourGraph
from .heads import LinearHead
from .prototypes import Moments, Names, fit_discriminant

_ROUNDS = 6  # more change almost no guess
_RELEVANCE_SPREAD = 0.1
_LEAN_EXAMPLES = 4  # with so many, half of a category's lean is known without the pile


class PileGraph(NeighbourGraph):
    """The pile's embeddings, each linked to its nearest neighbours, which mostly share its category."""

    def __init__(self, embeddings: Ints, categories: int) -> None:
        self.vectors = dequantise(embeddings[:, 0])
        texts = len(embeddings)
        count = min(tuned.PILE_NEIGHBOURS, texts // categories // 2 + 1)
        centred = quantise(unit_rows(self.vectors - self.vectors.mean(axis=0))).astype(np.float32)
        super().__init__(texts, count, lambda rows: cosines(centred[rows], centred))


def self_train(graph: PileGraph, examples: Moments, names: Names) -> LinearHead:
    """Improves on the discriminant that the examples and the names give."""
    vectors, categories = graph.vectors, len(examples.counts)
    first = fit_discriminant(examples, names)
    first_scores = vectors @ first.weights + first.bias  # (texts, categories)
    guessed = graph.smooth(first_scores).argmax(axis=1)
    prototypes = unit_rows(examples.sums + names.vectors)
    # A category with no name and no example, such as "Other", is for the texts that fit nothing.
    is_located = np.count_nonzero(prototypes, axis=1) > 0
    relevance = np.where(is_located[guessed], _relevance(graph, guessed, prototypes), 1)
    # Weights under which each category that does occur counts about the same, however common it is.
    balanced = relevance / (np.bincount(guessed, relevance)[guessed] + relevance.sum() / categories / 10)
    balanced = (balanced / balanced.sum()).astype(np.float32)

    def spread(scores: Floats) -> float:
        return float(np.sqrt(balanced @ (scores - scores.mean(axis=1, keepdims=True)) ** 2).mean()) + 1e-9

    # Some names lie near all texts, and vague ones far from all. The pile shows that, and it is taken off.
    lean = balanced @ first_scores
    lean -= lean @ is_located / max(int(is_located.sum()), 1)
    lean *= is_located * tuned.PILE_LEAN * _LEAN_EXAMPLES / (_LEAN_EXAMPLES + examples.counts)
    first_scores -= lean

    weighted = vectors * np.sqrt(relevance)[:, None]
    scatter, scores = weighted.T @ weighted, first_scores
    # Among few categories, one that the pile lacks would take texts from the others and spoil them all.
    anchor = tuned.PILE_ANCHOR + tuned.PILE_ANCHOR_OF_FEW / categories
    for _ in range(_ROUNDS):
        memberships = (
            softmax(graph.smooth(scores) * (tuned.PILE_INVERSE_TEMPERATURE / spread(scores)))
            * relevance[:, None]
        )
        guesses = Moments(memberships.sum(axis=0), memberships.T @ vectors, scatter)
        head = fit_discriminant(examples.plus(guesses), names, by_angle=True)
        learnt = vectors @ head.weights + head.bias
        scale = (1 - anchor) * spread(first_scores) / spread(learnt)
        scores = anchor * first_scores + scale * learnt
    weights = anchor * first.weights + scale * head.weights
    return LinearHead(weights, anchor * (first.bias - lean) + scale * head.bias)


def _relevance(graph: PileGraph, guessed: Ints, prototypes: Floats) -> Floats:
    """For each text, from near 0 if it fits no category to near 1."""
    fit = graph.smooth(graph.vectors @ prototypes.T)[np.arange(len(guessed)), guessed]
    return sigmoid(
        (fit / max(float(np.quantile(fit, 0.9)), 1e-3) - tuned.PILE_HALF_RELEVANT) / _RELEVANCE_SPREAD
    )
