"""The rules for keys that all stores share."""

import re

from ..errors import Invalid, NotFound

KEY_CHARACTERS = 500

_KEY = re.compile(r"[a-z0-9_-]{1,200}(/[a-z0-9_-]{1,200})*")


def checked(key: str) -> str:
    """The key, once it is known to mean the same in a path, a URL and a query."""
    if len(key) > KEY_CHARACTERS or not _KEY.fullmatch(key):
        raise Invalid(f"Nothing can be stored under the name {key[:KEY_CHARACTERS]!r}.")
    return key


def checked_prefix(prefix: str) -> str:
    """A key with `/` after it, or the empty prefix, which stands for the whole store."""
    return checked(prefix.removesuffix("/")) + "/" if prefix else ""


def missing(key: str) -> NotFound:
    return NotFound(f"Nothing is stored under {key}.")
