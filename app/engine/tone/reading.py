"""Which parts of a text bear on its tone, and on that of each of its topics."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...records.results import Mention
from ..algorithms.semantic.space import Space
from ..arrays import Floats, starts_of
from ..encoders import Encode
from ..encoders.quantisation import dequantise
from ..text.passages import split_passages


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

    def with_sequels(self, category: str | None) -> list[int]:
        """A passage about no topic, such as "but nothing special", goes on from the one before it."""
        own, free = self.places(category), set(range(1, len(self.pieces))).difference(*self.topics.values())
        return sorted({*own, *(place + 1 for place in own if place + 1 in free)})


def embed_readings(readings: Sequence[Reading], space: Space, encode: Encode) -> list[Floats]:
    """For each, (pieces, 1, dimensions): the first view alone, which told tones best."""
    vectors = dequantise(space.embed([piece for each in readings for piece in each.pieces], encode)[:, :1])
    return [vectors[start:end] for start, end in pairwise(starts_of([len(each.pieces) for each in readings]))]
