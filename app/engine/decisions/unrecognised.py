"""Tells texts that a model knows something of from blanks, non-answers, gibberish and unknown scripts."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from ..arrays import Ints
from ..examples import ReadyTokens
from ..rows import Rows
from ..text.non_answers import is_untaught
from ..text.tokens import Found, Tokenizer, TokenKind
from ..text.vocabulary import Vocabulary
from .verdicts import Predictions, Refusal

_LETTER = re.compile(r"[^\W\d_]")
# Of a text with no known word, the share that known runs must cover. Less would let gibberish through, and
# more would refuse a misspelt word.
_LEAST_FAMILIAR_SHARE = 0.45
_WORDS_LOOKED_AT = 200  # they are looked at one by one, so this bounds the time


def is_only_emoji(text: str) -> bool:
    return not _LETTER.search(text) and not is_wordless(text)


def is_wordless(text: str) -> bool:
    """Whether it is only numbers and punctuation, as the placeholders in a sheet are. Emoji say something."""
    return not _LETTER.search(text) and all(unicodedata.category(character) != "So" for character in text)


def find_refusals(
    texts: Sequence[str],
    ready: ReadyTokens,
    vocabulary: Vocabulary,
    found: Found,
    counts: Rows,
    wordless: bool,
) -> Ints:
    """A `Refusal` for each text. One known word is enough.

    Numbers and punctuation alone count only if the model has learnt from `wordless` examples.
    """
    refusals = np.zeros(len(texts), np.int8)
    known_words = counts.with_values(
        (vocabulary.kinds.take(counts.columns) == TokenKind.WORD.value).astype(np.float32)
    ).sums()
    for row in (known_words == 0).nonzero()[0].tolist():
        if ready and ready[row]:
            is_known = counts.starts[row + 1] > counts.starts[row]
        elif not texts[row] or texts[row].isspace():
            refusals[row] = Refusal.EMPTY
            continue
        elif not wordless and is_wordless(texts[row]):
            is_known = False
        else:
            is_known = _familiar_share(vocabulary.tokenizer, found, row) >= _LEAST_FAMILIAR_SHARE
        refusals[row] = Refusal.NOT_REFUSED if is_known else Refusal.UNRECOGNISED
    return refusals


def refuse_non_answers(predictions: Predictions, texts: Sequence[str], taught: list[str]) -> Predictions:
    is_refused = np.fromiter((is_untaught(text, taught) for text in texts), bool, len(texts))
    return predictions._replace(refusals=np.where(is_refused, Refusal.NON_ANSWER.value, predictions.refusals))


def _familiar_share(tokenizer: Tokenizer, found: Found, row: int) -> float:
    """How much of a text, by length, is covered by known signs, word runs or the longest letter runs."""
    start, end = found.words.starts[row : row + 2].tolist()
    familiar = total = 0.0
    for position in range(start, min(end, start + _WORDS_LOOKED_AT)):
        word = found.words.numbers[position]
        length = len(found.words.distinct[word])
        total += length
        if any(layer.columns[position] >= 0 for layer in found.layers):
            familiar += length
        elif found.letters:
            first, last = found.letters.starts[word : word + 2].tolist()
            runs = last - first - tokenizer.letter_runs[-1] + 1
            familiar += length * np.count_nonzero(found.letters.columns[first:last, -1] >= 0) / max(runs, 1)
    return familiar / max(total, 1)
