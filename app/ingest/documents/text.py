"""A document's text, gathered from pieces within the limit on its length."""

from collections.abc import Iterable

from ...errors import TooLarge
from ...records import limits
from ..blocks import text_blocks
from ..sources import Source


def plain_text(source: Source, *, markup: bool = False) -> str:
    """Markup is allowed several times the room of the text in it."""
    return gathered((block.data for block in text_blocks(source)), source.name, room=5 if markup else 1)


def gathered(pieces: Iterable[str], name: str, room: int = 1) -> str:
    kept, length = [], 0
    for piece in pieces:
        kept.append(piece)
        length += len(piece)
        if length > room * limits.TEXT_CHARACTERS:
            raise TooLarge(
                f"{name} has more than {limits.TEXT_CHARACTERS:,} characters. Split it into parts."
            )
    return "".join(kept)
