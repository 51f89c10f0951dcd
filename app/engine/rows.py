"""A sparse matrix that needs scipy only for learning: importing it would double a cold start."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct

from .arrays import Flags, Floats, Ints, batches, ranges, starts_of
from .parallel import single_threaded_blas

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CHUNK_ENTRIES = 200_000  # they fit the processor's cache
_SMALL_PRODUCT = 30_000  # multiplications; so few are done sooner than the rows are grouped
_LENGTH_STEP = 1.25  # rows of one group differ in length by at most this factor, which bounds the padding


class Rows(Struct, frozen=True):
    """Row i has `values[starts[i]:starts[i + 1]]` in `columns[starts[i]:starts[i + 1]]`, which rise."""

    starts: Ints
    columns: Ints
    values: Floats
    width: int

    @classmethod
    def tally(cls, rows: Ints, columns: Ints, height: int, width: int) -> "Rows":
        """How often each (row, column) pair occurs. Pairs with a negative column are left out."""
        bits = width.bit_length()
        kind: type[np.integer[Any]] = np.int32 if (height + 1) << bits < 2**31 else np.int64
        pairs = (rows.astype(kind, copy=False) << bits) | columns
        pairs = pairs.compress(columns >= 0)
        pairs.sort()
        is_edge = np.ones(len(pairs) + 1, bool)
        np.not_equal(pairs[1:], pairs[:-1], out=is_edge[1:-1])
        edges = is_edge.nonzero()[0]
        distinct = pairs[edges[:-1]]
        return cls(
            distinct.searchsorted(np.arange(height + 1, dtype=kind) << bits),
            (distinct & ((1 << bits) - 1)).astype(np.int32, copy=False),
            (edges[1:] - edges[:-1]).astype(np.float32),
            width,
        )

    @classmethod
    def from_dense(cls, values: Floats, wanted: Flags) -> "Rows":
        entries, width = wanted.ravel().nonzero()[0], wanted.shape[1]
        starts = entries.searchsorted(np.arange(len(wanted) + 1) * width)
        return cls(starts, entries % width, values.ravel()[entries], width)

    @classmethod
    def stack(cls, parts: Sequence["Rows"]) -> "Rows":
        if len(parts) == 1:
            return parts[0]
        return cls(
            starts_of(np.concatenate([part.lengths for part in parts])),
            np.concatenate([part.columns for part in parts]),
            np.concatenate([part.values for part in parts]),
            parts[0].width,
        )

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]

    @property
    def owners(self) -> Ints:
        """The row of each entry."""
        return np.arange(self.height).repeat(self.lengths)

    def with_values(self, values: Floats) -> "Rows":
        return Rows(self.starts, self.columns, values, self.width)

    def part(self, rows: slice) -> "Rows":
        """Consecutive rows, without a copy."""
        starts = self.starts[rows.start : rows.stop + 1]
        entries = slice(starts[0], starts[-1])
        return Rows(starts - starts[0], self.columns[entries], self.values[entries], self.width)

    def take(self, rows: Ints) -> "Rows":
        starts = self.starts[rows]
        lengths = self.starts[rows + 1] - starts
        entries = ranges(starts, lengths)
        return Rows(starts_of(lengths), self.columns[entries], self.values[entries], self.width)

    def revalued(self, values_of: Callable[["Rows"], Floats]) -> "Rows":
        """With new values, worked out some rows at a time so that temporary arrays stay small."""
        parts = [values_of(self.part(rows)) for rows in batches(self.lengths, _CHUNK_ENTRIES)]
        return self.with_values(np.concatenate(parts))

    def keep_entries(self, wanted: Flags) -> "Rows":
        entries = wanted.nonzero()[0]
        return Rows(
            entries.searchsorted(self.starts), self.columns[entries], self.values[entries], self.width
        )

    def keep_columns(self, wanted: Flags) -> "Rows":
        """Only these columns, numbered afresh."""
        kept = self.keep_entries(wanted[self.columns])
        numbers = wanted.cumsum(dtype=np.int32) - 1
        return Rows(kept.starts, numbers[kept.columns], kept.values, int(wanted.sum()))

    def transposed(self) -> "Rows":
        """For a matrix of ones."""
        return Rows.tally(self.columns, self.owners, self.width, self.height)

    def has(self, rows: Ints, columns: Ints) -> Flags:
        """Whether there is an entry at each (row, column)."""
        entries = np.append(self.owners * self.width + self.columns, -1)
        wanted = rows * self.width + columns
        found: Flags = entries[entries[:-1].searchsorted(wanted)] == wanted
        return found

    def share_at(self, columns: Ints) -> float:
        """The share of the rows that have an entry in their one of these columns."""
        return float(self.has(np.arange(self.height), columns).mean())

    def column_counts(self) -> Ints:
        """How many rows have each column."""
        return np.bincount(self.columns, minlength=self.width)

    def sums(self) -> Floats:
        """The total of each row."""
        return self._add_up(self.values)

    def times(self, weights: Floats | Ints) -> Floats:
        """(height, k) product with (width, k) weights.

        Sums are taken in double precision and then rounded, so that both routes give the same result.
        """
        if len(self.columns) * weights.shape[1] < _SMALL_PRODUCT:
            terms = weights.take(self.columns, axis=0).astype(np.float64)
            terms *= self.values[:, None]
            return self._add_up(terms).astype(np.float32)
        return self._times_in_groups(weights)

    @single_threaded_blas()
    def _times_in_groups(self, weights: Floats | Ints) -> Floats:
        product, lengths = np.zeros((self.height, weights.shape[1]), np.float32), self.lengths
        for rows in _of_like_length(lengths, _CHUNK_ENTRIES // weights.shape[1] + 1):
            places = np.arange(lengths[rows].max())
            entries = self.starts[rows, None] + places  # (rows, places), running past the shorter rows
            values = self.values.take(entries, mode="clip") * (places < lengths[rows, None])
            met = weights.take(self.columns.take(entries, mode="clip"), axis=0)  # (rows, places, k)
            product[rows] = (values[:, None].astype(np.float64) @ met.astype(np.float64))[:, 0]
        return product

    def compacted(self) -> tuple[Ints, "Rows"]:
        """The columns that are in use, and these rows over those columns alone."""
        columns = self.columns.astype(np.intp)
        is_used = np.zeros(self.width, bool)
        is_used[columns] = True
        used = is_used.nonzero()[0]
        numbers = np.empty(self.width, np.int32)
        numbers[used] = np.arange(len(used))
        return used, Rows(self.starts, numbers[columns], self.values, len(used))

    def to_scipy(self) -> "csr_array":
        from scipy.sparse import csr_array

        arrays = self.values, self.columns.astype(np.int32, copy=False), self.starts.astype(np.int32)
        return csr_array(arrays, shape=(self.height, self.width))

    def to_dense(self) -> Floats:
        dense = np.zeros((self.height, self.width), np.float32)
        dense[self.owners, self.columns] = self.values
        return dense

    def _add_up(self, terms: Floats) -> Floats:
        sums = np.zeros((self.height, *terms.shape[1:]))
        filled = self.lengths.nonzero()[0]
        sums[filled] = np.add.reduceat(terms, self.starts[filled], dtype=np.float64)
        return sums


def _of_like_length(lengths: Ints, entries: int) -> Iterator[Ints]:
    """The rows that are not empty, in groups of about so many entries."""
    filled = lengths.nonzero()[0]
    steps = (np.log(lengths[filled]) / np.log(_LENGTH_STEP)).astype(np.intp)
    for step in np.bincount(steps).nonzero()[0]:
        rows = filled[steps == step]
        yield from (rows[part] for part in batches(lengths[rows], entries))
