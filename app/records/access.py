"""What a caller may do. Each level includes those before it."""

from typing import Literal, get_args

Scope = Literal["classify", "teach", "manage"]
Level = Literal["anyone", Scope, "owner"]

_LEVELS: tuple[Level, ...] = get_args(Level)


def allows(held: Level, needed: Level) -> bool:
    return _LEVELS.index(held) >= _LEVELS.index(needed)
