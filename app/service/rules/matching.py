"""Finding the rules that match a document, in the order in which they apply. This needs no store."""

from collections.abc import Iterable, Iterator, Sequence

from ...records.fields import Fields, by_key, field_key
from ...records.rules import Rule, fold

_FEW_RULES = 60  # are quicker to search for one by one

_Trigram = tuple[str, str, str]
_Phrase = tuple[int, str]  # a rule's place in the order, and its folded text


class Rulebook:
    """The longer rule applies first, as it is the more specific. Of equally long ones, the newer does."""

    def __init__(self, rules: Iterable[Rule] = ()) -> None:
        self.rules = sorted(rules, key=lambda rule: (-len(fold(rule.contains)), -rule.number))
        phrases: dict[str | None, list[_Phrase]] = {}
        for place, rule in enumerate(self.rules):
            phrases.setdefault(rule.field and field_key(rule.field), []).append((place, fold(rule.contains)))
        self._searches = {field: _Search(each) for field, each in phrases.items()}

    @property
    def fields(self) -> list[str]:
        return list(dict.fromkeys(rule.field for rule in self.rules if rule.field))

    def matching(self, text: str, fields: Fields | None) -> list[Rule]:
        places: list[int] = []
        for field, value in ((None, text), *by_key(fields).items()):
            if search := self._searches.get(field):
                places += search.found_in(fold(value))
        return [self.rules[place] for place in sorted(places)]


class _Search:
    """Each of many phrases is filed under three of its letters, and sought only in texts that have those."""

    def __init__(self, phrases: Sequence[_Phrase]) -> None:
        self._unfiled: list[_Phrase] = []
        self._filed: dict[_Trigram, list[_Phrase]] = {}
        for place, phrase in phrases:
            if len(phrases) <= _FEW_RULES or len(phrase) < 3:
                self._unfiled.append((place, phrase))
            else:
                emptiest = min(_trigrams(phrase), key=lambda trigram: len(self._filed.get(trigram, ())))
                self._filed.setdefault(emptiest, []).append((place, phrase))

    def found_in(self, text: str) -> list[int]:
        sought = self._unfiled
        if self._filed:
            shared = set(filter(self._filed.__contains__, _trigrams(text)))
            sought = sought + [each for trigram in shared for each in self._filed[trigram]]
        return [place for place, phrase in sought if phrase in text]


def _trigrams(text: str) -> Iterator[_Trigram]:
    return zip(text, text[1:], text[2:], strict=False)
