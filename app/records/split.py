"""How a model splits the pile. All of it is the model's guess, and none of it is stored as a label."""

from typing import Literal

from msgspec import Struct

Cause = Literal["change", "pile", "both"]


class Guess(Struct, kw_only=True):
    """A text of the pile, for a person to confirm or correct."""

    id: str
    text: str  # its beginning
    version: str  # the document's ETag
    categories: list[str]
    alternatives: list[str]  # the likeliest first
    moved: bool  # the model that was shown before put it elsewhere


class Part(Struct, kw_only=True):
    """The texts that one category gets or, if `id` is null, those that fit none."""

    id: str | None
    description: str = ""
    needs_description: bool = False  # its name is only a code
    examples: int
    documents: int
    share: float
    texts: list[Guess]


class Move(Struct):
    """Null stands for no category."""

    was: str | None
    now: str | None
    documents: int


class Movement(Struct):
    """What differs from the model shown before. That lacked a `change`, part of the `pile`, or `both`."""

    cause: Cause
    documents: int
    estimated: bool  # from the texts that both models were shown with
    moves: list[Move]  # the largest, first


class Split(Struct, kw_only=True):
    """If `sampled` is less than `pile`, the numbers of documents are estimates.

    `final` is false while a quick model stands in, because the pile is still being encoded.
    """

    pile: int
    sampled: int
    categories: list[Part]
    none: Part
    moved: Movement | None
    model: int
    final: bool
    pending: int
