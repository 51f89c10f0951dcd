"""The keys of formats 1 and 2. They are not signed, so only content can prove them to be Sortwell's."""

import re
from collections.abc import Callable
from contextlib import suppress

import msgspec

from ..errors import NotFound

_IN_FOLDER = re.compile(r"(?:data|tmp)/([a-z0-9_-]{1,64}/[0-9a-f]{16})/.+")
_WITH_OWN_CONTENT = re.compile(
    r"access/(sessions|guesses/[0-9a-f]{2})|cleanup/(swept|condemned)"
    r"|(data|tmp)/[^/]+/[0-9a-f]{16}/[a-z]+/[0-9a-f]{16}.*"
)


def unsigned_folder(key: str) -> str | None:
    """`ID/INC`, if the key has the form of one in a classifier's folder."""
    found = _IN_FOLDER.fullmatch(key)
    return found[1] if found else None


def may_have_own_content(key: str) -> bool:
    """Whether an object with this key may be sealed, or be a segment."""
    return _WITH_OWN_CONTENT.fullmatch(key) is not None


def deleted_without_marker(get: Callable[[str], bytes]) -> set[str]:
    """Format 1 removed a deleted classifier's marker before its data, and left these keys as the record."""
    with suppress(NotFound, ValueError):
        return set(msgspec.json.decode(get("cleanup/condemned"), type=dict[str, float]))
    return set()
