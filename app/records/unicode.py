"""Unicode normalisation in time that grows no faster than the text."""

import re
import unicodedata
from itertools import pairwise
from typing import Literal

# Python orders a run of combining marks in quadratic time, so longer runs than this are taken in parts.
# Unicode's Stream-Safe Text Format (UAX #15) allows 30, which is more than any language needs.
_LONGEST_RUN = 128
# Whatever decomposes to a mark is neither ASCII nor a letter, but for two half-width Japanese sound marks.
_LONG_RUN = re.compile(rf"(?:[^\w\x00-\x7f]|[\uff9e\uff9f]){{{_LONGEST_RUN}}}")
_LONGEST_COMPOSITION = 4  # characters that Unicode composes into one


def normalise(form: Literal["NFC", "NFD", "NFKC", "NFKD"], text: str) -> str:
    """The same as `unicodedata.normalize` for any text that is in a language."""
    if unicodedata.is_normalized(form, text):
        return text
    cuts = [0, *(run.end() for run in _LONG_RUN.finditer(text)), len(text)]
    return "".join(unicodedata.normalize(form, text[start:end]) for start, end in pairwise(cuts))


def next_cut(text: str, start: int) -> int:
    """The first offset from `start` at which the text can be cut without changing its normal form."""
    end = min(start + _LONGEST_RUN, len(text))
    return next((place for place in range(start, end) if not joins(text, place)), end)


def joins(text: str, place: int) -> bool:
    """Whether the character at this place combines with those before it."""
    before, alone = text[max(place - _LONGEST_COMPOSITION, 0) : place], normalise("NFKC", text[place])
    if unicodedata.combining(alone[0]):
        return True
    return normalise("NFKC", before + alone) != normalise("NFKC", before) + alone
