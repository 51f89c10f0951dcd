"""Where one category fills most of the texts, an average says little of the others."""

from typing import NamedTuple

from ..arrays import Flags, Ints

MOST_HIDDEN = 0.1  # of a rare category, by sure answers for the common one


class Rarity(NamedTuple):
    common: int
    is_rare: Flags  # (categories,)


def rarity_of(sizes: Ints) -> Rarity | None:
    """Of texts with one category each. A rare category has under half as many as the common one."""
    common = int(sizes.argmax())
    is_rare = 2 * sizes < sizes[common]
    return Rarity(common, is_rare) if 2 * sizes[common] > sizes.sum() and is_rare.any() else None
