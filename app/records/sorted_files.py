"""What the reader and the writer of a sorted file agree on: its added columns, and where they go."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

# `to_check` is only for a multi-label classifier. `guess` repeats `category`, so that a correction shows.
Role = Literal["category", "likelihood", "verdict", "to_check", "guess"]
# A verdict cell holds the verdict of a model's answer, or else says where the answer came from.
VERDICTS = frozenset({"sure", "unsure", "none", "yours", "rule", "unreadable"})
NAME_JOINT = " | "


def column_name(role: Role, attempt: int) -> str:
    """The first attempt is the plain name. Later ones are for a file that uses that name already."""
    if attempt == 0 and role != "guess":
        return role
    return f"sortwell_{role}" + (f"_{attempt}" if attempt > 1 else "")


class Placement(Struct, frozen=True):
    """Where a table lies on its sheet or in its CSV file. Rows count from 1, and columns from 0."""

    above: dict[int, Sequence[Any]] = {}  # the titles and headers, by their rows
    header: int | None = None
    left: int = 0
