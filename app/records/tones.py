"""How a text speaks of its subject, or of one of its topics."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, get_args

from ..errors import Invalid

Tone = Literal["positive", "negative", "neutral", "mixed"]  # `mixed` both praises and blames
TONES: tuple[Tone, ...] = get_args(Tone)

Tones = dict[str, Tone]  # by category
TonePairs = tuple[tuple[str, Tone], ...]  # the same, where it must be hashable

_JOINT = " | "
_PAIR = re.compile(rf"(.+?):\s*({'|'.join(TONES)}|[^:|]*$)\s*(?:\||$)", re.IGNORECASE | re.DOTALL)


def combined(tones: Iterable[Tone]) -> Tone:
    """The tone of several things that are said together."""
    felt = set(tones) - {"neutral"}
    return "mixed" if len(felt) > 1 else next(iter(felt), "neutral")


def followed(tones: Iterable[tuple[str, Tone]], follow: Callable[[str], str | None]) -> Tones:
    """Under what their categories have become. Those that have been merged share one tone."""
    now: Tones = {}
    for category, tone in tones:
        if successor := follow(category):
            now[successor] = combined([tone, now.get(successor, tone)])
    return now


def read_tone(typed: object) -> Tone:
    for tone in TONES:
        if str(typed).strip().casefold() == tone:
            return tone
    raise Invalid(f"“{str(typed)[:50]}” is not a tone. Use positive, negative, neutral or mixed.")


def spell_tones(tones: Mapping[str, Tone]) -> str:
    """As a cell holds them: `Food: positive | Service: negative`."""
    return _JOINT.join(f"{category}: {tone}" for category, tone in tones.items())


def with_tones(categories: Iterable[str], tones: Mapping[str, Tone]) -> list[str]:
    """The names, each followed by its tone if it has one."""
    return [f"{name}: {tones[name]}" if name in tones else name for name in categories]


def read_tones(cell: object, categories: Iterable[str]) -> Tones:
    """From a mapping, from what `spell_tones` gives, or from one tone for all the categories."""
    if isinstance(cell, dict):
        return {name: read_tone(tone) for name, tone in cell.items() if tone}
    typed = str(cell or "").strip()
    if ":" not in typed:
        return dict.fromkeys(categories, read_tone(typed)) if typed else {}
    tones: Tones = {}
    while typed:
        # A name may hold either mark itself, so a pair ends only at a tone, or with the cell.
        pair = _PAIR.match(typed)
        if pair is None:
            raise Invalid(f"“{typed[:50]}” has no tone. Write tones as “Food: positive | Bill: mixed”.")
        tones[pair[1].strip()], typed = read_tone(pair[2]), typed[pair.end() :]
    return tones


def changed_tones(cell: object, guess: object, categories: Sequence[str]) -> Tones:
    """Those of a cell that differ from the guess which stood there."""
    guessed = read_tones(guess, categories)
    return {name: tone for name, tone in read_tones(cell, categories).items() if guessed.get(name) != tone}
