"""Takes a very long text one passage at a time, so that working on it needs little memory beside it."""

from collections.abc import Callable, Iterator

from .unicode import next_cut

PASSAGE_CHARACTERS = 100_000  # finding their tokens takes up to a few hundred bytes for each


def passages(text: str) -> Iterator[str]:
    """Their normal forms add up to that of the text. A cut may fall inside a word."""
    start = 0
    while start < len(text):
        end = next_cut(text, start + PASSAGE_CHARACTERS)
        yield text[start:end]
        start = end


def single_spaced(text: str, spell: Callable[[str], str]) -> str:
    """The text as `spell` writes it, with single spaces and none at the ends."""
    if len(text) <= PASSAGE_CHARACTERS:
        return " ".join(spell(text).split())
    return "".join(single_spaced_passages(text, spell))


def single_spaced_passages(text: str, spell: Callable[[str], str]) -> Iterator[str]:
    """The pieces that `single_spaced` joins."""
    has_begun = after_space = False
    for passage in filter(None, map(spell, passages(text))):
        if words := passage.split():
            if has_begun and (after_space or passage[0].isspace()):
                yield " "
            yield " ".join(words)
            has_begun = True
        after_space = passage[-1].isspace()
