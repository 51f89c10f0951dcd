"""Takes a very long text one chunk at a time, so that working on it needs little memory beside it."""

from collections.abc import Callable, Iterator

from .unicode import next_cut

CHUNK_CHARACTERS = 100_000  # finding their tokens takes up to a few hundred bytes for each


def chunks(text: str) -> Iterator[str]:
    """Their normal forms add up to that of the text. A cut may fall inside a word."""
    start = 0
    while start < len(text):
        end = next_cut(text, start + CHUNK_CHARACTERS)
        yield text[start:end]
        start = end


def single_spaced(text: str, spell: Callable[[str], str]) -> str:
    """The text as `spell` writes it, with single spaces and none at the ends."""
    if len(text) <= CHUNK_CHARACTERS:
        return " ".join(spell(text).split())
    return "".join(single_spaced_chunks(text, spell))


def single_spaced_chunks(text: str, spell: Callable[[str], str]) -> Iterator[str]:
    """The pieces that `single_spaced` joins."""
    has_begun = after_space = False
    for chunk in filter(None, map(spell, chunks(text))):
        if words := chunk.split():
            if has_begun and (after_space or chunk[0].isspace()):
                yield " "
            yield " ".join(words)
            has_begun = True
        after_space = chunk[-1].isspace()
