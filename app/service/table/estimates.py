"""How many rows truly belong to each column: what people have said, and an estimate of the rest."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Flags, Floats, Ints
from ...engine.diagnostics.prevalence import Counts, Pool, Rates, estimate_counts
from .columns import Columns
from .coverage import Coverage, Domain
from .disputes import Outcome, disputed_pools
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
        self._is_disputed = np.zeros_like(self._is_known)
        self._is_disputed[[text for domain in coverage.domains for text in domain.disputes]] = True
        # Those of all rows, by check and outcome. They come first, and subgroups lean on them.
        self._rates: dict[tuple[str, Outcome], Rates] = {}
        self.whole = self.by_subgroup(np.zeros(len(table.rows.numbers), np.int64), 1)

    def by_subgroup(self, subgroup_of: Ints, subgroups: int) -> Counts:
        rows, texts = self._table.rows, len(self._table.rows.keys)
        codes, cell_of = np.unique(subgroup_of * texts + rows.text_of, return_inverse=True)
        cells = _Cells(*np.divmod(codes, texts), np.bincount(cell_of, rows.weights).astype(float))

        # The margins of the checks add like independent errors.
        is_open = (self._coverage.unchecked & ~self._is_known) | self._is_disputed
        value, low, high = self._as_answered(cells, is_open, subgroups)
        below, above = np.zeros((2, subgroups, self._size))
        for domain in self._coverage.domains:
            even = dict(self._by_check(domain, cells, "even"))
            fewest = dict(self._by_check(domain, cells, "fewest")) if domain.disputes else even
            most = dict(self._by_check(domain, cells, "most")) if domain.disputes else even
            for at, counts in even.items():
                lower, upper = (each.value.clip(each.low, each.high) for each in (fewest[at], most[at]))
                value[at] += counts.value
                low[at] += lower
                high[at] += upper
                below[at] = np.hypot(below[at], lower - fewest[at].low)
                above[at] = np.hypot(above[at], most[at].high - upper)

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

    def _by_check(self, domain: Domain, cells: _Cells, outcome: Outcome) -> Iterator[tuple[int, Counts]]:
        drawn = domain.drawn & self._is_known
        samples = self._pools(domain, cells, drawn, domain.worth)
        disputed = cells.of(domain.has & self._is_disputed)
        for subgroup, text, rows in zip(*(each.tolist() for each in disputed), strict=True):
            samples[subgroup] += disputed_pools(self._columns, domain, text, rows, outcome)
        is_rest = domain.has & ~drawn & ~self._is_disputed
        rests = self._pools(domain, cells, is_rest, np.ones(len(domain.has)))
        whole = self._rates.get((domain.check.id, outcome))
        for subgroup, rest in rests.items():
            counts, rates = estimate_counts(samples[subgroup], rest, self._size, whole)
            self._rates.setdefault((domain.check.id, outcome), rates)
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
