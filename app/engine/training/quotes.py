"""Decides whether a model reads the quoted messages and signatures of mail."""

import numpy as np

from ..arrays import Flags
from ..examples import Examples
from ..fitting.folds import stratified_sample
from ..rows import Rows
from ..text.mail import Quotes, own_words_of_mail
from ..text.statistics import LONG_TEXT
from ..text.tf_idf import inverse_document_frequencies, unit_tf_idf
from ..text.tokens import Tokenizer
from ..text.vocabulary import learn_vocabulary

_TRIAL_TEXTS = 600  # on newsgroup posts, a hundred already showed that quotes help
_TRIAL_CHARACTERS = 4_000  # of each
_LEAST_QUOTED = 0.02  # the share of all characters from which quotes are worth a trial
_STANDARD_ERRORS = 1.5  # by which quotes must help, as in a discussion whose posts answer each other


def choose_quotes(examples: Examples, labels: Rows) -> Quotes:
    rows = stratified_sample(labels, _TRIAL_TEXTS)
    whole = [examples.texts[row][:_TRIAL_CHARACTERS] for row in rows.tolist()]
    own = list(map(own_words_of_mail, whole))
    before, after = (sum(len(text) - text.count(" ") for text in texts) for texts in (whole, own))
    if after >= (1 - _LEAST_QUOTED) * before:
        return Quotes.DROP_IF_ADDRESSED if before > LONG_TEXT * len(whole) else Quotes.DROP_IF_MAIL
    gains = _is_nearest_own(whole, labels.take(rows)).astype(int) - _is_nearest_own(own, labels.take(rows))
    if gains.sum() > _STANDARD_ERRORS * np.count_nonzero(gains) ** 0.5:
        return Quotes.READ
    is_mostly_mail = 2 * sum(text != kept for text, kept in zip(whole, own, strict=True)) > len(whole)
    return Quotes.DROP if is_mostly_mail else Quotes.DROP_IF_MAIL


def _is_nearest_own(texts: list[str], labels: Rows) -> Flags:
    """Whether each text is most like the other texts of its own category, by a cheap measure."""
    tokenizer = Tokenizer()
    counts = learn_vocabulary(tokenizer, tokenizer.split(texts))[1]
    vectors = unit_tf_idf(counts, inverse_document_frequencies(counts)).to_scipy()
    similarities, members = (vectors @ vectors.T).toarray(), labels.to_dense()
    np.fill_diagonal(similarities, 0)
    means = similarities @ members / np.maximum(members.sum(axis=0) - members, 1)
    return labels.has(np.arange(len(texts)), means.argmax(axis=1))
