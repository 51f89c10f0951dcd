"""The geometry of the results' charts, for the pages and the saved picture. Lengths run from 0 to 1."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from ..records.documents import NONE_NAME
from ..records.shares import Breakdown, Group, Share, Shares, Standing

NO_CATEGORY, OTHERS = "No category", "All others"
BARS = 20  # further categories are only in the table
GROUPS, PERIODS = 24, 36  # that a breakdown's chart has room for

STANDINGS: dict[Standing, tuple[str, str]] = {
    "labelled": ("Labelled by a person", "#0a4a41"),
    "sure": ("Sure", "#1a9a86"),
    "unsure": ("Unsure", "#f0c25e"),
    "none": ("Fits no category", "#aab4b1"),
}
_COLOURS = ("#12806f", "#c85f1c", "#416fc4", "#9a55a8", "#94740a", "#c4475f", "#23849c")
_OTHERS_COLOUR, _NONE_COLOUR = "#4d5956", "#7f8b88"


@dataclass(frozen=True)
class Series:
    title: str
    colour: str
    categories: Sequence[str | None]  # None is “no category”

    @property
    def key(self) -> str | None:
        """How its category is typed, if it has only one."""
        return (self.categories[0] or NONE_NAME) if len(self.categories) == 1 else None

    def count(self, group: Group) -> int:
        return sum(map(group.count, self.categories))


class Segment(NamedTuple):
    start: float
    length: float
    documents: int
    title: str
    colour: str
    key: str | None = None  # a standing, or the one category that it shows


def charted(shares: Shares) -> list[Share]:
    return [*(each for each in shares.categories[:BARS] if each.best or each.documents), shares.none]


def scale(shares: Shares) -> float:
    """The share at which a bar is full."""
    return max(max(each.share, each.estimate.high if each.estimate else 0) for each in charted(shares)) or 1


def share_segments(shares: Shares, share: Share, full: float) -> Iterator[Segment]:
    start = 0.0
    for standing, (title, colour) in STANDINGS.items():
        if documents := getattr(share, standing):
            length = documents / shares.documents / full
            yield Segment(start, length, documents, title, colour, standing)
            start += length


def series_of(shares: Shares, only: str | None = None) -> list[Series]:
    """The largest categories, and the rest together. Or `only` one."""
    names = [each.id for each in shares.categories if each.id and each.documents]
    if only in names:
        return [Series(only, _COLOURS[names.index(only) % len(_COLOURS)], [only])]
    series = [Series(name, colour, [name]) for name, colour in zip(names, _COLOURS, strict=False)]
    if rest := names[len(_COLOURS) :]:
        series.append(Series(rest[0] if len(rest) == 1 else OTHERS, _OTHERS_COLOUR, rest))
    return [*series, Series(NO_CATEGORY, _NONE_COLOUR, [None])] if shares.none.documents else series


def stacks(breakdown: Breakdown, series: Sequence[Series]) -> list[tuple[Group, list[Segment]]]:
    """The largest groups, or the latest periods. The longest stack is full."""
    groups = breakdown.groups[-PERIODS:] if breakdown.period else breakdown.groups[:GROUPS]
    counts = [[each.count(group) for each in series] for group in groups]
    full = (
        max((sum(row) / group.documents for group, row in zip(groups, counts, strict=True)), default=0) or 1
    )
    stacked = []
    for group, row in zip(groups, counts, strict=True):
        start, segments = 0.0, []
        for each, documents in zip(series, row, strict=True):
            length = documents / group.documents / full
            if documents:
                segments.append(Segment(start, length, documents, each.title, each.colour, each.key))
            start += length
        stacked.append((group, segments))
    return stacked


def group_title(breakdown: Breakdown, value: str) -> str:
    """Such as “Mar 2026” for a month."""
    if breakdown.period in ("day", "week", "month") and value[0].isdecimal():
        day = date.fromisoformat(f"{value}-01"[:10])
        return f"{day:%b %Y}" if breakdown.period == "month" else f"{day.day} {day:%b %Y}"
    return value
