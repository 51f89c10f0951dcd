"""Themes, as they are shown."""

from typing import Literal

from msgspec import Struct

# The texts to look at: all that have no category, or those of them that fit none of the categories.
Among = Literal["uncategorised", "unmatched"]


class Theme(Struct, kw_only=True):
    """Its `id` depends on its texts. `category` is the one that has its name.

    `holds` lists other categories made from its texts. If it is `edited`, accepting it gives them its name.
    """

    id: str
    name: str
    words: list[str]  # those that tell it from the rest, the best first
    size: int
    examples: list[str]
    splittable: bool = False
    edited: bool = False  # by a person, so that another count leaves it as it is
    category: str | None = None
    holds: list[str] = []


class Themes(Struct, kw_only=True):
    themes: list[Theme]  # the largest first
    dropped: list[Theme]
    texts: int
    unthemed: int  # texts that fit no theme
    suggested: int  # the count that Sortwell would choose
    most: int
    notes: list[str]
    multi_label: bool  # they are themes of passages, so a text can be in several


class Themed(Themes, kw_only=True):
    names: list[str | None]  # of each text's theme; of several, the one with most of its passages
    all_names: list[list[str]]  # of all its themes, from that one on
