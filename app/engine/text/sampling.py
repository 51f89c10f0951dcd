"""Draws texts by their hash."""

from collections.abc import Sequence

import xxhash

from .non_answers import is_non_answer


def first_by_hash(pile: Sequence[str], count: int) -> list[str]:
    """A sample that depends on neither the pile's order nor, much, on a few texts more or less.

    Non-answers are left out, since they show nothing of what the categories mean.
    """
    texts = (text for text in pile if text.strip() and not is_non_answer(text))
    by_hash = {xxhash.xxh3_64_intdigest(text.encode(errors="replace")): text for text in texts}
    return [by_hash[key] for key in sorted(by_hash)[:count]]
