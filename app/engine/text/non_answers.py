"""Recognises non-answers, such as “n/a” and “nothing to add”: texts that are only a way of not answering."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from ...records.groups import split_name
from ...records.unicode import normalise

_KINDS = ("no", "nothing", "unknown", None)  # in the order of the file's lists, of which the last is padding
_MOST_CHARACTERS = 60
_DASHES = re.compile(r"[-–—_./?\s]+")
_DROPPED = re.compile("[\u0300-\u036f'’`´./]")
_BETWEEN_WORDS = re.compile(r"[-–—_,;:!?()\"“”…¡¿。、，！？،؟।\u200c\s]+")

Words = tuple[str, ...]


class NonAnswer(NamedTuple):
    kind: str
    phrase: str  # without its padding


def is_non_answer(text: str) -> bool:
    """A mere dash is one too."""
    return bool(read_non_answer(text) or _DASHES.fullmatch(text.strip()))


def read_non_answer(text: str) -> NonAnswer | None:
    """None unless the whole text consists of listed phrases. Of several, the last one counts."""
    if len(text) > _MOST_CHARACTERS:
        return None
    words, phrases, found = _words(text), _phrases(), None
    while words:
        phrase = next((each for each in phrases.get(words[0], ()) if words[: len(each)] == each), None)
        if phrase is None:
            return None
        if kind := phrases[words[0]][phrase]:
            found = NonAnswer(kind, " ".join(phrase))
        words = words[len(phrase) :]
    return found


def taught_non_answers(examples: Iterable[str], categories: Iterable[str]) -> list[str]:
    """The phrases, and the kinds after a “*”, that are real answers to a classifier with these examples.

    One example teaches only its own phrase. Two of a kind teach that kind, and so does a category's name.
    """
    phrases = defaultdict(set)
    for kind, phrase in filter(None, map(read_non_answer, examples)):
        phrases[kind].add(phrase)
    named = filter(None, (read_non_answer(part) for name in categories for part in split_name(name)))
    kinds = {kind for kind, _ in named} | {kind for kind, own in phrases.items() if len(own) > 1}
    return sorted({f"*{kind}" for kind in kinds}.union(*phrases.values()))


def is_untaught(text: str, taught: list[str]) -> bool:
    """Whether this is a non-answer in words that the classifier has no use for."""
    found = read_non_answer(text)
    return found is not None and found.phrase not in taught and f"*{found.kind}" not in taught


def _words(text: str) -> Words:
    plain = _DROPPED.sub("", normalise("NFKD", text.casefold()))
    return tuple(_BETWEEN_WORDS.sub(" ", plain).split())


@cache
def _phrases() -> dict[str, dict[Words, str | None]]:
    """By its first word, the kind of each phrase. The longest come first."""
    lines = files(__package__).joinpath("non_answers.txt").read_text("utf-8").splitlines()
    kinds: dict[Words, str | None] = {}
    for line in (line for line in lines if not line.startswith("#")):
        for kind, listed in zip(_KINDS, line.partition(":")[2].split("|"), strict=True):
            for words in filter(None, map(_words, listed.split(","))):
                kinds[words] = kinds.get(words) or kind
    phrases: dict[str, dict[Words, str | None]] = {}
    for words in sorted(kinds, key=len, reverse=True):
        phrases.setdefault(words[0], {})[words] = kinds[words]
    return phrases
