"""Looks tokens up in a sparse (tokens, columns) table, which is what both papers' algorithms learn."""

import numpy as np

from ..arrays import Floats, batches
from ..rows import Rows

_CHUNK_ENTRIES = 2_000_000  # of the table that are looked up at once, which bounds memory


def table_product(counts: Rows, table: Rows) -> Floats:
    """The dense (documents, columns) product, in double precision."""
    product = np.empty((counts.height, table.width))
    entries = table.starts[counts.columns + 1] - table.starts[counts.columns]
    for rows in batches(counts.with_values(entries.astype(float)).sums().astype(int), _CHUNK_ENTRIES):
        part = counts.part(rows)
        met = table.take(part.columns)  # a row for each token of each document
        cells = (part.owners * table.width).repeat(met.lengths) + met.columns
        terms = part.values.repeat(met.lengths) * met.values
        product[rows] = np.bincount(cells, terms, part.height * table.width).reshape(-1, table.width)
    return product


def table_column(counts: Rows, table: Rows, column: int) -> Floats:
    """For each entry of `counts`, its token's value in one column."""
    met = table.take(counts.columns)
    return met.keep_entries(met.columns == column).sums()
