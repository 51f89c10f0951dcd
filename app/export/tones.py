"""How the tones of each category are shown, in the charts, the tables and the words beside them."""

from typing import NamedTuple

from ..records.checks import Estimate
from ..records.shares import Share, Shares
from ..records.tones import Tone

# In the order of a bar. Blue against orange stays apart for those who cannot tell red from green.
COLOURS: dict[Tone, str] = {
    "positive": "#2f7fc1",
    "mixed": "#a765b5",
    "neutral": "#a9b3b0",
    "negative": "#e0762b",
}
GUESSED = "The tones are guesses until a spot check measures them."
METHOD = (
    "A model gave each category of a text a tone: positive, negative, neutral, or mixed where the text both "
    "praises and blames. Tones that people gave count as they were given."
)
_MEASURED = (
    "The spot check asked for tones too. Each pair of a category and a tone is corrected as a category is, "
    "and the four are then scaled to add up to their category."
)


class ToneShare(NamedTuple):
    """The rows that have one category with one tone, as a share of all rows."""

    tone: Tone
    rows: int
    best: float
    estimate: Estimate | None


def are_measured(shares: Shares) -> bool:
    return any(each.tone_estimates for each in shares.categories)


def basis(shares: Shares) -> str:
    """What the shares of the tones rest on."""
    if not are_measured(shares):
        return GUESSED
    return _MEASURED if shares.checks else "People gave nearly every tone, or all."


def tones_of(share: Share) -> list[ToneShare]:
    """They add up to the category's own share. Guessed tones divide it as they divide its rows."""
    counts, estimates = share.tones or {}, share.tone_estimates or {}
    rows = max(sum(counts.values()), 1)
    return [
        ToneShare(tone, counts[tone], estimates[tone].value or 0, estimates[tone])
        if estimates
        else ToneShare(tone, counts[tone], share.best * counts[tone] / rows, None)
        for tone in COLOURS
        if counts
    ]
