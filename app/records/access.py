"""Who a caller is, and what they may do. Each level includes those before it."""

from typing import Literal, get_args

from msgspec import Struct

Scope = Literal["classify", "teach", "manage"]
Level = Literal["anyone", Scope, "owner"]

_LEVELS: tuple[Level, ...] = get_args(Level)


class Caller(Struct, frozen=True, omit_defaults=True):
    """Who is at work. The owner has no name, and the owner's scripts have no seat."""

    name: str = ""  # of their key
    seat: str = ""  # tells one browser or script from another, and no two keys share one
    in_browser: bool = False
    level: Level = "owner"
    key: str = ""  # the id of their key

    def may_read_file(self, sender: str) -> bool:
        """Whether they may read the columns of a file, which was sent from the seat `sender`."""
        return allows(self.level, "manage") or (bool(sender) and sender == self.seat)


def allows(held: Level, needed: Level) -> bool:
    return _LEVELS.index(held) >= _LEVELS.index(needed)
