"""Counting the rows that a file repeats, each of which is a vote."""

from collections import Counter
from collections.abc import Hashable, Iterator

from ...repository.draft import Draft
from ...repository.fingerprints import content_key
from ...repository.segments import Stored


class Repeats:
    """A row has as many votes as the one file that has it most often, so that no file counts twice."""

    def __init__(self) -> None:
        self._file: Hashable = None
        self._in_file: set[int] = set()  # content keys
        self._again: Counter[int] = Counter()  # how often each came again in the present file
        self._most: dict[int, int] = {}
        self._texts: set[int] = set()

    def count(self, file: Hashable, text: int, content: int, votes: int) -> None:
        """A row has one vote, unless it comes from an export."""
        if file != self._file:
            self._file, self._in_file, self._again = file, set(), Counter()
        if further := votes - (content not in self._in_file):
            self._again[content] += further
            self._most[content] = max(self._most.get(content, 0), 1 + self._again[content])
            self._texts.add(text)
        self._in_file.add(content)

    def lacking(self, draft: Draft) -> Iterator[tuple[Stored, int]]:
        """Documents with fewer votes than their row, and how many fewer. A corrected one gains none."""
        first: dict[int, Stored] = {}
        votes: Counter[int] = Counter()
        for document in draft.with_texts(self._texts):
            content = content_key(document.text_key, document.label)
            first.setdefault(content, document)
            votes[content] += document.repeats
        for content, document in first.items():
            if (missing := self._most.get(content, 0) - votes[content]) > 0:
                yield document, missing
