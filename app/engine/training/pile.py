"""Chooses the uncategorised texts to learn from."""

from collections.abc import Sequence

import numpy as np
import xxhash

from ..encoders import encoding_costs
from ..rows import Rows

ENOUGH_EXAMPLES = 50
_FEWEST_TEXTS = 20
_MOST_TEXTS = 15_000
_MOST_COST = 2_500_000


def sample_pile(pile: Sequence[str], labels: Rows) -> list[str]:
    """A sample that depends on neither the pile's order nor, much, on a few texts more or less."""
    if np.quantile(labels.column_counts(), 0.25) >= ENOUGH_EXAMPLES or len(pile) < _FEWEST_TEXTS:
        return []
    by_hash = {xxhash.xxh3_64_intdigest(text.encode(errors="replace")): text for text in pile if text.strip()}
    texts = [by_hash[key] for key in sorted(by_hash)[:_MOST_TEXTS]]
    texts = texts[: encoding_costs(texts).cumsum().searchsorted(_MOST_COST)]
    return texts if len(texts) >= _FEWEST_TEXTS else []
