"""What the results' charts show. The page, the picture and the workbook each draw the same `Chart`.

A breakdown has a panel for each category and no stacks, since a stack has no place for a range, and
misleads where a text has several categories.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from ..records.checks import Estimate
from ..records.colours import NONE_COLOUR
from ..records.documents import category_key
from ..records.shares import Breakdown, Share, Shares, Showing, Standing, Subgroup
from ..records.tones import Tone
from . import tones as tones
from . import wording as wording
from .wording import NO_CATEGORY as NO_CATEGORY

BARS = 20  # further categories are only in the table
_PANELS, _PERIODS = 8, 60
_SUBGROUPS, _SUBGROUPS_IN_ONE_PANEL = 12, 30
_LABELS = 12  # that fit under a panel's columns
_STEPS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25)
_MOST_STEPS = 5  # of an axis
_NONE_BESIDE_TONES = "#55635f"  # the usual grey would pass for the neutral tone
# How far a category's colour is moved towards white or, below 0, towards black.
_TINTS: dict[Standing, float] = {"labelled": -0.35, "sure": 0, "unsure": 0.55, "none": 0}


class Part(NamedTuple):
    """A stretch of a bar, in shares."""

    start: float
    end: float
    colour: str
    standing: Standing | None = None
    tone: Tone | None = None
    words: str = ""  # what it stands for


@dataclass(frozen=True)
class Bar:
    name: str
    category: str  # as it is typed
    colour: str
    subgroup: str | None = None
    share: float | None = None  # None for a period that has no rows
    range: Estimate | None = None
    parts: Sequence[Part] = ()
    count: str = ""  # of its rows, as sorted
    mark: str = ""  # if it differs by more than chance
    in_group: str | None = None  # if it stands for a whole group


class Panel(NamedTuple):
    title: str
    colour: str
    bars: list[Bar]


class TableRow(NamedTuple):
    name: str
    subgroup: Subgroup | None  # None for a period that has no rows
    bars: list[Bar]


@dataclass(frozen=True)
class Chart:
    title: str
    measure: str
    panels: list[Panel]
    ticks: list[float]  # of the axis that all panels share
    key: list[tuple[str, str]] = field(default_factory=list)  # the name and the colour of each tint
    notes: list[str] = field(default_factory=list)  # on how to read it
    left_out: list[str] = field(default_factory=list)
    # Over time the bars stand upright, with these lines under each.
    labels: list[list[str]] = field(default_factory=list)

    @property
    def has_ranges(self) -> bool:
        return any(bar.range for panel in self.panels for bar in panel.bars)

    @property
    def has_room_for_figures(self) -> bool:
        return len(self.labels) <= _LABELS

    def place(self, share: float) -> float:
        """From 0 to 1 along the axis."""
        return share / self.ticks[-1]

    def tick(self, share: float) -> str:
        return f"{100 * share:g}%"

    def figure(self, bar: Bar) -> str:
        return "–" if bar.share is None else wording.percent(bar.share, self.digits)

    def above(self, bar: Bar) -> list[str]:
        """The lines above an upright bar, from the lowest."""
        return [self.figure(bar), bar.mark] if self.has_room_for_figures else [bar.mark]

    def detail(self, bar: Bar) -> str:
        return wording.span(bar.range, self.digits) if bar.range else bar.count

    @cached_property
    def digits(self) -> int:
        return int(all((bar.share or 0) < 0.1 for panel in self.panels for bar in panel.bars))


def shares_chart(shares: Shares, title: str = "") -> Chart:
    has_ranges, rows = wording.has_ranges(shares), charted(shares)
    bars = [
        Bar(
            each.id or NO_CATEGORY,
            each.key,
            each.colour,
            share=each.best,
            range=each.estimate if has_ranges else None,
            parts=_parts(shares, each),
            count=f"{each.documents:,}",
        )
        for each in rows
    ]
    standings = {part.standing for bar in bars for part in bar.parts} - {"none"}
    key = [(name, _tinted(bars[0].colour, it)) for it, name in wording.STANDINGS.items() if it in standings]
    return Chart(
        wording.one_line(title) or f"Categories{' and their tones' * shares.tone} in {shares.name}",
        wording.measure(shares),
        [Panel("", NONE_COLOUR, bars)],
        _ticks(bars),
        key=[(tone.capitalize(), colour) for tone, colour in tones.COLOURS.items()] if shares.tone else key,
        notes=[tones.GUESSED] if shares.tone and not tones.are_measured(shares) else [],
        left_out=_smaller([each for each in occurring(shares) if each.id][BARS:]),
    )


def groups_chart(shares: Shares, title: str = "") -> Chart:
    """A category that is in no group has its own bar, so that every row has one."""
    outermost = shares.of_groups
    chart = shares_chart(outermost, title or f"Groups{' and their tones' * shares.tone} in {shares.name}")
    [panel], smaller = chart.panels, [each for each in occurring(outermost) if each.id][BARS:]
    bars = [
        replace(bar, in_group=each.group) for bar, each in zip(panel.bars, charted(outermost), strict=True)
    ]
    left_out = _left_out(len(smaller), "smaller group or category", "smaller groups or categories")
    return replace(chart, panels=[panel._replace(bars=bars)], left_out=left_out)


def breakdown_chart(
    shares: Shares, breakdown: Breakdown, title: str = "", category: str | None = None
) -> Chart:
    only, present = chosen(shares, category), occurring(shares)
    categories = [only] if only else present[:_PANELS]
    subgroups = {each.value: each for each in breakdown.subgroups}
    if is_upright := bool(breakdown.period and breakdown.course):
        values = breakdown.course[-_PERIODS:]
    else:
        values = breakdown.places[: _SUBGROUPS if len(categories) > 1 else _SUBGROUPS_IN_ONE_PANEL]
    has_ranges = wording.has_ranges(shares)
    panels = [
        Panel(
            each.id or NO_CATEGORY,
            each.colour,
            [_subgroup_bar(breakdown, value, subgroups.get(value), each, has_ranges) for value in values],
        )
        for each in categories
    ]
    bars = [bar for panel in panels for bar in panel.bars]
    notes = [_marks_note(breakdown)] if any(bar.mark for bar in bars) else []
    if is_upright and len(values) <= _LABELS:
        notes.append(f"Under each {breakdown.period} is its number of rows.")
    if breakdown.period == "week":
        notes.append("A week is named by its Monday.")
    left_out = [] if only else _smaller(present[_PANELS:])
    if hidden := sum(subgroup.documents for value, subgroup in subgroups.items() if value not in values):
        which = f"of an earlier {breakdown.period} or with no date" if is_upright else "of other subgroups"
        left_out += _left_out(hidden, f"row {which}", f"rows {which}")
    subject = f"“{only.id or NO_CATEGORY}”" if only else "Categories"
    return Chart(
        wording.one_line(title) or f"{subject} in {shares.name}, by {breakdown.period or breakdown.column}",
        wording.measure(shares),
        panels,
        _ticks(bars),
        notes=notes,
        left_out=left_out,
        labels=_labels(breakdown, values, subgroups) if is_upright else [],
    )


def chart_of(shares: Shares, showing: Showing) -> Chart:
    """That of the groups if it is asked for, or else that of the breakdown if there is one."""
    if showing.groups:
        return groups_chart(shares, showing.title)
    if shares.breakdown:
        return breakdown_chart(shares, shares.breakdown, showing.title, showing.only)
    return shares_chart(shares, showing.title)


def occurring(shares: Shares) -> list[Share]:
    return [each for each in shares.rows if each.best or each.documents]


def charted(shares: Shares) -> list[Share]:
    rows = [each for each in occurring(shares) if each.id][:BARS]
    return [*rows, shares.none]


def tabled(shares: Shares, breakdown: Breakdown) -> list[Share]:
    """The categories of a breakdown's table. Of very many, only the largest are corrected in it."""
    estimated = {name for subgroup in breakdown.subgroups[:1] for name in subgroup.estimates}
    return [each for each in occurring(shares) if not estimated or each.key in estimated]


def chosen(shares: Shares, name: str | None) -> Share | None:
    """The category that `only` names, if the breakdown has its figures."""
    offered = tabled(shares, shares.breakdown) if shares.breakdown else []
    return next((each for each in offered if category_key(each.key) == category_key(name or "")), None)


def table_of(shares: Shares, breakdown: Breakdown, categories: Sequence[Share]) -> list[TableRow]:
    subgroups, has_ranges = {each.value: each for each in breakdown.subgroups}, wording.has_ranges(shares)
    return [
        TableRow(
            wording.subgroup_title(breakdown, value),
            subgroups.get(value),
            [_subgroup_bar(breakdown, value, subgroups.get(value), each, has_ranges) for each in categories],
        )
        for value in breakdown.places
    ]


def _subgroup_bar(
    breakdown: Breakdown, value: str, subgroup: Subgroup | None, share: Share, has_range: bool
) -> Bar:
    name = wording.subgroup_title(breakdown, value)
    if subgroup is None:
        return Bar(name, share.key, share.colour, count="no rows")
    estimate, difference = subgroup.estimates.get(share.key), subgroup.differences.get(share.key)
    length = (estimate.value or 0) if estimate else subgroup.count(share.id) / subgroup.documents
    return Bar(
        name,
        share.key,
        share.colour,
        value,
        length,
        estimate if has_range else None,
        [Part(0, length, share.colour)],
        f"{subgroup.count(share.id):,} of {subgroup.documents:,}",
        ("▲" if difference.value > 0 else "▼") if difference and difference.beyond_chance else "",
    )


def _parts(shares: Shares, share: Share) -> list[Part]:
    parts: list[Part] = []
    if shares.tone and share.id:
        for each in (each for each in tones.tones_of(share) if each.best):
            start, words = parts[-1].end if parts else 0, f"{each.tone}: {wording.percent(each.best)}"
            words += f" ({wording.span(each.estimate)})" if each.estimate else ""
            parts.append(Part(start, start + each.best, tones.COLOURS[each.tone], None, each.tone, words))
        return parts
    if share.estimate or shares.tone:
        return [Part(0, share.best, _NONE_BESIDE_TONES if shares.tone else share.colour)]
    for standing in wording.STANDINGS:
        if documents := getattr(share, standing):
            start = parts[-1].end if parts else 0
            end = start + documents / shares.documents
            parts.append(
                Part(start, end, _tinted(share.colour, standing), standing, None, wording.STANDINGS[standing])
            )
    return parts


def _tinted(colour: str, standing: Standing) -> str:
    tint = _TINTS[standing]
    towards = 255 if tint > 0 else 0
    return "#" + bytes(round(it + abs(tint) * (towards - it)) for it in bytes.fromhex(colour[1:])).hex()


def _ticks(bars: Sequence[Bar]) -> list[float]:
    most = max((bar.range.high if bar.range else bar.share or 0 for bar in bars), default=0) or 1
    step = next(step for step in _STEPS if most <= step * _MOST_STEPS)
    return [round(at * step, 3) for at in range(math.ceil(round(most / step, 6)) + 1)]


def _labels(breakdown: Breakdown, values: Sequence[str], subgroups: dict[str, Subgroup]) -> list[list[str]]:
    """Such as “Jan” above “2026”. A month or a year is written only where it changes."""
    titles = [wording.subgroup_title(breakdown, value).split() for value in values]
    every, depth = math.ceil(len(values) / _LABELS), max(map(len, titles))
    labels: list[list[str]] = []
    before: list[str] = []
    for at, (value, title) in enumerate(zip(values, titles, strict=True)):
        words, lines = title[::-1] if breakdown.period == "quarter" else title, [""] * depth
        if at % every == 0:
            for line, word in enumerate(words):
                lines[line] = word if line == 0 or words[line:] != before[line:] else ""
            before = words
        if every == 1:
            lines.append(f"{subgroups[value].documents if value in subgroups else 0:,}")
        labels.append(lines)
    return labels


def _marks_note(breakdown: Breakdown) -> str:
    others = {subgroup.against for subgroup in breakdown.subgroups if subgroup.against}
    other = wording.subgroup_title(breakdown, others.pop()) if len(others) == 1 else None
    has_gaps = len(breakdown.places) > len(breakdown.subgroups)
    than = other or f"the previous {breakdown.period or 'one'}{' with rows' if has_gaps else ''}"
    return f"▲ and ▼ mark a share that is above or below that of {than} by more than chance."


def _smaller(rest: Sequence[Share]) -> list[str]:
    named = sum(each.id is not None for each in rest)
    notes = _left_out(named, "smaller category", "smaller categories")
    return notes if named == len(rest) else [*notes, "Rows that fit no category have no panel."]


def _left_out(number: int, one: str, many: str) -> list[str]:
    return [f"The chart leaves out {wording.counted(number, one, many)}."] if number else []
