"""Ranks a pile by how likely each text is to be a wanted one: ridge regression with balanced classes.

`python -m benchmarks.screening` tries other values of the constants.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..parallel import single_threaded_blas
from ..rows import Rows
from ..text.statistics import measure_texts
from ..text.tf_idf import inverse_document_frequencies, unit_tf_idf
from ..text.tokens import Tokenizer, TokenKind
from ..text.vocabulary import learn_vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_READ_CHARACTERS, _PILE_CHARACTERS = 5_000, 40_000_000  # for the words of a text, and of all together
_MOST_STEPS, _TOLERANCE = 50, 1e-3  # of the solver, which seldom needs ten


class Constants(NamedTuple):
    # The embedding counts for as much as so many of a typical text's tokens. Short texts share few words.
    meaning: float = 8.0
    penalty: float = 2.0
    description: float = 3.0  # its weight, beside 1 for a wanted text
    presumed: int = 300  # unread texts that stand in as unwanted ones, since nearly all are


class Features(NamedTuple):
    """A row for each text, in an order that has nothing to do with them, and a last for the description."""

    words: Rows
    meaning: Floats  # centred embeddings, with zeros for a text that has not been encoded


def words_of(texts: Sequence[str]) -> Rows:
    """The TF-IDF of words and pairs of words. Those of one text alone count only towards its length."""
    each = min(_READ_CHARACTERS, _PILE_CHARACTERS // len(texts))
    texts = [text[:each] for text in texts]
    tokenizer = Tokenizer(language=measure_texts(texts).language, word_runs=(2,))
    vocabulary, counts, _ = learn_vocabulary(tokenizer, tokenizer.split(texts))
    counts = counts.keep_columns(vocabulary.kinds != TokenKind.SIGN)
    return unit_tf_idf(counts, inverse_document_frequencies(counts)).keep_columns(counts.column_counts() > 1)


@single_threaded_blas()
def rank(features: Features, wanted: Flags, unread: Flags, constants: Constants | None = None) -> Ints:
    """The unread texts, likeliest first. The flags have an entry for each text."""
    constants = constants or Constants()
    words, meaning = features.words.to_scipy(), features.meaning
    share = constants.meaning / (constants.meaning + max(float(np.median(features.words.lengths)), 1))
    waiting = np.flatnonzero(unread)
    is_described = bool(features.words.lengths[-1] or meaning[-1].any())
    rows = np.concatenate([np.flatnonzero(~unread), waiting[: constants.presumed], [len(unread)]])
    is_wanted = np.append(wanted, True)[rows]
    weights = np.append(np.ones(len(rows) - 1), constants.description * is_described)
    weights[~is_wanted] = weights[is_wanted].sum() / max((~is_wanted).sum(), 1)
    scale = np.sqrt(weights).astype(np.float32)

    # In its dual form the regression has one coefficient for each row that it learns from.
    known_words, known_meaning = words[rows], meaning[rows]
    by_word = known_words.T

    def scores(of_words: "csr_array", of_meaning: Floats, coefficients: Floats) -> Floats:
        from_words = (1 - share) * (of_words @ (by_word @ coefficients))
        total: Floats = (
            from_words + share * (of_meaning @ (coefficients @ known_meaning)) + coefficients.sum()
        )
        return total

    solution = _solve(
        lambda each: scale * scores(known_words, known_meaning, scale * each) + constants.penalty * each,
        np.where(is_wanted, scale, -scale),
    )
    ranked: Ints = waiting[np.argsort(-scores(words, meaning, scale * solution)[waiting], kind="stable")]
    return ranked


def _solve(times: Callable[[Floats], Floats], target: Floats) -> Floats:
    """Conjugate gradients, for a positive definite matrix that is known only by its products."""
    solution, residual, direction = np.zeros_like(target), target, target
    error = first_error = residual @ residual
    for _ in range(_MOST_STEPS):
        if error <= _TOLERANCE**2 * first_error:
            break
        product = times(direction)
        step = error / (direction @ product)
        solution, residual = solution + step * direction, residual - step * product
        earlier, error = error, residual @ residual
        direction = residual + error / earlier * direction
    return solution
