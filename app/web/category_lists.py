"""Reading a list of categories as a person types it, or as a script sends it."""

import re

from ..errors import Invalid
from . import inputs
from .requests import CategoryList, NewCategory

_BULLET = re.compile(r"^(?:[-*•]|\d{1,3}[.)])\s+")
_BEFORE_DESCRIPTION = re.compile(r":(?:\s|$)|[=\t：]|\s[-–—]\s")
_BETWEEN_NAMES = re.compile(r"[,;，、،]")


def descriptions_in(given: object) -> dict[str, str]:
    """By name, in the order given."""
    listed: CategoryList = inputs.converted(given, CategoryList)
    if isinstance(listed, str):
        return _typed(listed)
    if isinstance(listed, dict):
        return {name: description or "" for name, description in listed.items()}
    categories = (each if isinstance(each, NewCategory) else NewCategory(each) for each in listed)
    return {str(each.id): each.description for each in categories}


def _typed(text: str) -> dict[str, str]:
    """A line holds a name, and perhaps a description after a colon. A lone line may be “a, b, c”."""
    lines = [_BULLET.sub("", line.strip()) for line in text.splitlines() if line.strip()]
    if len(lines) == 1 and not _BEFORE_DESCRIPTION.search(lines[0]):
        lines = [name for name in _BETWEEN_NAMES.split(lines[0]) if name.strip()]
    descriptions: dict[str, str] = {}
    for line in lines:
        name, description, *_ = map(str.strip, [*_BEFORE_DESCRIPTION.split(line, maxsplit=1), ""])
        if not name:
            raise Invalid(f"The line “{line[:80]}” has no name. Write it as “Name: what belongs in it”.")
        descriptions[name] = description or descriptions.get(name, "")
    return descriptions
