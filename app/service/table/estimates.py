"""How many rows truly belong to each column: what people have said, and an estimate of the rest."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Flags, Floats, Ints
from ...engine.diagnostics.prevalence import Counts, Pool, Rates, estimate_counts
from .columns import Columns
from .coverage import Coverage, Domain
from .table import Table


class _Cells(NamedTuple):
    """The rows of one text in one subgroup."""

    subgroup: Ints
    text: Ints
    rows: Floats

    def of(self, texts: Flags) -> "_Cells":
        chosen = texts[self.text]
        return _Cells(self.subgroup[chosen], self.text[chosen], self.rows[chosen])


class Estimator:
    """Its counts have shape (subgroups, columns.size)."""

    def __init__(self, table: Table, coverage: Coverage, columns: Columns[Any]) -> None:
        self._table, self._coverage, self._columns, self._size = table, coverage, columns, columns.size
        self._placings = list(map(columns.place, table.answers))
        self._is_known = np.array([each.true is not None for each in self._placings], bool)[table.answer_of]
        self._rates: dict[
            str, Rates
        ] = {}  # of all rows, by check. They come first, and subgroups lean on them
        self.whole = self.by_subgroup(np.zeros(len(table.rows.numbers), np.int64), 1)

    def by_subgroup(self, subgroup_of: Ints, subgroups: int) -> Counts:
        rows, texts = self._table.rows, len(self._table.rows.keys)
        codes, cell_of = np.unique(subgroup_of * texts + rows.text_of, return_inverse=True)
        cells = _Cells(*np.divmod(codes, texts), np.bincount(cell_of, rows.weights).astype(float))

        # The margins of the checks add like independent errors.
        value, low, high = self._as_answered(cells, self._coverage.unchecked & ~self._is_known, subgroups)
        below, above = np.zeros((2, subgroups, self._size))
        for domain in self._coverage.domains:
            for subgroup, counts in self._by_check(domain, cells):
                middle = counts.value.clip(counts.low, counts.high)
                value[subgroup] += counts.value
                low[subgroup] += middle
                high[subgroup] += middle
                below[subgroup] = np.hypot(below[subgroup], middle - counts.low)
                above[subgroup] = np.hypot(above[subgroup], counts.high - middle)

        unknown = self._as_answered(cells, ~self._is_known, subgroups)
        value, low, high = (
            each.clip(unknown.low, unknown.high) for each in (value, low - below, high + above)
        )
        if self._columns.are_exclusive:
            value *= (unknown.value.sum(axis=1) / np.maximum(value.sum(axis=1), 1e-12))[:, None]
        known = self._as_answered(cells, self._is_known, subgroups).value
        return Counts(known + value, known + np.minimum(low, value), known + np.maximum(high, value))

    def _as_answered(self, cells: _Cells, chosen: Flags, subgroups: int) -> Counts:
        """Of some texts: their present answers, and the least and the most that people's word allows."""
        value, least, most = np.zeros((3, subgroups, self._size))
        subgroup, text, rows = cells.of(chosen)
        for at, place, total, _ in _pooled((subgroup, self._table.answer_of[text]), rows):
            placing = self._placings[place]
            value[at, list(placing.true or placing.given)] += total
            least[at, list(placing.least)] += total
            most[at, slice(None) if placing.most is None else list(placing.most)] += total
        return Counts(value, least, most)

    def _by_check(self, domain: Domain, cells: _Cells) -> Iterator[tuple[int, Counts]]:
        drawn = domain.drawn & self._is_known
        samples = self._pools(domain, cells, drawn, domain.worth)
        rests = self._pools(domain, cells, domain.has & ~drawn, np.ones(len(domain.has)))
        whole = self._rates.get(domain.check.id)
        for subgroup, rest in rests.items():
            counts, rates = estimate_counts(samples[subgroup], rest, self._size, whole)
            self._rates.setdefault(domain.check.id, rates)
            yield subgroup, counts

    def _pools(self, domain: Domain, cells: _Cells, chosen: Flags, worth: Floats) -> dict[int, list[Pool]]:
        subgroup, text, rows = cells.of(chosen)
        placings, pools = self._placings, defaultdict(list)
        true = np.where(self._is_known[text], self._table.answer_of[text], len(placings))
        for at, given, place, total, squares in _pooled(
            (subgroup, domain.given[text], true), rows * worth[text]
        ):
            said = placings[place].true if place < len(placings) else None
            pools[at].append(Pool(self._columns.in_frame(domain, given), said, total, squares))
        return pools


def _pooled(arrays: tuple[Ints, ...], weights: Floats) -> Iterator[tuple[int, ...]]:
    """Each distinct row of the arrays, then the sum of its weights and that of their squares."""
    shape = [int(each.max(initial=0)) + 1 for each in arrays]
    codes, code_of = np.unique(np.ravel_multi_index(arrays, shape), return_inverse=True)
    sums = (np.bincount(code_of, each, len(codes)) for each in (weights, weights**2))
    return zip(*(each.tolist() for each in (*np.unravel_index(codes, shape), *sums)), strict=True)
