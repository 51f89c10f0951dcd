"""What themes are found in: whole texts, or the passages of texts that mention several things."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ...errors import Unavailable
from ..encoders import Encode, encoders_for
from ..several import SAMPLE, mention_several
from ..text.languages import is_english
from ..text.mail import own_words
from ..text.passages import Passages
from ..text.sampling import first_by_hash

# A text gives at most so many passages, and fewer in a pile so large that they would not fit in memory.
_MOST_OF_EACH, _FEWEST_OF_EACH, _MOST_PASSAGES = 30, 2, 150_000


class Units(NamedTuple):
    texts: Sequence[str]
    owners: list[int]  # for each, the place of the text that it is, or is a passage of
    spans: list[tuple[int, int]]  # in the owners' own words; none for whole texts


def units_of(texts: Sequence[str], encode: Encode, encoder: str | None, several: bool | None) -> Units:
    """With None for `several`, the texts themselves show it."""
    if several is None:
        sample = first_by_hash(texts, SAMPLE)
        with suppress(Unavailable):  # the search itself says what it lacks
            several = mention_several(sample, encoder or encoders_for(english=is_english(sample))[0], encode)
    if not (several and texts):
        return Units(texts, list(range(len(texts))), [])
    most = min(max(_MOST_PASSAGES // len(texts), _FEWEST_OF_EACH), _MOST_OF_EACH)
    passages = Passages.of(list(map(own_words, texts)), most)
    owners = [owner for owner, length in enumerate(passages.lengths.tolist()) for _ in range(length)]
    return Units(passages.texts, owners, passages.spans)
