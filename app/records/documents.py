"""Documents, and the rules for when two names or two texts are the same."""

from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from .unicode import normalise

Tokens = dict[str, int]


class Document(Struct, gc=False):
    """A text with its categories. `tokens` are SortDC's ready-made counts, which add to the text's own."""

    text: str
    categories: tuple[str, ...] = ()
    id: str | None = None
    tokens: Tokens | None = None


class _HasTokens(Protocol):
    tokens: Tokens | None


def ready_tokens(documents: Sequence[_HasTokens]) -> list[Tokens | None] | None:
    """Each document's ready-made tokens, or None if no document has any."""
    tokens = [document.tokens for document in documents]
    return tokens if any(tokens) else None


def tidy(text: str) -> str:
    """The text in one Unicode normal form, with single spaces and none at the ends."""
    return " ".join(normalise("NFKC", text).split())


def category_key(name: str) -> str:
    """What `Spam`, `spam ` and ` SPAM` have in common."""
    return tidy(name).casefold()
