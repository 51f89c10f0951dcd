"""Finds the words that best tell each category from the rest."""

import numpy as np

from ..arrays import Ints
from ..fitting.folds import stratified_sample
from ..rows import Rows
from ..text.tokens import TokenKind
from ..text.words import Words

_LISTED_TERMS = 10  # of each category
_ENOUGH_DOCUMENTS = 20_000  # a larger set is sampled, to bound the time
_LEAST_MERIT = 0.01  # nats; it keeps out words that a category has only a little more often than the rest


def top_terms(counts: Rows, labels: Rows, words: Words, word_columns: Ints, kinds: Ints) -> list[list[str]]:
    """`word_columns` gives each distinct word's column in `counts`, or -1."""
    if labels.height > _ENOUGH_DOCUMENTS:
        sample = stratified_sample(labels, _ENOUGH_DOCUMENTS)
        counts, labels = counts.take(sample), labels.take(sample)
    spellings = _commonest_spellings(words, word_columns, counts.width)
    counts = counts.keep_entries(((spellings >= 0) & (kinds == TokenKind.WORD)).take(counts.columns))
    merits = term_merits(counts, labels)
    listed = []
    for category in range(labels.width):
        own = merits.part(slice(category, category + 1))
        best = own.columns[(-own.values).argsort(kind="stable")[:_LISTED_TERMS]]
        listed.append([words.distinct[word] for word in spellings[best].tolist()])
    return listed


def term_merits(counts: Rows, labels: Rows) -> Rows:
    """(categories, terms) how well a term tells the category from the rest, for those that do at all."""
    together = Rows.tally(*_pairs(counts, labels), labels.width, counts.width)  # documents that have both
    sizes = labels.column_counts()[together.owners]
    inside = together.values / sizes
    outside = (counts.column_counts()[together.columns] - together.values + 0.5) / (labels.height - sizes + 1)
    # The word's term in the divergence of the category from all other documents.
    merit = together.with_values(inside * np.log(inside / outside))
    return merit.keep_entries(merit.values > _LEAST_MERIT)


def _pairs(counts: Rows, labels: Rows) -> tuple[Ints, Ints]:
    repeated = counts.take(labels.owners)
    return labels.columns.repeat(repeated.lengths), repeated.columns


def _commonest_spellings(words: Words, word_columns: Ints, width: int) -> Ints:
    """For each column, the commonest word with that stem, or -1."""
    rare_first = np.bincount(words.numbers, minlength=len(words.distinct)).argsort(kind="stable")
    spellings = np.full(width + 1, -1)
    spellings[word_columns[rare_first]] = rare_first
    return spellings[:-1]
