"""Groups vectors into themes, chooses how many, and arranges them in a tree of coarser and finer ones.

The constants were chosen on the training files of ten sets in four languages, as piles of 200 to 3,000
texts with 6 to 150 categories. The rows that the benchmark scores were not among them.
"""

from typing import NamedTuple

import numpy as np

from ..algorithms.semantic.heads import LinearHead
from ..algorithms.semantic.prototypes import Moments, Names, fit_discriminant
from ..arrays import Floats, Ints, unit_rows
from ..fitting.neighbour_graph import NeighbourGraph
from ..rows import Rows
from .tree import Dendrogram, ward

NEIGHBOURS = 10
_REFINING_ROUNDS = 4  # more move almost no text
# Where Sortwell chooses the count. However small the pile, it may choose up to `_FEW_THEMES`.
_MOST_THEMES, _FEW_THEMES, _FEWEST_TEXTS_A_THEME = 200, 8, 10
_COUNTS_TRIED = 24
_CHANCE_SILHOUETTE = 0.2  # times the clusters for each text: small clusters look tight even among news


class Recipe(NamedTuple):
    word_weight: float  # of shared words in choosing neighbours, beside 1 for the vectors
    smoothing_steps: int
    # Beside 1 for modularity, which alone joins small, tight themes. The silhouette alone shreds broad ones.
    silhouette_weight: float


BY_MEANING = Recipe(word_weight=0.3, smoothing_steps=3, silhouette_weight=2)
BY_WORDS = Recipe(word_weight=3, smoothing_steps=4, silhouette_weight=0.75)


class Clusters(NamedTuple):
    labels: Ints  # of the texts that were clustered
    head: LinearHead  # scores any text for each cluster
    smoothed: Floats  # (texts, dimensions)


def cluster(vectors: Floats, words: Rows, recipe: Recipe) -> Clusters:
    """From unit vectors that are centred on these texts, and their unit TF-IDF rows."""
    texts, matrix = len(vectors), words.to_scipy()
    transposed = matrix.T.tocsr()

    def similarities_of(rows: slice) -> Floats:
        similarities: Floats = vectors[rows] @ vectors.T
        similarities += recipe.word_weight * (matrix[rows] @ transposed).toarray()
        return similarities

    graph = NeighbourGraph(texts, min(NEIGHBOURS, int(texts**0.5 / 5) + 2), similarities_of)
    graph.link_both_ways()
    smoothed = vectors
    for _ in range(recipe.smoothing_steps):
        smoothed = unit_rows(graph.smooth(smoothed))
    dendrogram = ward(smoothed, np.ones(texts))
    most = min(max(texts // _FEWEST_TEXTS_A_THEME, _FEW_THEMES), _MOST_THEMES)
    counts = np.unique(np.geomspace(2, most, _COUNTS_TRIED).round().astype(int))
    labels = max(
        map(dendrogram.labels, counts.tolist()),
        key=lambda each: _modularity(each, graph) + recipe.silhouette_weight * _silhouette(each, vectors),
    )
    for _ in range(_REFINING_ROUNDS):
        head = _discriminant(vectors, labels)
        labels = graph.smooth(vectors @ head.weights + head.bias).argmax(axis=1)
        kept, labels = np.unique(labels, return_inverse=True)
    return Clusters(labels, LinearHead(head.weights[:, kept], head.bias[kept]), smoothed)


def _modularity(labels: Ints, graph: NeighbourGraph) -> float:
    """How many more of the links stay inside a cluster than would by chance (Newman and Girvan, 2004)."""
    sizes, theirs = np.bincount(labels), labels[graph.neighbours]
    link_ends = (np.bincount(theirs.ravel(), minlength=len(sizes)) / theirs.size + sizes / len(labels)) / 2
    return float((theirs == labels[:, None]).mean() - (link_ends**2).sum())


def _silhouette(labels: Ints, vectors: Floats) -> float:
    """How much nearer texts are to their own cluster than to the next (Rousseeuw, 1987)."""
    sizes, own = np.bincount(labels), (np.arange(len(labels)), labels)
    distances = 1 - vectors @ centres(vectors, labels).T  # (texts, clusters), to their members on average
    within = distances[own] * sizes[labels] / np.maximum(sizes[labels] - 1, 1)
    distances[own] = np.inf
    between = distances.min(axis=1)
    silhouettes = (between - within) / np.maximum(np.maximum(within, between), 1e-6) * (sizes[labels] > 1)
    return float(silhouettes.mean()) - _CHANCE_SILHOUETTE * len(sizes) / len(labels)


def _discriminant(vectors: Floats, labels: Ints) -> LinearHead:
    moments = Moments.of(vectors, memberships(labels))
    return fit_discriminant(moments, Names.of(np.zeros_like(moments.sums)), by_angle=True)


def memberships(labels: Ints, width: int | None = None) -> Rows:
    """(texts, clusters) ones. A negative label is no cluster."""
    return Rows.tally(np.arange(len(labels)), labels, len(labels), width or int(labels.max()) + 1)


def centres(vectors: Floats, labels: Ints) -> Floats:
    """(clusters, dimensions) means."""
    members = memberships(labels).transposed()
    means: Floats = members.to_scipy() @ vectors / np.maximum(members.lengths, 1)[:, None].astype(np.float32)
    return means


def grow_tree(smoothed: Floats, labels: Ints) -> Dendrogram:
    """A hierarchy of all the texts, in which one level is these clusters."""
    above = ward(centres(smoothed, labels), np.bincount(labels).astype(np.float32))
    orders, gaps = [], []
    for label, gap in zip(above.order, [*above.gaps, 0], strict=True):
        members = np.flatnonzero(labels == label)
        below = ward(smoothed[members], np.ones(len(members)))
        orders.append(members[below.order])
        gaps += [*below.gaps, gap + len(labels)]  # joining unit vectors costs less than their number
    return Dendrogram(np.concatenate(orders), np.array(gaps[:-1]))
