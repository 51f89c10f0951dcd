"""The rules for keys that all stores share."""

import re

from xxhash import xxh3_64_hexdigest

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


def signed(name: str) -> str:
    """The name with a checksum after it. No other program comes upon such a name, so it shows ownership."""
    return f"{name}-{xxh3_64_hexdigest(f'sortwell {name}'.encode())}"


def is_signed(name: str) -> bool:
    return name == signed(name.rpartition("-")[0])


def missing(key: str) -> NotFound:
    return NotFound(f"Nothing is stored under {key}.")
