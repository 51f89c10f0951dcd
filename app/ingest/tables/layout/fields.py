"""Which columns of a table are fields, and what the classifier calls them."""

import re
from collections.abc import Sequence

from ....records.imports import EXPORT_FIELD_PREFIX, EXPORT_ID_COLUMN, EXPORT_REPEATS_COLUMN, ReadOptions
from ..table import Table
from .lookup import column_key, find_columns
from .profiles import Profile

_EXPORT_KEYS = frozenset({"id", "text", "category", "categories", "none", "tokens", "tones", "fields"})
_OWN_ID = re.compile(r"[0-9a-f]{12}(?:[0-9a-f]{4}|-\d+)")


def declared_fields(table: Table, columns: list[Profile], nested: dict[str, Profile]) -> dict[str, Profile]:
    """Those of Sortwell's own export. Any other file's columns wait to be chosen."""
    if table.columns[0] == EXPORT_ID_COLUMN:
        own = (column for column in columns if column.name.startswith(EXPORT_FIELD_PREFIX))
        return {column.name.removeprefix(EXPORT_FIELD_PREFIX): column for column in own}
    return nested if nested and is_json_export(table, columns) else {}


def is_json_export(table: Table, columns: list[Profile]) -> bool:
    """An export with fields has its votes too. An older one may lack them, and is told by its ids."""
    keys = {table.paths.get(name, [name])[0] for name in table.columns}
    if EXPORT_REPEATS_COLUMN in keys:
        return True
    return (
        table.columns[0] == "id" and keys <= _EXPORT_KEYS and any(map(_OWN_ID.fullmatch, columns[0].values))
    )


def nested_fields(table: Table, columns: list[Profile]) -> dict[str, Profile]:
    """The columns under `fields` in the API's own shape, by the names that they have there."""
    paths = ((table.paths.get(column.name, []), column) for column in columns if "text" in table.columns)
    return {path[1]: column for path, column in paths if len(path) == 2 and path[0] == "fields"}


def followed_fields(
    columns: list[Profile], nested: dict[str, Profile], names: Sequence[str]
) -> dict[str, Profile]:
    """Under the names that the classifier knows, however the file spells them."""
    if len({column.name.partition(".")[0] for column in columns}) == 1:  # as in {"ticket": {…}}
        nested = {column.name.partition(".")[2]: column for column in columns}
    inner = {column_key(name): [column] for name, column in nested.items()}
    return {
        name: found[0]
        for name in names
        if (found := find_columns(columns, [name]) or inner.get(column_key(name)))
    }


def chosen_fields(
    chosen: list[Profile], nested: dict[str, Profile], remembered: ReadOptions
) -> dict[str, Profile]:
    """The column `fields.amount` is the field `amount`, unless it has been chosen under its whole name."""
    inner = {
        column.name: name
        for name, column in nested.items()
        if column.name not in (remembered.field_columns or ()) and not any(c.name == name for c in chosen)
    }
    return {inner.get(column.name, column.name): column for column in chosen}
