"""Whether two sets of texts come from different sources, judged by their words and with no model."""

from collections.abc import Sequence

import numpy as np

from ...records.settings import Settings
from ..algorithms import QUICKEST, find_algorithm
from ..text.statistics import choose_tokenizer, measure_texts
from ..text.tf_idf import inverse_document_frequencies, unit_tf_idf
from ..text.vocabulary import learn_vocabulary

_SHUFFLES = 399  # for each of two statistics, so two samples of one source are told apart once in 200 times
_LEAST_COSINE = 1e-3  # so that one text with no word in common does not decide
_READ_CHARACTERS = 1000  # of each text, which bounds the time


def differ(these: Sequence[str], those: Sequence[str]) -> bool:
    """A permutation test on TF-IDF vectors.

    The distance between the two means finds another mix of subjects. It misses scattered strangers, which
    show in how typical each side's texts are of all the texts.
    """
    # Copies of one text are not independent draws, and would pass for a difference.
    these, those = ([*dict.fromkeys(text[:_READ_CHARACTERS] for text in side)] for side in (these, those))
    texts = [*these, *those]
    if not these or not those:
        return False
    tokenizer = choose_tokenizer(find_algorithm(QUICKEST).tokenizer, Settings(), measure_texts(texts))
    _, counts, _ = learn_vocabulary(tokenizer, tokenizer.split(texts))
    vectors = unit_tf_idf(counts, inverse_document_frequencies(counts)).to_scipy()
    cosines = (vectors @ vectors.T).toarray()  # (texts, texts)
    np.fill_diagonal(cosines, 0)
    typicality = np.log(cosines.mean(axis=1) + _LEAST_COSINE)

    sides = np.repeat([1 / len(these), -1 / len(those)], [len(these), len(those)])
    shuffled = np.random.default_rng(0).permuted(np.tile(sides, (_SHUFFLES, 1)), axis=1)
    splits = np.vstack([sides, shuffled])  # (1 + shuffles, texts)
    distances = ((splits @ cosines) * splits).sum(axis=1)
    return any(each[0] > each[1:].max() + 1e-12 for each in (distances, np.abs(splits @ typicality)))
