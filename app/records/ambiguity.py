"""Which ways of reading a column its own values leave open."""

from collections.abc import Mapping
from typing import Literal, TypeVar

DateOrder = Literal["dmy", "mdy", "ymd"]

Way = TypeVar("Way")

# A stray value does not reopen what many others settle, but a real mix of two ways stays open.
_OUTNUMBERED = 10


def fitting(misses: Mapping[Way, int]) -> list[Way]:
    """`misses` counts, for each way, the values that cannot be read in it."""
    fewest = min(misses.values())
    return [way for way, count in misses.items() if count <= _OUTNUMBERED * fewest]
