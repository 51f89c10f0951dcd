"""The one place where rows are counted."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Generic

import numpy as np

from ...engine.arrays import Floats, Ints
from ...records.shares import Standing
from .columns import Columns, K
from .table import Table


class Count(Generic[K]):
    """Rows by their standing, in all and for each column. None stands for the rows that are in no column."""

    def __init__(self) -> None:
        self.standings: Counter[Standing] = Counter()
        self.columns: defaultdict[K | None, Counter[Standing]] = defaultdict(Counter)

    @property
    def rows(self) -> int:
        return self.standings.total()

    def add(self, columns: Iterable[K | None], standing: Standing, rows: int) -> None:
        self.standings[standing] += rows
        for column in tuple(columns) or (None,):
            self.columns[column][standing] += rows

    def of(self, column: K | None) -> Counter[Standing]:
        return self.columns.get(column, Counter())


def count_rows(
    table: Table, columns: Columns[K], weights: Ints | Floats, subgroup_of: Ints | int = 0, subgroups: int = 1
) -> list[Count[K]]:
    """One for each subgroup. Rows that wait for an answer are in no count."""
    size, keys, placings = len(table.answers), [*columns.keys, None], list(map(columns.place, table.answers))
    sums = np.bincount(subgroup_of * size + table.row_answers, weights)
    counts = [Count[K]() for _ in range(subgroups)]
    for cell in sums.nonzero()[0].tolist():
        placing = placings[cell % size]
        if placing.standing:
            counts[cell // size].add((keys[at] for at in placing.given), placing.standing, round(sums[cell]))
    return counts
