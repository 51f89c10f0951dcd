"""A hierarchy as a row of leaves with gaps between them. Cutting at the widest gaps gives groups."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints


class Dendrogram(NamedTuple):
    order: Ints  # the points, so that every group of the hierarchy is a run of them
    gaps: Floats  # between each point in that order and the next: the cost of joining their groups

    def labels(self, count: int) -> Ints:
        """Each point's group, of `count` groups."""
        labels = np.empty(len(self.order), np.intp)
        labels[self.order] = _widest(self.gaps, count - 1).searchsorted(np.arange(len(labels)), "right")
        return labels


def cut(leaves: Sequence[int], gaps: Sequence[float], count: int) -> list[tuple[int, ...]]:
    """Some rising leaves of a tree in `count` groups, or each alone if they are fewer."""
    if not leaves:
        return []
    between = np.maximum.reduceat(np.array([*gaps[: leaves[-1]], 0]), leaves)[:-1]
    return [tuple(group.tolist()) for group in np.split(np.array(leaves), _widest(between, count - 1))]


def _widest(gaps: Floats, count: int) -> Ints:
    """The rising places just after the widest gaps."""
    return np.sort((-gaps).argsort(kind="stable")[:count]) + 1


def ward(points: Floats, sizes: Floats) -> Dendrogram:
    """Ward's clustering of weighted points, by the nearest-neighbour chain (Murtagh, 1983).

    scipy's takes no weights, and its compiled parts would not fit in the Lambda package.
    """
    sizes, squares = sizes.astype(np.float32), (points * points).sum(axis=1)
    costs = np.maximum(squares[:, None] + squares - 2 * (points @ points.T), 0)  # (points, points)
    costs /= 1 / sizes[:, None] + 1 / sizes
    np.fill_diagonal(costs, np.inf)
    runs = {point: [point] for point in range(len(points))}
    gap_after, chain = np.zeros(len(points)), list[int]()
    while len(runs) > 1:
        chain = chain or [next(iter(runs))]
        last = chain[-1]
        nearest = int(costs[last].argmin())
        if len(chain) < 2 or costs[last, nearest] < costs[last, chain[-2]]:
            chain.append(nearest)
            continue
        first, second = sorted([chain.pop(), chain.pop()])
        cost = gap_after[runs[first][-1]] = costs[first, second]
        runs[first] += runs.pop(second)
        # Lance and Williams's update.
        joined = (sizes + sizes[first]) * costs[first] + (sizes + sizes[second]) * costs[second]
        sizes[first] += sizes[second]
        costs[first] = costs[:, first] = (joined - sizes * cost) / (sizes + sizes[first])
        costs[:, second] = np.inf
    [order] = runs.values()
    return Dendrogram(np.array(order), gap_after[order[:-1]])
