"""A regularised linear model on TF-IDF of stems, word pairs and letter runs."""

import numpy as np
from msgspec.structs import replace

from .. import tuned
from ..arrays import Flags, Floats, Ints
from ..fitting.dataset import Dataset
from ..fitting.sgd import Schedule, fit_weights
from ..rows import Rows
from ..text.statistics import LONG_TEXT, TextStatistics
from ..text.tf_idf import inverse_document_frequencies
from ..text.tokens import Tokenizer, TokenKind
from ..text.vocabulary import Vocabulary
from .protocol import Algorithm
from .scorers import Calibrated, Scorer, cross_validated

_TITLE_WORDS = 20  # at the start of a long text, which also count as its title
# Characters in all. Past each, the costliest kind of run that is left is dropped, to bound the time.
_SMALL_CORPUS, _LARGE_CORPUS, _HUGE_CORPUS = 1e6, 1e7, 4e7
_MANY_DOCUMENTS = 3_000  # from which time counts for more: fewer passes, and one size of letter run

# These bound a model's size, at the cost of its rarest tokens.
_MAX_TOKENS = 300_000
_MAX_WEIGHTS = 20_000_000  # tokens times categories,
_FEWEST_TOKENS = 20_000  # though never fewer tokens than this
_WORD_PREFERENCE = 1.5  # documents; a word is kept before a run that one more document has
_WEIGHT_STEPS = 32_000  # in the largest weight, so that each takes two bytes

_FEW_CATEGORIES = 30  # up to which one-sided tokens count more, since that takes a dense table
_LEAST_ONE_SIDEDNESS = 0.05  # so that no token is lost altogether
# Above so many documents, so many passes.
_PASSES = ((40_000, 3), (_MANY_DOCUMENTS, 4), (-1, 8))
_MOST_REPEATS = 1_000  # that count; a row of more would drown the rest of its batch


class Linear(Scorer, frozen=True):
    importance: Floats  # (tokens,)
    at_edge: Flags  # (tokens,)
    edge_length: float
    weights: Ints  # (tokens, categories), in whole steps
    step: float
    bias: Floats  # (categories,)

    def scores(self, counts: Rows) -> Floats:
        scores = _features(counts, self.importance, self.at_edge, self.edge_length).times(self.weights)
        scores *= self.step
        scores += self.bias
        return scores

    def contributions(self, counts: Rows, category: int) -> Floats:
        features = _features(counts, self.importance, self.at_edge, self.edge_length)
        scores = self.scores(counts)
        scores[0, category] = -np.inf
        # The nearest rivals count most, since it is they that would win without these words.
        rivals = np.exp((scores[0] - scores.max()) / 2)
        weights = self.weights[counts.columns] * np.float32(self.step)
        terms: Floats = features.values * (weights[:, category] - weights @ (rivals / rivals.sum()))
        return terms


def _features(counts: Rows, importance: Floats, at_edge: Flags, edge_length: float) -> Rows:
    """Each row is two vectors of fixed lengths, so that a title counts the same however long its text is."""
    columns = counts.columns.astype(np.intp)
    values = np.sqrt(counts.values) * importance[columns]
    vectors = np.arange(0, 2 * counts.height, 2).repeat(counts.lengths) + at_edge[columns]
    scales = 1 / np.sqrt(np.bincount(vectors, values * values) + 1e-12)
    scales[1::2] *= edge_length
    values *= scales.astype(np.float32)[vectors]
    return counts.with_values(values)


def fit(dataset: Dataset) -> Linear:
    importance, at_edge = _importance(dataset), dataset.vocabulary.kinds == TokenKind.EDGE
    features = dataset.counts.revalued(
        lambda part: _features(part, importance, at_edge, tuned.WORDS_EDGE_LENGTH).values
    )
    passes = next(passes for documents, passes in _PASSES if features.height > documents)
    margin = tuned.WORDS_MULTI_LABEL_MARGIN if dataset.multi_label else tuned.WORDS_MARGIN
    schedule = Schedule(passes, tuned.WORDS_RATE, margin)
    # Repeats are not independent. On card payments, their root did better than all of them or just one.
    counts_as = None if dataset.repeats is None else np.sqrt(np.minimum(dataset.repeats, _MOST_REPEATS))
    weights, bias = fit_weights(
        features, dataset.labels, dataset.multi_label, schedule, counts_as, dataset.unknowns
    )
    step = float(max(weights.max(initial=1), -weights.min(initial=0))) / _WEIGHT_STEPS
    weights /= step
    return Linear(importance, at_edge, tuned.WORDS_EDGE_LENGTH, weights.astype(np.int16), step, bias)


def _importance(dataset: Dataset) -> Floats:
    emphasis = np.ones(len(TokenKind), np.float32)
    emphasis[TokenKind.WORD_RUN] = tuned.WORDS_WORD_RUN_EMPHASIS
    emphasis[TokenKind.LETTER_RUN] = tuned.WORDS_LETTER_RUN_EMPHASIS
    importance = inverse_document_frequencies(dataset.counts) * emphasis[dataset.vocabulary.kinds]
    if dataset.labels.width <= _FEW_CATEGORIES:
        importance *= np.sqrt(_one_sidedness(dataset))
    return importance


def _one_sidedness(dataset: Dataset) -> Floats:
    """For each token, from near 0 if all categories use it alike to about 1 if only one does."""
    counts, labels = dataset.counts, dataset.labels
    sizes = np.maximum(labels.column_counts(), 1)
    balanced = labels.to_dense() * (sizes.mean() / sizes).astype(np.float32)
    shares = counts.with_values(np.ones_like(counts.values)).to_scipy().T @ balanced  # (tokens, categories)
    shares += 1 / labels.width
    totals = np.einsum("ij->i", shares)
    entropy = np.log(totals) - np.einsum("ij,ij->i", shares, np.log(shares)) / totals
    sidedness: Floats = 1 + _LEAST_ONE_SIDEDNESS - entropy / np.float32(np.log(labels.width))
    return sidedness


def _tokenizer(statistics: TextStatistics) -> Tokenizer:
    """Short texts need every kind of token. In long ones, and in very many, runs cost much and add little."""
    size = statistics.documents * statistics.mean_characters
    word_runs: tuple[int, ...] = (2,) if size < _HUGE_CORPUS else ()
    letter_runs: tuple[int, ...] = ()
    common = Tokenizer(language=statistics.language, word_edges=True)
    if statistics.mean_characters > LONG_TEXT:
        if statistics.unspaced:
            return replace(common, opening=_TITLE_WORDS, word_runs=word_runs)
        return replace(common, opening=_TITLE_WORDS, letter_runs=(4,) if size < _SMALL_CORPUS else ())

    if size > _LARGE_CORPUS:
        letter_runs = () if statistics.language or statistics.unspaced else (3,)
    elif statistics.unspaced:
        word_runs = (2, 3)
    elif statistics.language:
        letter_runs = (3,) if statistics.documents > _MANY_DOCUMENTS else (3, 4)
    else:
        letter_runs = (1, 2, 3, 4)
    return replace(
        common, opening=1, closing=True, keep_symbols=True, word_runs=word_runs, letter_runs=letter_runs
    )


def _select_tokens(counts: Rows, vocabulary: Vocabulary, categories: int) -> Flags:
    """The commonest tokens that fit into a model of bounded size; single words first among equals."""
    room = int(np.clip(_MAX_WEIGHTS // categories, _FEWEST_TOKENS, _MAX_TOKENS))
    wanted = np.ones(counts.width, bool)
    if len(wanted) > room:
        merit = counts.column_counts() + _WORD_PREFERENCE * (vocabulary.kinds == TokenKind.WORD)
        wanted[(-merit).argsort(kind="stable")[room:]] = False
    return wanted


ALGORITHM = Algorithm(
    description="It learns from the words of your examples and from parts of words.",
    tokenizer=_tokenizer,
    predictor=Calibrated[Linear],
    fit=cross_validated(fit),
    drops_quotes=True,
    stacked=True,
    select_tokens=_select_tokens,
)
