"""Measures how alike texts are by their words."""

import numpy as np

from ..arrays import Floats
from ..rows import Rows


def inverse_document_frequencies(counts: Rows) -> Floats:
    """Each token's inverse document frequency, or 0 if no document has it, as for an unknown token."""
    documents = counts.column_counts()
    idf: Floats = (1 + np.log((1 + counts.height) / (1 + documents))) * (documents > 0)
    return idf.astype(np.float32)


def unit_tf_idf(counts: Rows, idf: Floats) -> Rows:
    """Rows of length 1, so that their products are cosines."""
    values = (1 + np.log(counts.values)) * idf.take(counts.columns)
    lengths = np.sqrt(counts.with_values(values * values).sums() + 1e-12).astype(np.float32)
    return counts.with_values(values / lengths.repeat(counts.lengths))
