"""Tells, in typed lines, the commas of a sentence from the one that sets a category apart."""

import re
from collections import Counter

from .names import is_known
from .profiles import word_count

_MOST = 0.8  # of the lines
_LABEL_WORDS = 4
_FEW_LINES = 10  # so few that a category need not come twice
# How the words start that a comma sets apart at either end of a sentence.
_ASIDE = re.compile(
    r"(?:hi|hello|hey|dear|good (?:morning|afternoon|evening)|please|thanks|thank you|sorry|yes|no|ok|okay"
    r"|well|also|again|too|however|but|and|i|it"
    r"|hallo|guten|danke|bitte|bonjour|merci|hola|gracias|por favor|ciao)\b"
)


def only_punctuates(separator: str, lines: list[str], rows: list[list[str]]) -> bool:
    """Whether the separator parts no cells: it comes with a space, and sets no header or category apart."""
    spaceless = re.compile(rf'{separator}(?!\s|\d{{2,3}}\b)|"{separator}')
    if _has_header(rows) or sum(bool(spaceless.search(line)) for line in lines) >= _MOST * len(lines):
        return False
    parted = [row for row in rows if len(row) > 1]
    return len(parted) < _MOST * len(rows) or not any(_are_labels(parted, end) for end in (0, -1))


def label_end(rows: list[list[str]]) -> int | None:
    """The end, 0 or -1, at which each row has its category, if all its other commas are the text's own."""
    parted = [row for row in rows if len(row) > 1]
    if _has_header(rows) or len(set(map(len, parted))) < 2:
        return None
    inner = {cell.strip().casefold() for row in parted for cell in row[1:-1]}
    for end in (-1, 0):
        if _are_labels(parted, end) and inner.isdisjoint(row[end].strip().casefold() for row in parted):
            return end
    return None


def _has_header(rows: list[list[str]]) -> bool:
    return any(sum(is_known(cell.strip()) for cell in row) > 1 for row in rows[:5])


def _are_labels(rows: list[list[str]], end: int) -> bool:
    """Short, and either repeated or, at the end of a few lines, single words."""
    names = Counter(row[end].strip().casefold() for row in rows)
    asides = sum(count for name, count in names.items() if name.endswith(tuple(".?!")) or _ASIDE.match(name))
    if asides > len(rows) / 5 or any(word_count(name) > _LABEL_WORDS for name in names):
        return False
    repeated = sum(count for count in names.values() if count > 1)
    few_words = end == -1 and 1 < len(rows) <= _FEW_LINES and all(word_count(name) == 1 for name in names)
    return len(names) > 1 and (repeated >= len(rows) / 2 or few_words)
