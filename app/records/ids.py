"""Random ids, which are safe in a store's keys."""

import re
import secrets


def new_id() -> str:
    return secrets.token_hex(8)


def is_id(text: str) -> bool:
    """Whether a caller's text has the form of `new_id`, and so is safe in a key."""
    return re.fullmatch("[0-9a-f]{16}", text) is not None
