"""SortDC's rule: a document belongs to a category as much as its tokens do on average."""

import numpy as np

from ..arrays import Floats
from ..fitting.dataset import Dataset
from ..rows import Rows
from ..text.statistics import TextStatistics
from ..text.tokens import Tokenizer
from .protocol import Algorithm
from .scorers import Calibrated, Scorer, cross_validated
from .tables import table_column, table_product


class SortDC(Scorer, frozen=True):
    """Equation 5, divided by the occurrences of known tokens so that a document's likelihoods sum to 1.

    φ(d, c) = Σ n(t, d) · n(t, c) / n(t)  /  Σ n(t, d)
    """

    shares: Rows  # (tokens, categories) n(t, c) / n(t)

    def scores(self, counts: Rows) -> Floats:
        sums = table_product(counts, self.shares)
        occurrences = sums.sum(axis=1, keepdims=True)
        even = np.full_like(sums, 1 / self.shares.width)  # for a document with no known token
        likelihoods: Floats = np.divide(sums, occurrences, out=even, where=occurrences > 0)
        return likelihoods

    def contributions(self, counts: Rows, category: int) -> Floats:
        own = table_column(counts, self.shares, category)
        terms: Floats = counts.values * (own - 1 / self.shares.width) / counts.values.sum()
        return terms

    def likelihoods(self, scores: Floats) -> Floats:
        return scores


def _tokenizer(statistics: TextStatistics) -> Tokenizer:
    return Tokenizer(min_length=2, keep_accents=False, word_runs=(2,) if statistics.unspaced else ())


def _fit(dataset: Dataset) -> SortDC:
    labels = dataset.labels
    votes = labels if dataset.repeats is None else labels.with_values(dataset.repeats[labels.owners])
    together = (dataset.counts.to_scipy().T @ votes.to_scipy().astype(float)).tocsr()
    together.sort_indices()
    counts = Rows(together.indptr, together.indices, together.data, dataset.labels.width)
    return SortDC(counts.with_values(counts.values / counts.sums().repeat(counts.lengths)))


ALGORITHM = Algorithm(
    description="It uses SortDC's formula: each word votes for the categories in which it was seen.",
    tokenizer=_tokenizer,
    predictor=Calibrated[SortDC],
    fit=cross_validated(_fit),
)
