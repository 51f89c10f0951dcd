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


def normalise(form: Literal["NFC", "NFD", "NFKC", "NFKD"], text: str) -> str:
    """The same as `unicodedata.normalize` for any text that is in a language."""
    if unicodedata.is_normalized(form, text):
        return text
    cuts = [0, *(run.end() for run in _LONG_RUN.finditer(text)), len(text)]
    return "".join(unicodedata.normalize(form, text[start:end]) for start, end in pairwise(cuts))
