"""Writes the tables of the words in dates, from Babel's copy of the Unicode CLDR: python -m infra.date_words

Babel itself is too large for the Lambda package, and takes a second to load all its languages.
"""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import babel
from babel.dates import format_date
from babel.localedata import locale_identifiers

from app.ingest.date_words import CALENDARS, TABLE, Words, plain, words_of

_NAMES_ALONE = ("MMMM", "MMM", "LLLL", "LLL", "EEEE", "EEE", "cccc", "ccc")
_SKELETONS = ("yMMMM", "yMMM", "yMMMEd")
_MONDAYS = [(first := date(2024, month, 1)) + timedelta(-first.weekday() % 7) for month in range(1, 13)]
_WEEK = [_MONDAYS[0] + timedelta(days) for days in range(7)]
_NOT_IN_CLDR = {("de", 3): {"mrz", "maerz"}}  # as Excel writes it, and as people do without umlauts
_WELL_COVERED = 150  # currencies that have a name in the language, as a sign of how complete its data is
_SHORTEST_NAME = 3  # in Latin letters, where a shorter one is too often an ordinary word


def table() -> dict[str, list[list[str]]]:
    """By language, the names of each of the twelve months, and then the other words that its dates hold."""
    languages: dict[str, list[set[str]]] = defaultdict(lambda: [set() for _ in range(13)])
    for locale in _official_locales():
        *months, others = languages[locale.language]
        skeletons = [locale.datetime_skeletons[name].pattern for name in _SKELETONS]
        for pattern in (*_NAMES_ALONE, "full", "long", "medium", *skeletons):
            # Whole dates show a name as it is inflected, and with any prefix that is joined to it.
            year = [_words(day, pattern, locale) for day in _MONDAYS]
            constant = set(year[0]).intersection(*year)
            for names, words in zip(months, year, strict=True):
                names.add(" ".join(word for word in words if word not in constant))
            january = set(year[0]) - constant
            others.update(word for day in _WEEK for word in set(_words(day, pattern, locale)) - january)
    for (language, month), names in _NOT_IN_CLDR.items():
        languages[language][month - 1] |= names
    return {
        language: [*(sorted(filter(_is_telling, names)) for names in months), sorted(others)]
        for language, (*months, others) in sorted(languages.items())
    }


def calendars() -> dict[str, list[list[list[str]]]]:
    """By language, the names of each month and those of each weekday. The first is the one to show."""
    languages: dict[str, list[list[list[str]]]] = {}
    for locale in _official_locales():
        cycles = languages.setdefault(locale.language, [[[] for _ in _MONDAYS], [[] for _ in _WEEK]])
        for cycle, days, patterns in zip(cycles, (_MONDAYS, _WEEK), ("LM", "cE"), strict=True):
            for names, day in zip(cycle, days, strict=True):
                found = (format_date(day, letter * size, locale) for letter in patterns for size in (4, 3))
                names[:] = dict.fromkeys([*names, *found])
    for (language, month), more in _NOT_IN_CLDR.items():
        languages[language][0][month - 1] += sorted(more)
    return dict(sorted(languages.items()))


def _official_locales() -> Iterator[babel.Locale]:
    """Each well-covered language, where it is official. The rest would make months of "see" and "sun"."""
    spoken = babel.core.get_global("territory_languages")
    for locale in map(babel.Locale.parse, locale_identifiers()):
        languages = spoken.get(locale.territory or "", {})
        facts = languages.get(f"{locale.language}_{locale.script}") or languages.get(locale.language)
        if facts and facts["official_status"] and len(locale.currencies) >= _WELL_COVERED:
            yield locale


def _words(day: date, pattern: str, locale: babel.Locale) -> Words:
    return words_of(plain(format_date(day, pattern, locale)))


def _is_telling(name: str) -> bool:
    return len(name) >= _SHORTEST_NAME or not name.isascii()


if __name__ == "__main__":
    for path, found in ((TABLE, table()), (CALENDARS, calendars())):
        lines = (
            f'"{language}": {json.dumps(words, ensure_ascii=False)}' for language, words in found.items()
        )
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
    shutil.copy(Path(babel.__file__).with_name("locale-data") / "LICENSE.unicode", TABLE.with_name("LICENSE"))
