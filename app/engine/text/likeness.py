"""Vectors that say how alike the texts of one pile are."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..rows import Rows
from .statistics import measure_texts
from .stop_words import stop_words_of
from .tf_idf import inverse_document_frequencies, unit_tf_idf
from .tokens import Tokenizer, TokenKind
from .vocabulary import learn_vocabulary


def weighted_words(texts: Sequence[str]) -> Rows:
    """(texts, tokens) the TF-IDF of the words that several texts have, of length 1."""
    statistics = measure_texts(texts)
    tokenizer = Tokenizer(
        language=statistics.language,
        stopwords=tuple(sorted(stop_words_of(texts))),
        word_runs=(2,) if statistics.unspaced else (),
    )
    vocabulary, counts, _ = learn_vocabulary(tokenizer, tokenizer.split(texts))
    counts = counts.keep_columns((counts.column_counts() > 1) & (vocabulary.kinds != TokenKind.SIGN))
    return unit_tf_idf(counts, inverse_document_frequencies(counts))


def centred(vectors: Floats) -> Floats:
    """Of length 1. In place, since a large pile's vectors are most of the memory. Rows of zeros stay so."""
    has_content = vectors.any(axis=1, keepdims=True)
    vectors -= (vectors.sum(axis=0, dtype=np.float64) / max(has_content.sum(), 1)).astype(np.float32)
    vectors *= has_content / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-12)[:, None]
    return vectors
