"""How far a search for one category has come."""

import math

from msgspec import Struct

DEFAULT_NAME = "Relevant"  # of the category
DEFAULT_TARGET = 0.9


class SearchProgress(Struct, kw_only=True):
    """Counts are of different texts, however often each is repeated.

    `missed_at_most` and `recall_at_least` hold with 95% confidence. `skipped` texts count as missed.
    `more_to_read` reaches the `target`, if none of those is a find.
    `curve` has pairs of read and found: at the start, at each find, and now.
    """

    category: str
    found: int
    read: int  # those of which a person has said whether they are of the category
    unread: int
    skipped: int  # unread ones that were offered and passed over
    missed_at_most: int
    recall_at_least: float
    target: float
    more_to_read: int
    curve: list[tuple[int, int]]
    statement: str = ""  # what can be claimed, in plain words

    @property
    def advice(self) -> str:
        if not self.unread or not self.found:
            return ""
        if not self.more_to_read:
            return f"That meets your target of {100 * self.target:g}%, so you can stop."
        return f"To reach {100 * self.target:g}%, read {self.more_to_read:,} more, if none of them is a find."


def statement_of(progress: SearchProgress) -> str:
    """It rounds down, so that it claims no more than the figures."""
    found, missed = progress.found, progress.missed_at_most
    if not progress.unread:
        if not progress.read:
            return "There are no texts to search yet."
        return (
            "Every text is read, so all are found."
            if found
            else "Every text is read. There was none to find."
        )
    if found:
        percent = math.floor(100 * progress.recall_at_least + 1e-9)
        return f"At least {percent}% are found, with 95% confidence."
    if missed == progress.unread:
        return "None is found yet."
    return f"None is found yet. The unread texts hold at most {missed:,}, with 95% confidence."
