"""A quick trial of whether the words in some columns tell the value of another."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import sqrt

from ..table import spread
from .profiles import UNSPACED, Profile

_ROWS, _CHARACTERS = 400, 500
_FEWEST_ROWS = 12
_STANDARD_ERRORS = 2.5
_WORD = re.compile(rf"{UNSPACED}|[^\W\d_]+")


def predicts(columns: Sequence[Profile], target: Profile) -> bool:
    """Each row is guessed from the others by its most telling word. That must beat the commonest value."""
    rows = spread([row for row, value in enumerate(target.texts) if value], _ROWS)
    if len(rows) < _FEWEST_ROWS:
        return False
    texts = (" ".join(column.texts[row][:_CHARACTERS] for column in columns) for row in rows)
    words = [set(_WORD.findall(text.casefold())) for text in texts]
    values = [target.texts[row].casefold() for row in rows]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for own, value in zip(words, values, strict=True):
        for word in own:
            counts[word][value] += 1
    right = sum(_guess(own, value, counts) == value for own, value in zip(words, values, strict=True))
    chance = max(Counter(values).values()) / len(rows)
    return right / len(rows) > chance + _STANDARD_ERRORS * sqrt(chance * (1 - chance) / len(rows))


def _guess(words: set[str], left_out: str, counts: dict[str, Counter[str]]) -> str:
    """The row's own value is `left_out` of the counts. It stays in their totals, to discount rare words."""
    shares = (
        ((count - (value == left_out)) / total, value)
        for word in words
        if (total := counts[word].total()) > 1
        for value, count in counts[word].most_common(2)
    )
    return max(shares, default=(0, ""))[1]
