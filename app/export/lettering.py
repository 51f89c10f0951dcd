"""How wide words are in a picture, and where their lines break."""

import re
import unicodedata

# A line may end after a space or a joining sign, and around a Chinese or Japanese character.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_PIECE = re.compile(rf"(?:[{_UNSPACED}]|[^{_UNSPACED} _/]+|[ _/])[ _/、。，）」ー]*")
_NARROW, _BROAD = frozenset(" .,:;!'’|/()-fijlrtI"), frozenset("%@mwMWжмфшщыюЖМФШЩЫЮ")


def width_of(words: str, size: float) -> float:
    """The reader's font is not known, so this errs towards a broad one."""
    return size * sum(map(_width, words))


def lines_of(words: str, room: float, size: float) -> list[str]:
    """A word that is longer than the room stays whole, so the caller must make room for it."""
    lines = [""]
    for piece in _PIECE.findall(words):
        if lines[-1] and width_of(lines[-1] + piece.rstrip(), size) > room:
            lines.append("")
        lines[-1] += piece
    return lines


def _width(letter: str) -> float:
    if unicodedata.category(letter) in ("Mn", "Cf"):
        return 0
    if letter in _BROAD or unicodedata.east_asian_width(letter) in "WF":
        return 1.02
    return 0.38 if letter in _NARROW else 0.75 if letter.isupper() or letter > "\u08ff" else 0.63
