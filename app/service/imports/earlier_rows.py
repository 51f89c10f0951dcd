"""Recognising a row that was imported before with another choice of fields."""

from collections.abc import Iterable

from ...records.documents import tidy
from ...records.fields import Fields, by_key
from ...repository.corpus import Corpus
from ...repository.segments import Stored

_Names = frozenset[str]


class EarlierRows:
    """Stored documents by the content key that their row has without its fields."""

    def __init__(self) -> None:
        self._documents: dict[int, dict[_Names, list[Stored]]] = {}
        self._by_values: dict[tuple[int, _Names, _Names], dict[tuple[str, ...], list[Stored]]] = {}
        self.taken: set[int] = set()  # the numbers of those that have become another row

    def load(self, corpus: Corpus, keys: Iterable[int], found: dict[int, list[int]]) -> None:
        wanted = {key: found[key] for key in keys if key in found and key not in self._documents}
        documents = {each.number: each for each in corpus.fetch(n for each in wanted.values() for n in each)}
        for key, numbers in wanted.items():
            groups = self._documents[key] = {}
            for document in filter(None, map(documents.get, numbers)):
                groups.setdefault(frozenset(by_key(document.fields)), []).append(document)

    def find(self, key: int, fields: Fields | None) -> Stored | None:
        """A document that has other fields than the row, and agrees with it on those that both have."""
        names = frozenset(by_key(fields))
        for theirs, documents in self._documents.get(key, {}).items():
            if theirs == names:
                continue
            shared = theirs & names
            if (key, theirs, shared) not in self._by_values:
                index = self._by_values[key, theirs, shared] = {}
                for document in reversed(documents):
                    index.setdefault(_values(document.fields, shared), []).append(document)
            alike = self._by_values[key, theirs, shared].get(_values(fields, shared), [])
            while alike and alike[-1].number in self.taken:
                alike.pop()
            if alike:
                return alike[-1]
        return None


def _values(fields: Fields | None, names: _Names) -> tuple[str, ...]:
    return tuple(tidy(value) for name, value in sorted(by_key(fields).items()) if name in names)
