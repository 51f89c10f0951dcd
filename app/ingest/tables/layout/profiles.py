"""What a column's values look like."""

import html
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ....records.imports import cell_text
from ....records.numbers import read_number
from ...dates import are_timestamps, is_day_or_time
from ..table import spread
from .categories import FLAGS, Splitting, find_splitting, listed_names
from .names import Meaning, meaning

_NUMBER = re.compile(r"[-+$€£]?\d[\d.,]*(?:e[-+]?\d+)?%?")
_ADDRESS = re.compile(r"[^\s@]+@\S+\.\w+|https?://\S+")
_IDENTIFIER = re.compile(r"(?=\D*\d)[\w#.:/-]+", re.ASCII)
# Scripts that put no spaces between words. Two of their characters count as a word.
UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]"
_UNSPACED = re.compile(UNSPACED)
_MONEY = re.compile(r"[.,]\d\d(?![\d.,%])|^[-−][\d,. ]{3,}$|[$€£¥]")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_LOOKED_AT = 60
_GIST_CHARACTERS = 2000


def is_code(value: str) -> bool:
    """Whether this is a number, date, address or identifier rather than words."""
    return len(value) <= 300 and (
        any(kind.fullmatch(value) for kind in (_NUMBER, _IDENTIFIER, _ADDRESS)) or is_day_or_time(value)
    )


def is_number(value: str) -> bool:
    return bool(_NUMBER.fullmatch(value[:50]))


def word_count(value: str) -> int:
    """Counted in the first few hundred characters, which is enough to tell a name from a sentence."""
    start = value[:300]
    return max(len(start.split()), 0 if start.isascii() else len(_UNSPACED.findall(start)) // 2)


@dataclass(eq=False)
class Profile:
    """Each measure is taken when first needed, so a file with telling names costs next to nothing."""

    index: int
    name: str
    named: bool
    cells: list[Any]

    @cached_property
    def meaning(self) -> Meaning:
        return meaning(self.name if self.named else "")

    @cached_property
    def texts(self) -> list[str]:
        return [cell_text(cell).strip() if cell != [] else "" for cell in self.cells]

    @cached_property
    def values(self) -> list[str]:
        return [text for text in self.texts if text]

    @cached_property
    def gists(self) -> list[str]:
        """The letters and digits of some rows, which a text keeps in HTML too."""
        some = (_TAG.sub("", text[:_GIST_CHARACTERS]) for text in spread(self.texts, _LOOKED_AT))
        return [re.sub(r"\W", "", html.unescape(text))[: _GIST_CHARACTERS // 10] for text in some]

    @cached_property
    def has_markup(self) -> bool:
        return self._mostly(sum(bool(_TAG.search(value, 0, _GIST_CHARACTERS)) for value in self.some))

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(value[:200].casefold() for value in self.values)

    @cached_property
    def length(self) -> float:
        """Characters a row, with blank rows counted in."""
        return sum(min(len(value), 2000) for value in self.values) / max(1, len(self.cells))

    @cached_property
    def words(self) -> float:
        return sum(map(word_count, self.some)) / max(1, len(self.some))

    @cached_property
    def is_code(self) -> bool:
        return self._mostly(sum(map(is_code, self.some))) or self._is_timestamp

    @cached_property
    def is_constant(self) -> bool:
        """Whether several rows all say the same."""
        return len(self.values) > 2 and len(set(self.values)) == 1

    @cached_property
    def is_sparse(self) -> bool:
        return len(self.values) < len(self.cells) / 2

    @cached_property
    def is_money(self) -> bool:
        amounts = [value for value in self.some if read_number(value) is not None]
        return self._mostly(len(amounts)) and any(map(_MONEY.search, amounts))

    @cached_property
    def has_words(self) -> bool:
        """Unlike a sort code or an IBAN, which are mostly digits."""
        letters = sum(sum(map(str.isalpha, value[:100])) for value in self.some)
        digits = sum(sum(map(str.isdigit, value[:100])) for value in self.some)
        return letters > digits / 2 and not (self.is_code or self.is_money or self.is_structure)

    @cached_property
    def has_sentences(self) -> bool:
        """Unlike names and references, they have few capitals and digits."""
        words = [word for value in self.some for word in value[:300].split()]
        small = sum(not word[0].isupper() and not any(map(str.isdigit, word)) for word in words)
        return self.words >= 4 and small > 0.6 * len(words)

    @cached_property
    def is_number(self) -> bool:
        return self._mostly(sum(map(is_number, self.some)))

    @cached_property
    def is_date_or_address(self) -> bool:
        starts = [value[:300] for value in self.some]
        found = sum(is_day_or_time(start) or bool(_ADDRESS.fullmatch(start)) for start in starts)
        return self._mostly(found) or self._is_timestamp

    @cached_property
    def _is_timestamp(self) -> bool:
        return are_timestamps(self.some)

    @cached_property
    def is_flag(self) -> bool:
        return bool(self.counts) and self.counts.keys() <= FLAGS.keys()

    @cached_property
    def is_structure(self) -> bool:
        """Whether the cells are JSON lists or objects."""
        return any(isinstance(cell, list | dict) for cell in self.cells)

    @cached_property
    def splitting(self) -> Splitting:
        return find_splitting(self.name if self.named else "", self.cells)

    @cached_property
    def repetition(self) -> float:
        """The share of the values, or of the names listed in them, that come more than once."""
        counts = self.counts
        if self.is_structure or (self.splitting.separators and self.words <= 6):
            lists = (listed_names(cell, self.splitting.separators) for cell in self.cells)
            counts = Counter(name for names in lists for name in names)
        return sum(count for count in counts.values() if count > 1) / max(1, counts.total())

    @cached_property
    def some(self) -> list[str]:
        return spread(self.values, _LOOKED_AT)

    def _mostly(self, count: int) -> bool:
        return count > 0.7 * len(self.some)
