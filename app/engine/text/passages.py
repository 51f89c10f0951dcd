"""Cuts a text into passages: its sentences and their clauses, in any language."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from unicode_segmentation_rs import unicode_sentences

from ...records.limits import PASSAGE_CHARACTERS, PASSAGES
from ..arrays import Ints, batches, starts_of
from .normalisation import UNSPACED

# Words that turn from one matter to another. Those with another meaning in a common language are left out.
_CONTRASTS = """but however although though whereas except yet aber jedoch allerdings obwohl sondern mais
    cependant toutefois pero aunque però tuttavia porém embora maar echter hoewel ale lecz jednak avšak mutta
    însă ama ancak fakat tetapi tapi namun nhưng αλλά όμως но однако хотя зато але проте لكن ولكن אבל اما
    लेकिन मगर परंतु কিন্তু 하지만 그러나"""
_CLAUSE_END = re.compile(
    rf"""(?![a-z0-9])  # No mark starts so, which spares most characters the tests below.
    (?: [,;:،؛](?=\s) | [，；：、] | \.\.\.+ | … | \s[-–]+(?=\s) | —
    | (?<=\w\w\w)\.(?=\s)  # Unicode's rules see no end of a sentence before a small letter.
    | \s(?=(?:{"|".join(_CONTRASTS.split())})\s) | (?=但是|可是|不过|不過|然而|しかし|แต่)
    | (?<=[\u0e01-\u0e5b])\s(?=[\u0e01-\u0e5b])  # Thai ends a clause with a space.
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_WRAPPED_LINE = re.compile(r"(?<=[\w,])\r?\n(?=[a-zß-ÿа-я])")
# The library refuses a lone surrogate, and its time grows with the square of a run of spaces or brackets.
_BREAK = re.compile(r"[\ud800-\udfff]|\W{40,}")
_PIECE = re.compile(rf"\S.{{0,{PASSAGE_CHARACTERS - 1}}}(?!\S)|\S{{{PASSAGE_CHARACTERS}}}", re.DOTALL)
_LETTER = re.compile(r"\w")
_FEWEST_WORDS = 2  # of a clause; a shorter one, such as "Sadly,", stays with its neighbour
_BATCH_CHARACTERS = 80_000


class Passages(NamedTuple):
    """Those of several texts, end to end. A text with no word, such as an emoji, is its own passage."""

    texts: list[str]
    spans: list[tuple[int, int]]  # of each, in its own text
    starts: Ints  # (texts + 1,) the first passage of each text

    @classmethod
    def of(cls, texts: Sequence[str], most: int = PASSAGES) -> "Passages":
        spans = [split_passages(text, most) or [(0, min(len(text), PASSAGE_CHARACTERS))] for text in texts]
        return cls(
            [text[start:end] for text, own in zip(texts, spans, strict=True) for start, end in own],
            [span for own in spans for span in own],
            starts_of([len(own) for own in spans]),
        )

    @property
    def lengths(self) -> Ints:
        """(texts,) how many passages each has."""
        return self.starts[1:] - self.starts[:-1]


def passage_batches(texts: Sequence[str]) -> list[slice]:
    """Slices with so few passages that a process still remembers their embeddings at the next step."""
    return batches(np.fromiter(map(len, texts), np.int64, len(texts)), _BATCH_CHARACTERS) if texts else []


def with_passages(text: str) -> list[str]:
    """All that may be encoded of a text."""
    return list(dict.fromkeys([text, *Passages.of([text]).texts]))


def split_passages(text: str, most: int = PASSAGES) -> list[tuple[int, int]]:
    """The start and end of each of the text's first passages. A text with no word has none."""
    return list(islice(_passages(text[: most * PASSAGE_CHARACTERS]), most))


def _passages(text: str) -> Iterator[tuple[int, int]]:
    text = _WRAPPED_LINE.sub(lambda found: " " * len(found[0]), text)
    text = _BREAK.sub(lambda found: "\n" * len(found[0]), text)
    end = 0
    for sentence in unicode_sentences(text):
        start = text.index(sentence, end)
        end = start + len(sentence)
        for first, last in pairwise(_clause_cuts(text, start, end)):
            for piece in _PIECE.finditer(text, first, last):
                yield piece.start(), piece.start() + len(piece[0].rstrip())


def _clause_cuts(text: str, start: int, end: int) -> list[int]:
    """Where the clauses of one sentence begin, and its end."""
    cuts = [start]
    for found in _CLAUSE_END.finditer(text, start, end):
        if _is_clause(text[cuts[-1] : found.end()]):
            cuts.append(found.end())
    if len(cuts) > 1 and not _is_clause(text[cuts[-1] : end]):
        cuts.pop()
    return [*cuts, end]


def _is_clause(piece: str) -> bool:
    """In a script without spaces, a word has about two characters."""
    words = max(sum(1 for word in piece.split() if _LETTER.search(word)), len(UNSPACED.findall(piece)) // 2)
    return words >= _FEWEST_WORDS or len(piece) > PASSAGE_CHARACTERS
