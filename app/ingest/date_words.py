"""The words in a date: which month they name, in the language that the whole column speaks."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from ..records.unicode import normalise

# From the Unicode CLDR, by infra/date_words.py.
TABLE = Path(__file__).with_name("cldr") / "date_words.json"
CALENDARS = TABLE.with_name("calendars.json")

# Python's \w leaves out the vowel signs of Indian scripts, so a word is whatever is no digit or punctuation.
_WORD = r"[^\s\d!-@\[-`{-~\u2010-\u2027،՝׳॰、。]+"
_ACCENTS_AND_INVISIBLES = "[\u0300-\u036f\u061c\u200b-\u200f\u202a-\u202e]"
_SHORTEST_CUT = 4  # letters of a month's name that is cut short, such as "Sept" or "Febr"

Words = tuple[str, ...]


class _Name(NamedTuple):
    language: str
    month: int
    words: Words


class _Vocabulary(NamedTuple):
    names: dict[str, list[_Name]]  # by their first word
    others: dict[str, set[str]]  # by language: its weekdays, and words such as "de"
    all_others: set[str]


class CalendarNames(NamedTuple):
    cycle: list[str]  # the twelve months or the seven weekdays, in the column's language
    places: dict[str, int]  # of each value among them


def plain(value: str) -> str:
    """Without case and accents."""
    if value.isascii():
        return value.lower()
    bare = re.sub(_ACCENTS_AND_INVISIBLES, "", normalise("NFKD", value.casefold()))
    return normalise("NFC", bare).replace("ı", "i")


def words_of(text: str) -> Words:
    return tuple(re.findall(_WORD, text))


def months_in(column: Sequence[Words]) -> list[set[int]]:
    """For each value, the months that it may name. "listopad" is one in Polish and another in Croatian."""
    names = {words: _best_names(words) for words in set(column)}
    votes = Counter(language for found in names.values() for language in {name.language for name in found})
    months = {}
    for words, found in names.items():
        most = max((votes[name.language] for name in found), default=0)
        months[words] = {name.month for name in found if votes[name.language] == most}
    return [months[words] for words in column]


def calendar_names(values: Sequence[str]) -> CalendarNames | None:
    """If each value that is not blank names a month, or each a weekday, and all in one language."""
    spelt = {value: _spelling(value) for value in values if value}
    for cycle, places in _calendars():
        if all(each in places for each in spelt.values()):
            found = {value: places[spelling] for value, spelling in spelt.items()}
            return CalendarNames(cycle, found) if len(set(found.values())) > 1 else None
    return None


def _spelling(name: str) -> str:
    return plain(name).rstrip(". ")


@cache
def _calendars() -> list[tuple[list[str], dict[str, int]]]:
    """English comes first, since many languages share some of its short names."""
    calendars = []
    for _, cycles in sorted(json.loads(CALENDARS.read_bytes()).items(), key=lambda each: each[0] != "en"):
        for cycle in cycles:
            spellings = [(_spelling(name), place) for place, names in enumerate(cycle) for name in names]
            cut = {name[:end]: at for name, at in spellings for end in range(_SHORTEST_CUT - 1, len(name))}
            calendars.append(([names[0] for names in cycle], cut | dict(spellings)))
    return calendars


@lru_cache(maxsize=4096)
def strange_words(words: Words) -> Words:
    """Those that belong in no date."""
    month = {word for name in _best_names(words) for word in name.words}
    return tuple(word for word in words if word not in month and word not in _vocabulary().all_others)


@lru_cache(maxsize=4096)
def _best_names(words: Words) -> list[_Name]:
    """The names of months whose language explains most of the other words.

    So "Paz 3 Mar" is a Turkish Sunday in March, although "paź" is also the Polish October.
    """
    unexplained = {}
    for word in words:
        for name in _vocabulary().names.get(word, ()):
            if set(name.words) <= set(words):
                others = _vocabulary().others[name.language]
                unexplained[name] = sum(each not in name.words and each not in others for each in words)
    fewest = min(unexplained.values(), default=0)
    return [name for name, count in unexplained.items() if count == fewest]


@cache
def _vocabulary() -> _Vocabulary:
    names, others = defaultdict(list), {}
    for language, (*months, rest) in json.loads(TABLE.read_bytes()).items():
        others[language] = set(rest)
        whole = {name for spellings in months for name in spellings}
        for month, spellings in enumerate(months, 1):
            single = (name for name in spellings if " " not in name)
            cut = {name[:end] for name in single for end in range(_SHORTEST_CUT, len(name))}
            for name in {*spellings, *(cut - whole - others[language])}:
                words = tuple(name.split())
                names[words[0]].append(_Name(language, month, words))
    return _Vocabulary(names, others, set().union(*others.values()))
