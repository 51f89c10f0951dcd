"""Chooses the uncategorised texts to learn from."""

from collections.abc import Sequence

from ...records.pile import FEWEST_TEXTS, MOST_TEXTS, pile_helps
from ..encoders import encoding_costs
from ..rows import Rows
from ..text.sampling import first_by_hash

_MOST_COST = 2_500_000  # about 3,000 long texts, or a minute of one core
_MOST_SCORES = 10_000_000  # texts times categories, which bounds memory


def sample_pile(pile: Sequence[str], labels: Rows) -> list[str]:
    if not pile_helps(labels.column_counts().tolist()) or len(pile) < FEWEST_TEXTS:
        return []
    texts = first_by_hash(pile, min(MOST_TEXTS, _MOST_SCORES // labels.width))
    texts = texts[: encoding_costs(texts).cumsum().searchsorted(_MOST_COST)]
    return texts if len(texts) >= FEWEST_TEXTS else []
