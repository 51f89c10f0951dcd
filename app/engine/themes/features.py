"""What texts are compared by in finding themes: their meaning and their words, or their words alone."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...errors import Unavailable
from ..arrays import Floats, batches, centred
from ..encoders import Encode, encoders_for, encoding_costs
from ..rows import Rows
from ..text.languages import is_english
from ..text.mail import own_words
from ..text.statistics import measure_texts
from ..text.stop_words import stop_words_of
from ..text.tf_idf import inverse_document_frequencies, unit_tf_idf
from ..text.tokens import Tokenizer, TokenKind
from ..text.vocabulary import learn_vocabulary
from .clustering import BY_MEANING, BY_WORDS, Recipe

_READ_CHARACTERS = 1_000  # of a text, for its words
_COST_OF_STEP = 200_000  # a few seconds of encoding
_WORD_DIMENSIONS = 600


class Features(NamedTuple):
    vectors: Floats  # (texts, dimensions), centred on these texts and of length 1
    words: Rows  # (texts, tokens) TF-IDF, of length 1
    recipe: Recipe
    note: str  # why no encoder was used, or ""


def describe_texts(
    texts: Sequence[str], encode: Encode, encoder: str | None, progress: Callable[[float], None]
) -> Features:
    """Without an `encoder`, the best for the language that can be had is used."""
    texts = list(map(own_words, texts))  # or mails would be grouped by their signatures
    words, failures = _weighted_words([text[:_READ_CHARACTERS] for text in texts]), []
    for name in [encoder] if encoder else encoders_for(english=is_english(texts)):
        try:
            return Features(centred(_embeddings(texts, encode, name, progress)), words, BY_MEANING, "")
        except Unavailable as error:
            failures.append(error.detail)
    note = f"The themes come from shared words alone, and would be better with an encoder. {failures[0]}"
    return Features(centred(_commonest(words)), words, BY_WORDS, note)


def _embeddings(texts: Sequence[str], encode: Encode, name: str, progress: Callable[[float], None]) -> Floats:
    parts = []
    for rows in batches(encoding_costs(texts), _COST_OF_STEP):
        parts.append(encode(name, texts[rows])[:, 0].copy())  # lets go of the inner layers
        progress(rows.stop / len(texts))
    return np.concatenate(parts)


def _weighted_words(texts: Sequence[str]) -> Rows:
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


def _commonest(words: Rows) -> Floats:
    """(texts, dimensions) the weights of the commonest words."""
    common = (-words.column_counts()).argsort(kind="stable")[:_WORD_DIMENSIONS]
    kept = words.keep_columns(np.isin(np.arange(words.width), common))
    return Rows(kept.starts, kept.columns, kept.values, max(kept.width, 1)).to_dense()
