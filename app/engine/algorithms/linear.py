"""A regularised linear model on TF-IDF of stems, word pairs and letter runs."""

import numpy as np

from ..arrays import Flags, Floats, sigmoid, softmax
from ..folds import cross_validated
from ..rows import Rows
from ..survey import Survey
from ..tokens import Tokenizer
from . import Algorithm, Corpus, Scorer


class Linear(Scorer, frozen=True):
    rarities: Floats  # (tokens,)
    weights: Floats  # (tokens, categories)

    def scores(self, counts: Rows) -> Floats:
        return _features(counts, self.rarities).times(self.weights)

    def contributions(self, counts: Rows, category: int) -> Floats:
        terms: Floats = _features(counts, self.rarities).values * self.weights[counts.columns, category]
        return terms


def _features(counts: Rows, rarities: Floats) -> Rows:
    values = (1 + np.log(counts.values)) * rarities[counts.columns]
    norms = np.sqrt(counts.with_values(values * values).sums()).astype(np.float32)
    return counts.with_values(values / norms.repeat(counts.lengths))


def _tokenizer(survey: Survey) -> Tokenizer:
    if survey.mean_characters > 500:
        return Tokenizer(language=survey.language, opening=25, word_runs=(2,) if survey.unspaced else ())
    return Tokenizer(language=survey.language, word_runs=(2,), letter_runs=(3, 4), word_edges=True)


def _select(corpus: Corpus) -> Flags:
    return corpus.counts.column_counts() >= (2 if corpus.counts.height > 2000 else 1)


def _fit(corpus: Corpus) -> Linear:
    count = corpus.counts.height
    rarities = (1 + np.log((1 + count) / (1 + corpus.counts.column_counts()))).astype(np.float32)
    features = _features(corpus.counts, rarities)
    weights = np.zeros((features.width, corpus.labels.width), np.float32)
    history = np.full(features.width, 1e-2, np.float32)
    size = min(256, count // 8 + 1)
    for _ in range(5):
        for start in range(0, count, size):
            rows = slice(start, min(start + size, count))
            used, batch = features.part(rows).compacted()
            matrix = batch.to_scipy()
            scores = matrix @ weights[used]
            errors = (sigmoid(scores - 4) if corpus.multi_label else softmax(scores)) - corpus.labels.part(
                rows
            ).to_dense()
            gradient = matrix.T @ errors
            history[used] += (gradient * gradient).sum(axis=1)
            weights[used] -= gradient * (2 / np.sqrt(history[used]))[:, None]
    return Linear(rarities, weights.astype(np.float16))


ALGORITHM = Algorithm(
    description="It learns from the words of your examples and from their parts.",
    tokenizer=_tokenizer,
    scorer=Linear,
    learn=cross_validated(_fit),
    select=_select,
)
