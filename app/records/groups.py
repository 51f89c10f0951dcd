"""Groups of categories. A group is only the front of a name, so nothing stores one."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from .documents import category_key

JOINT = " > "

# An arrow, “>=” or the end of a tag parts nothing.
_PARTS = re.compile(r"([^<>]*[^<>=\s-])\s*(?<![=-])>(?![=>])\s*(\S.*)", re.DOTALL)
_AMOUNT = re.compile(r"[-+$€£¥]*\s*\d")


def groups_of(names: Iterable[str]) -> dict[str, str]:
    """By name, the group of each category that is in one. `Billing` itself is in that of `Billing > Refund`.

    `Amount > 100` is a comparison, unless another name has the same front.
    """
    parts = {name: split_name(name) for name in sorted(names)}
    fronts = {name: category_key(front) for name, (front, _) in parts.items()}
    sizes = Counter(fronts[name] for name, (_, rest) in parts.items() if rest)
    spellings: dict[str, str] = {}
    for name, (front, rest) in parts.items():
        if rest and (sizes[fronts[name]] > 1 or not _AMOUNT.match(rest)):
            spellings.setdefault(fronts[name], front)
    return {name: spellings[front] for name, front in fronts.items() if front in spellings}


def tree_of(names: Collection[str]) -> list[tuple[str | None, list[str]]]:
    """Each group with its categories, in alphabetical order. Those that are in none come last."""
    groups, members = groups_of(names), dict[str | None, list[str]]()
    for name in sorted(names, key=lambda name: (name not in groups, name.casefold())):
        members.setdefault(groups.get(name), []).append(name)
    return list(members.items())


def split_name(name: str) -> tuple[str, str]:
    """What stands before its first “>”, and what after. Without one, the whole name is its front."""
    found = _PARTS.fullmatch(name.strip())
    return (found[1], found[2]) if found else (name.strip(), "")


def own_name(name: str, group: str | None) -> str:
    """A category's name without the group that it is in."""
    return (group and split_name(name)[1]) or name


def in_group(group: str, name: str) -> str:
    """The full name. Either part may be blank, and a name that has the group in front already keeps it."""
    group, name = group.strip(), name.strip()
    if group and name and category_key(split_name(name)[0]) != category_key(group):
        return group + JOINT + name
    return name or group
