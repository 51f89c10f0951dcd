"""Which of a file's categories look like slips of the pen for another."""

import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches

from ...records.documents import category_key

_ALIKE = 0.87  # “Biling” is that like “Billing”, but “Inactive” is not that like “Active”
_RARER = 3  # times. Two names that are both common are both meant
_MOST_COMPARED = 200  # on each side, which bounds the time


def stray_spellings(rows: Mapping[str, int], known: Collection[str]) -> dict[str, str]:
    """From a new name to the one that was probably meant: a `known` category, or a far commoner name."""
    by_rows = sorted(rows, key=lambda name: -rows[name])
    usual = [*list(known)[:_MOST_COMPARED], *by_rows[:_MOST_COMPARED]]
    strays: dict[str, str] = {}
    for name in [each for each in by_rows if each not in known][-_MOST_COMPARED:]:
        others = {
            _letters(each): each
            for each in reversed(usual)
            if (each in known or rows[each] >= _RARER * rows[name])
            and each not in strays
            and _marks(each) == _marks(name)
        }
        for match in get_close_matches(_letters(name), others, 1, _ALIKE):
            strays[name] = others[match]
    return strays


def _letters(name: str) -> str:
    return re.sub(r"[\s_.,-]", "", category_key(name))


def _marks(name: str) -> list[str]:
    """Numbers and single letters are what tells “Level 1” from “Level 2”, and “Plan A” from “Plan B”."""
    return re.findall(r"\d+|\b[^\W\d]\b|[+#]", category_key(name))
