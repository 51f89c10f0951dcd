"""How many rows truly belong to each category: what people have said, and an estimate of the rest."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Flags, Floats, Ints
from ...engine.diagnostics.prevalence import Counts, Pool, Rates, estimate_counts
from ...records.documents import NONE, Label
from ...repository.head import Head
from .coverage import Coverage, Domain
from .table import Answer, Table


class _Cells(NamedTuple):
    """The rows of one text in one group."""

    group: Ints
    text: Ints
    rows: Floats

    def of(self, texts: Flags) -> "_Cells":
        chosen = texts[self.text]
        return _Cells(self.group[chosen], self.text[chosen], self.rows[chosen])


class Estimator:
    """Its counts have shape (groups, categories + 1). The last column is for no category."""

    def __init__(self, head: Head, table: Table, coverage: Coverage) -> None:
        self._head, self._table, self._coverage = head, table, coverage
        self._places = {identity: at for at, identity in enumerate(table.names)}
        self._size = len(table.names) + 1
        self._is_known = table.where(lambda answer: answer.is_known)
        self._rates: dict[str, Rates] = {}  # of all rows, by check. They come first, and groups lean on them
        self.whole = self.by_group(np.zeros(len(table.rows.numbers), np.int64), 1)

    def by_group(self, group_of: Ints, groups: int) -> Counts:
        rows, texts = self._table.rows, len(self._table.rows.keys)
        codes, cell_of = np.unique(group_of * texts + rows.text_of, return_inverse=True)
        cells = _Cells(*np.divmod(codes, texts), np.bincount(cell_of, rows.weights).astype(float))

        # The margins of the checks add like independent errors.
        value, low, high = self._as_answered(cells, self._coverage.unchecked, groups)
        below, above = np.zeros((2, groups, self._size))
        for domain in self._coverage.domains:
            for group, counts in self._by_check(domain, cells):
                middle = counts.value.clip(counts.low, counts.high)
                value[group] += counts.value
                low[group] += middle
                high[group] += middle
                below[group] = np.hypot(below[group], middle - counts.low)
                above[group] = np.hypot(above[group], counts.high - middle)

        unknown = self._as_answered(cells, ~self._is_known, groups)
        value, low, high = (
            each.clip(unknown.low, unknown.high) for each in (value, low - below, high + above)
        )
        if not self._table.multi_label:
            value *= (unknown.value.sum(axis=1) / np.maximum(value.sum(axis=1), 1e-12))[:, None]
        known = self._as_answered(cells, self._is_known, groups).value
        return Counts(known + value, known + np.minimum(low, value), known + np.maximum(high, value))

    def _as_answered(self, cells: _Cells, chosen: Flags, groups: int) -> Counts:
        """Of some texts: their present answers, and the least and the most that people's word allows."""
        value, least, most = np.zeros((3, groups, self._size))
        group, text, rows = cells.of(chosen)
        for at, place, total, _ in _pooled((group, self._table.answer_of[text]), rows):
            answer = self._table.answers[place]
            value[at, list(self._columns(answer.label if answer.is_known else answer.categories))] += total
            if answer.label:
                least[at, list(self._certain(answer))] += total
                most[at, list(self._columns(answer.label) | self._places_of(answer.unconsidered))] += total
            else:
                most[at] += total
        return Counts(value, least, most)

    def _by_check(self, domain: Domain, cells: _Cells) -> Iterator[tuple[int, Counts]]:
        samples = self._pools(domain, cells, domain.drawn, domain.worth)
        rests = self._pools(domain, cells, domain.has & ~domain.drawn, np.ones(len(domain.has)))
        whole = self._rates.get(domain.check.id)
        for group, rest in rests.items():
            counts, rates = estimate_counts(samples[group], rest, self._size, whole)
            self._rates.setdefault(domain.check.id, rates)
            yield group, counts

    def _pools(self, domain: Domain, cells: _Cells, chosen: Flags, worth: Floats) -> dict[int, list[Pool]]:
        group, text, rows = cells.of(chosen)
        answers, pools = self._table.answers, defaultdict(list)
        true = np.where(self._is_known[text], self._table.answer_of[text], len(answers))
        for at, given, place, total, squares in _pooled(
            (group, domain.given[text], true), rows * worth[text]
        ):
            said = self._columns(answers[place].label) if place < len(answers) else None
            pools[at].append(Pool(self._given(domain.labels[given]), said, total, squares))
        return pools

    def _certain(self, answer: Answer) -> frozenset[int]:
        """What an outdated label still says. Beside a newer category, a text keeps those that it had."""
        if answer.is_known:
            return self._columns(answer.label)
        if not self._table.multi_label or answer.label == NONE:
            return frozenset()
        history, follow = self._head.category_history, self._head.taxonomy.follow
        once_merged = (
            follow(meaning) for each in answer.unconsidered for _, meaning in history.get(each, ())
        )
        return self._places_of(answer.label) - self._places_of(once_merged)

    def _given(self, label: Label) -> frozenset[int]:
        """An answer in a frame. A text that was still waiting for one was given nothing, not even “none”."""
        return self._columns(self._head.taxonomy.living(label)) if label else frozenset()

    def _columns(self, label: Label) -> frozenset[int]:
        return self._places_of(label) or frozenset([self._size - 1])

    def _places_of(self, identities: Iterable[str | None]) -> frozenset[int]:
        return frozenset(self._places[each] for each in identities if each)


def _pooled(columns: tuple[Ints, ...], weights: Floats) -> Iterator[tuple[int, ...]]:
    """Each distinct row of the columns, then the sum of its weights and that of their squares."""
    shape = [int(each.max(initial=0)) + 1 for each in columns]
    codes, code_of = np.unique(np.ravel_multi_index(columns, shape), return_inverse=True)
    sums = (np.bincount(code_of, each, len(codes)) for each in (weights, weights**2))
    return zip(*(each.tolist() for each in (*np.unravel_index(codes, shape), *sums)), strict=True)
