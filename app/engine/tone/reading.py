"""Which parts of a text bear on its tone, and on that of each of its topics."""

from collections.abc import Iterable
from typing import NamedTuple

from ...records.results import Mention
from ..arrays import Floats
from ..text.passages import split_passages

_CONTEXT = 0.3


class Reading(NamedTuple):
    pieces: list[str]  # the whole text, then its passages; none if it has no word
    topics: dict[str, list[int]]  # the places among them of each category's passages

    @classmethod
    def of(cls, own_words: str, mentions: Iterable[Mention]) -> "Reading":
        """`own_words` is what is left of a text without quoted mail."""
        spans = split_passages(own_words)
        passages = [own_words[start:end] for start, end in spans]
        places = {start: place for place, (start, _) in enumerate(spans, 1)}
        topics: dict[str, list[int]] = {}
        for mention in mentions if spans else ():
            topics.setdefault(mention.category, []).append(places[mention.start])
        return cls([own_words, *passages] if passages else [], topics)

    def places(self, category: str | None) -> list[int]:
        """Those of the category's passages. If none earned it, the whole text speaks of it."""
        return self.topics.get(category or "") or list(range(1, len(self.pieces)))

    def blend(self, category: str | None, values: Floats) -> Floats:
        """From the pieces' embeddings or scores, those of what the text says of the category."""
        context = _CONTEXT if category in self.topics else 0.5
        blended: Floats = context * values[0] + (1 - context) * values[self.places(category)].mean(axis=0)
        return blended
