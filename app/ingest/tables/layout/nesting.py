"""Tells a column of groups beside a column of categories from two columns of categories."""

from collections import Counter

from ....records.documents import category_key
from ....records.groups import groups_of
from ....records.imports import ReadOptions
from .profiles import Profile

# Of the mistakes made in guessing a row's group, the share that knowing its category must save (Goodman and
# Kruskal's lambda). It is not all, since a name such as “Other” may stand in several groups.
_LEAST_LAMBDA = 0.6


def nested_columns(columns: list[Profile], said: bool | None, remembered: ReadOptions) -> list[Profile]:
    """The category columns with that of the groups first, or none if they are not read as nested."""
    if len(columns) < 2:
        return []
    if said is None and {each.name for each in columns} == set(remembered.category_columns or ()):
        said = bool(remembered.grouped)
    orders = (columns, columns[::-1]) if len(columns) == 2 else ()
    found = next((order for order in orders if _holds_groups(*order)), [])
    if said is not None:
        return (found or columns) if said else []
    known = set(map(category_key, remembered.known_categories))
    return found if found and known.isdisjoint(map(category_key, found[1].values)) else []


def _holds_groups(coarse: Profile, fine: Profile) -> bool:
    pairs = Counter(
        (group.casefold(), name.casefold())
        for group, name in zip(coarse.texts, fine.texts, strict=True)
        if name
    )
    groups = Counter(group for group, _ in pairs.elements())
    in_both = coarse.counts.keys() & fine.counts.keys()
    if "" in groups or len(groups) >= len(fine.counts) or 2 * len(in_both) >= len(groups):
        return False
    if groups_of(set(fine.values)):  # its names have their groups already
        return False
    commonest = {name: rows for (_, name), rows in reversed(pairs.most_common())}
    by_chance = max(groups.values())
    return sum(commonest.values()) - by_chance >= _LEAST_LAMBDA * (pairs.total() - by_chance)
