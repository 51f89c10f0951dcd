"""Tells, with no categories, whether the texts of a pile tend to be about several things."""

from collections.abc import Sequence

import numpy as np

from ..records.pile import FEWEST_TEXTS
from .arrays import centred
from .encoders import Encode
from .text.mail import own_words
from .text.passages import Passages

SAMPLE = 100  # texts
_PASSAGES_OF_EACH, _NEIGHBOURS = 5, 3
_LEAST_SHARE = 0.4  # of texts with several passages
_LONGEST = 700  # characters of the median text; any long document has passages that are unlike each other
# It was 0.15 to 0.28 on reviews of restaurants and shops, and 0.3 or more on news, complaints and posts.
_MOST_KINSHIP = 0.27


def mention_several(sample: Sequence[str], encoder: str, encode: Encode) -> bool:
    """They do if a passage is far less like the rest of its text than like its kind in other texts."""
    texts = list(map(own_words, sample[:SAMPLE]))
    if len(texts) < FEWEST_TEXTS or np.median(list(map(len, texts))) > _LONGEST:
        return False
    passages = Passages.of(texts, _PASSAGES_OF_EACH)
    lengths = passages.lengths
    if (lengths > 1).mean() < _LEAST_SHARE:
        return False
    vectors, owners = (
        centred(encode(encoder, passages.texts)[:, 0].copy()),
        np.arange(len(texts)).repeat(lengths),
    )
    similarities, is_sibling = vectors @ vectors.T, owners[:, None] == owners
    siblings = lengths[owners] - 1
    at_home = ((similarities * is_sibling).sum(axis=1) - similarities.diagonal())[siblings > 0] / siblings[
        siblings > 0
    ]
    elsewhere = np.sort(np.where(is_sibling, -1, similarities), axis=1)[siblings > 0, -_NEIGHBOURS:].mean(
        axis=1
    )
    return bool(at_home.mean() < _MOST_KINSHIP * np.median(elsewhere))
