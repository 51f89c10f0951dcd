"""Which characters make up words, in any script, and the one spelling that stands for all their variants."""

import re
import unicodedata
from functools import cache
from itertools import pairwise

import numpy as np

from ...records.unicode import joins, normalise
from ..arrays import Ints, starts_of

# Scripts written without spaces: Thai and Lao, Tibetan, Myanmar, Khmer, kana and Han.
# Each of their characters counts as a word, and runs of words then stand in for the real ones.
UNSPACED = re.compile(
    "[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]"
)
_ACCENTS = re.compile("[\u0300-\u036f]")
# Soft hyphens, joiners, variation selectors, direction marks, and the stretching and vowel marks of Arabic.
_UNSEEN = re.compile("[\u00ad\u0640\u064b-\u0652\u200c-\u200f\u2060\ufe00-\ufe0f\ufeff]")
_SAME = {"İ": "i", "’": "'", "‘": "'"}
_ASCII = bytes(range(128))
_FEW_OTHERS = 1_000  # bytes beyond ASCII; each distinct character among them costs a pass over the text
_NOT_ASCII = re.compile("[^\x00-\x7f]")


class Normaliser(dict[int, str]):
    """What each character becomes, worked out when it is first met."""

    def __init__(self, keep_accents: bool, keep_symbols: bool) -> None:
        self.keep_accents = keep_accents
        self.keep_symbols = keep_symbols
        # A table for bytes, which is far quicker, but cannot put spaces round a symbol.
        self._ascii = (
            None if keep_symbols else _ASCII.decode().translate(self).encode() + bytes(range(128, 256))
        )

    def __missing__(self, code: int) -> str:
        self[code] = spelt = self._spell(_SAME.get(chr(code), chr(code)))
        return spelt

    def _spell(self, character: str) -> str:
        kind = unicodedata.category(character)[0]
        if _UNSEEN.match(character):
            return ""
        if kind in "PS" and self.keep_symbols:
            return f" {character} "
        if kind not in "LMN":
            return " "
        if UNSPACED.match(character):
            return f" {character} "
        if self.keep_accents:
            return character.casefold()
        bare = _ACCENTS.sub("", unicodedata.normalize("NFD", character.casefold()))
        return unicodedata.normalize("NFC", bare)

    def spaced(self, text: str) -> bytes:
        """The text's words in lower case and UTF-8, with nothing but spaces between them."""
        if self._ascii and text.isascii():
            return text.encode().translate(self._ascii)
        text = normalise("NFKC", text)
        data = text.encode(errors="replace") if self._ascii else b""
        if not 0 < len(data) - len(text) < min(len(text) // 20, _FEW_OTHERS):
            return text.translate(self).encode()
        # A few curly quotes or accents should not put a long text on the slow path above.
        for other in set(data.translate(None, _ASCII).decode()):
            data = data.replace(other.encode(), self[ord(other)].encode())
        return data.translate(self._ascii)

    def spans(self, text: str) -> tuple[Ints, Ints]:
        """Where in the text each word of `spaced` starts and ends."""
        cuts = _cluster_starts(text)
        if len(cuts) > len(text):
            characters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
            sizes = np.zeros(characters.max(initial=0) + 1, np.int32)
            for character in set(text):
                sizes[ord(character)] = len(self.spaced(character))
            lengths = sizes[characters]
        else:
            lengths = np.array([len(self.spaced(text[a:b])) for a, b in pairwise(cuts.tolist())])
        clusters = starts_of(lengths)
        starts, ends = word_edges(self.spaced(text))
        # Clipped, since an overlong run of marks is normalised in parts, and may come out a little longer.
        firsts, lasts = clusters.searchsorted(starts, "right") - 1, clusters.searchsorted(ends)
        return cuts.take(firsts, mode="clip"), cuts.take(lasts, mode="clip")


@cache
def normaliser_for(keep_accents: bool, keep_symbols: bool) -> Normaliser:
    return Normaliser(keep_accents, keep_symbols)


def word_edges(spaced: bytes) -> tuple[Ints, Ints]:
    """The byte offsets at which words start and end."""
    in_word = np.zeros(len(spaced) + 2, bool)
    np.not_equal(np.frombuffer(spaced, np.uint8), ord(" "), out=in_word[1:-1])
    edges = (in_word[1:] != in_word[:-1]).nonzero()[0]
    return edges[::2], edges[1::2]


def _cluster_starts(text: str) -> Ints:
    """The offsets at which the text can be cut without changing its normal form, and its end."""
    can_cut = np.ones(len(text) + 1, bool)
    if not unicodedata.is_normalized("NFKC", text):
        for match in _NOT_ASCII.finditer(text, 1):
            can_cut[match.start()] = not joins(text, match.start())
    return can_cut.nonzero()[0]
