"""Finds columns by their names, however a file spells them."""

from collections.abc import Sequence

from ....records.documents import category_key
from .profiles import Profile


def find_columns(columns: list[Profile], names: Sequence[str] | None) -> list[Profile] | None:
    """The columns of those names, if there are any names and all of them are there."""
    by_key = {column_key(column.name): column for column in columns}
    by_key |= {column.name: column for column in columns}
    found = [by_key.get(name) or by_key.get(column_key(name)) for name in names or ()]
    return list(dict.fromkeys(filter(None, found))) if found and all(found) else None


def column_key(name: str) -> str:
    return category_key(name).replace(" ", "").replace("_", "")
