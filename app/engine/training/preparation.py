"""Prepares examples for learning: one fixed order, tokens, labels and folds."""

from typing import NamedTuple

import numpy as np
import xxhash

from ...records.settings import Settings
from ..algorithms import Algorithm, Corpus
from ..arrays import Ints
from ..diagnostics.top_terms import telling_words
from ..examples import Examples
from ..fitting.folds import assign_folds
from ..text.statistics import Survey, settle_tokenizer, survey_texts
from ..text.vocabulary import learn_vocabulary


class Lesson(NamedTuple):
    origins: Ints  # for each row here, its row in the examples as they were given
    examples: Examples
    categories: list[str]
    survey: Survey
    corpus: Corpus
    telling_words: list[list[str]]


def prepare_lesson(examples: Examples, settings: Settings, algorithm: Algorithm) -> Lesson:
    origins = _fixed_order(examples)
    examples = examples.take(origins)
    categories = sorted({name for names in examples.categories for name in names})
    labels = examples.labels(categories)
    multi_label = bool(labels.lengths.max() > 1) if settings.multi_label is None else settings.multi_label

    survey = survey_texts(examples.texts)
    tokenizer = settle_tokenizer(algorithm.tokenizer, settings, survey)
    words = tokenizer.split(examples.texts)
    vocabulary, counts, stem_columns = learn_vocabulary(tokenizer, words, examples.tokens)
    telling = telling_words(counts, labels, words, stem_columns, vocabulary.kinds)
    corpus = Corpus(counts, labels, assign_folds(words, labels), vocabulary, multi_label, settings)
    if algorithm.select and not (wanted := algorithm.select(corpus)).all():
        corpus = corpus._replace(counts=counts.keep_columns(wanted), vocabulary=vocabulary.keep(wanted))
    return Lesson(np.array(origins), examples, categories, survey, corpus, telling)


def _fixed_order(examples: Examples) -> list[int]:
    """A shuffle that depends only on what the examples hold, so that their order changes nothing."""
    ready = examples.tokens or [None] * len(examples.texts)
    keys = [
        xxhash.xxh3_64_intdigest(
            "\0".join([text, *sorted(names), repr(tokens and sorted(tokens.items()))]).encode(
                errors="replace"
            )
        )
        for text, names, tokens in zip(examples.texts, examples.categories, ready, strict=True)
    ]
    order: list[int] = np.array(keys, np.uint64).argsort(kind="stable").tolist()
    return order
