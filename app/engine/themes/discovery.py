"""From a pile of texts to a tree of themes, and each text's place in it."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import xxhash

from ...errors import Invalid
from ...records import limits
from ...records.documents import tidy
from ..arrays import Floats, Ints, batches, unit_rows
from ..encoders import Encode
from ..parallel import single_threaded_blas
from ..text.non_answers import is_non_answer
from .clustering import NEIGHBOURS, Clusters, centres, cluster, grow_tree
from .features import describe_texts

_MOST_CLUSTERED = 5_000  # texts; the others join the themes that these show
_CHUNK_TEXTS = 5_000
# A text fits no theme if it is less like its theme than this share of what is usual in the pile.
_LEAST_FIT = 0.25
# A text that fills this share of the pile, and is repeated far more than most, can be a theme by itself.
_FREQUENT_SHARE, _FREQUENT_TIMES = 0.02, 5


class ThemeTree(NamedTuple):
    """Leaves are the finest themes. Any coarser one is a run of them: see `tree.cut`."""

    gaps: list[float]  # between each leaf and the next
    suggested: int  # the count of themes that suits the pile
    leaves: Ints  # for each text, its leaf, or -1 if it fits no theme
    exemplars: Ints  # texts from which to describe the themes: all different, the best-fitting first
    note: str  # why no encoder was used, or ""


def discover_themes(
    texts: Sequence[str],
    encode: Encode,
    *,
    repeats: Sequence[int] | None = None,
    encoder: str | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> ThemeTree:
    """The order of the texts changes nothing. `repeats` says how many rows each one stands for."""
    rows, places = _distinct(texts)
    if len(rows) < limits.FEWEST_THEME_TEXTS:
        raise Invalid(
            f"There are too few texts to find themes in. It takes {limits.FEWEST_THEME_TEXTS} different "
            f"ones, and there {'is' if len(rows) == 1 else 'are'} {len(rows)}."
        )
    with single_threaded_blas():
        features = describe_texts([texts[row] for row in rows.tolist()], encode, encoder, progress)
        vectors, sample = features.vectors, _sample(np.bincount(places + 1, repeats)[1:])
        clusters = cluster(vectors[sample], features.words.take(sample), features.recipe)
        labels, fits = _assign(vectors, sample, clusters)
        labels[fits <= _LEAST_FIT * max(float(np.median(fits)), 0)] = -1
        if labels[sample].max() < 0:
            raise Invalid(f"These texts have too little in common to find themes in. {features.note}".strip())
        leaves, gaps, count = _find_leaves(vectors, labels, sample, clusters.smoothed)
    exemplars = np.unique(sample[leaves[sample] >= 0])
    exemplars = exemplars[(-fits[exemplars]).argsort(kind="stable")]
    return ThemeTree(gaps, count, np.append(leaves, [-1])[places], rows[exemplars], features.note)


def _distinct(texts: Sequence[str]) -> tuple[Ints, Ints]:
    """A row for each different text, shuffled by its content, and each text's place among those, or -1."""
    keys = [_key(text) if any(map(str.isalpha, text)) and not is_non_answer(text) else None for text in texts]
    spellings = Counter(texts)
    rows: dict[int | None, int] = {}
    for row in sorted(range(len(texts)), key=lambda row: (-spellings[texts[row]], texts[row])):
        rows.setdefault(keys[row], row)
    order = sorted(key for key in rows if key is not None)
    places: dict[int | None, int] = {key: place for place, key in enumerate(order)}
    return np.array([rows[key] for key in order]), np.array([places.get(key, -1) for key in keys], np.intp)


def _key(text: str) -> int:
    return xxhash.xxh3_64_intdigest(tidy(text).casefold().encode(errors="replace"))


def _sample(repeats: Floats | Ints) -> Ints:
    """The texts to cluster. A frequent one is there so often that its copies are its only neighbours."""
    is_frequent = repeats >= max(_FREQUENT_SHARE * repeats.sum(), _FREQUENT_TIMES * np.median(repeats))
    copies = np.where(
        is_frequent, np.minimum(repeats, NEIGHBOURS + 1), np.arange(len(repeats)) < _MOST_CLUSTERED
    )
    return np.arange(len(repeats)).repeat(copies.astype(int))


def _assign(vectors: Floats, sample: Ints, clusters: Clusters) -> tuple[Ints, Floats]:
    """Each text's cluster, and its cosine with the mean of that cluster's other texts."""
    labels = np.concatenate(
        [
            (vectors[rows] @ clusters.head.weights + clusters.head.bias).argmax(axis=1)
            for rows in _chunks(vectors)
        ]
    )
    labels[sample] = clusters.labels
    sums = centres(vectors[sample], clusters.labels) * np.bincount(clusters.labels)[:, None].astype("f4")
    is_member = np.isin(np.arange(len(vectors)), sample)[:, None]
    fits = [
        (vectors[rows] * unit_rows(sums[labels[rows]] - vectors[rows] * is_member[rows])).sum(axis=1)
        for rows in _chunks(vectors)
    ]
    return labels, np.concatenate(fits)


def _find_leaves(
    vectors: Floats, labels: Ints, sample: Ints, smoothed: Floats
) -> tuple[Ints, list[float], int]:
    """Each text's leaf, the gaps between the leaves, and the number of clusters."""
    smoothed, sample = smoothed[labels[sample] >= 0], sample[labels[sample] >= 0]
    used, themes = np.unique(labels[sample], return_inverse=True)
    tree = grow_tree(smoothed, themes)
    fine = tree.labels(max(min(limits.THEMES, len(np.unique(sample)) // 2), len(used)))
    gaps = tree.gaps[np.diff(fine[tree.order]) > 0]

    # A text outside the sample joins the nearest leaf of its cluster.
    directions = unit_rows(centres(smoothed, fine))
    owners = np.empty(len(directions), np.intp)
    owners[fine] = labels[sample]
    leaves = np.concatenate(
        [
            np.where(labels[rows, None] == owners, vectors[rows] @ directions.T, -np.inf).argmax(axis=1)
            for rows in _chunks(vectors)
        ]
    )
    leaves[sample] = fine
    return np.where(np.isin(labels, used), leaves, -1), gaps.tolist(), len(used)


def _chunks(vectors: Floats) -> list[slice]:
    return batches(np.ones(len(vectors), np.intp), _CHUNK_TEXTS)
