"""Draws the results' chart as an SVG picture that stands on its own."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import IO
from xml.etree.ElementTree import Element, ElementTree, SubElement

from ..records.shares import Breakdown, Group, Shares
from . import charts

_WIDTH, _MARGIN, _ROW, _BAR = 960, 36, 34, 20
_NAME_WIDTH, _FIGURE_WIDTH, _COLUMN_HEIGHT = 220, 150, 320
_LETTER_WIDTH = 7.6  # on average, at the picture's size of type
_INK, _QUIET = "#17221f", "#55635f"

Stack = tuple[Group, list[charts.Segment]]


class _Canvas:
    """`y` is how far down it has been filled."""

    def __init__(self) -> None:
        self.root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-size": "14"})
        self.root.set("font-family", "system-ui, 'Segoe UI', Helvetica, Arial, sans-serif")
        self.draw("rect", width="100%", height="100%", fill="#ffffff")
        self.y: float = _MARGIN

    def draw(self, shape: str, **attributes: float | str) -> Element:
        given = {name.replace("_", "-"): value for name, value in attributes.items()}
        return SubElement(
            self.root,
            shape,
            {name: f"{it:.1f}" if isinstance(it, float) else str(it) for name, it in given.items()},
        )

    def write(
        self, words: str, x: float, y: float, room: float = _WIDTH - 2 * _MARGIN, **style: float | str
    ) -> None:
        self.draw("text", x=x, y=y, **{"fill": _INK, **style}).text = _fitted(words, room)

    def legend(self, entries: Iterable[tuple[str, str]]) -> None:
        x: float = _MARGIN
        for title, colour in entries:
            width = sum(map(_width, _fitted(title, _NAME_WIDTH))) + 38
            if x + width > _WIDTH - _MARGIN:
                x, self.y = _MARGIN, self.y + 22
            self.draw("rect", x=x, y=self.y - 11, width=12, height=12, rx=3, fill=colour)
            self.write(title, x + 18, self.y, _NAME_WIDTH, fill=_QUIET)
            x += width
        self.y += 22

    def row(self, name: str, segments: Iterable[charts.Segment], figure: str, whole: int = 0) -> None:
        """With the `whole` number of texts, each segment that has room is marked with its share."""
        self.write(name, _MARGIN, self.y + 15, _NAME_WIDTH - 10)
        for each in segments:
            left, right = _across(each.start), _across(each.start + each.length)
            self.draw("rect", x=left, y=self.y, width=right - left, height=_BAR, fill=each.colour)
            if whole and right - left > 36:
                self.mark(each.documents / whole, (left + right) / 2, self.y + 14)
        self.write(figure, _WIDTH - _MARGIN, self.y + 15, text_anchor="end")
        self.y += _ROW

    def mark(self, share: float, x: float, y: float) -> None:
        self.write(f"{share:.0%}", x, y, fill="#ffffff", font_size=12, text_anchor="middle")


def write_picture(out: IO[bytes], shares: Shares, only: str | None = None) -> None:
    """Of the breakdown if there is one, where `only` may name the one category to show."""
    canvas, breakdown = _Canvas(), shares.breakdown
    title = f"{shares.name} by {breakdown.column}" if breakdown else shares.name
    canvas.write(title, _MARGIN, canvas.y + 14, 560, font_size=22, font_weight=650)
    canvas.write(f"{shares.documents:,} texts. {_method(shares)}", _MARGIN, canvas.y + 40, 1100, fill=_QUIET)
    canvas.y += 72
    if breakdown:
        _draw_breakdown(canvas, shares, breakdown, only)
    else:
        _draw_shares(canvas, shares)
    height = round(canvas.y + _MARGIN / 2)
    canvas.root.attrib |= {"width": str(_WIDTH), "height": str(height), "viewBox": f"0 0 {_WIDTH} {height}"}
    ElementTree(canvas.root).write(out, "utf-8")


def _method(shares: Shares) -> str:
    if shares.check and not shares.breakdown:
        return f"Shares are corrected with a spot check of {shares.check.answered:,}. Lines show 95% ranges."
    return "Shares are as sorted, and not corrected for the model's mistakes."


def _draw_shares(canvas: _Canvas, shares: Shares) -> None:
    rows, full = charts.charted(shares), charts.scale(shares)
    canvas.legend(
        entry for key, entry in charts.STANDINGS.items() if any(getattr(each, key) for each in rows)
    )
    for each in rows:
        middle, estimate = canvas.y + _BAR / 2, each.estimate
        detail = f"{100 * estimate.low:.0f}–{estimate.high:.0%}" if estimate else f"{each.documents:,}"
        segments = charts.share_segments(shares, each, full)
        canvas.row(each.id or charts.NO_CATEGORY, segments, f"{each.best:.1%}  ({detail})")
        if estimate:
            low, high = _across(estimate.low / full), _across(estimate.high / full)
            for colour, width in (("#ffffff", 4), (_INK, 2)):
                canvas.draw("line", x1=low, x2=high, y1=middle, y2=middle, stroke=colour, stroke_width=width)
            canvas.draw("circle", cx=_across(each.best / full), cy=middle, r=5, fill=_INK, stroke="#ffffff")
    _note_left_out(
        canvas, sum(bool(each.documents) for each in shares.categories[charts.BARS :]), "categories"
    )


def _draw_breakdown(canvas: _Canvas, shares: Shares, breakdown: Breakdown, only: str | None) -> None:
    series = charts.series_of(shares, only)
    stacks = charts.stacks(breakdown, series)
    canvas.legend((each.title, each.colour) for each in series)
    if breakdown.period:
        _draw_columns(canvas, breakdown, stacks)
    for group, segments in () if breakdown.period else stacks:
        canvas.row(group.value, segments, f"{group.documents:,} texts", group.documents)
    _note_left_out(canvas, len(breakdown.groups) - len(stacks), "groups")


def _draw_columns(canvas: _Canvas, breakdown: Breakdown, stacks: Sequence[Stack]) -> None:
    step, floor = (_WIDTH - 2 * _MARGIN) / max(len(stacks), 1), canvas.y + _COLUMN_HEIGHT
    width, titled_every = min(0.8 * step, 90.0), int(90 // step) + 1
    for at, (group, segments) in enumerate(stacks):
        middle = _MARGIN + (at + 0.5) * step
        for each in segments:
            height, top = each.length * _COLUMN_HEIGHT, floor - (each.start + each.length) * _COLUMN_HEIGHT
            canvas.draw("rect", x=middle - width / 2, y=top, width=width, height=height, fill=each.colour)
            if height > 16 and width > 28:
                canvas.mark(each.documents / group.documents, middle, top + height / 2 + 4)
        if at % titled_every == 0:
            title = charts.group_title(breakdown, group.value)
            canvas.write(title, middle, floor + 20, font_size=13, text_anchor="middle")
            canvas.write(
                f"{group.documents:,}", middle, floor + 38, fill=_QUIET, font_size=12, text_anchor="middle"
            )
    canvas.y = floor + 50


def _note_left_out(canvas: _Canvas, count: int, what: str) -> None:
    if count:
        canvas.write(f"Further {what} that are not shown: {count:,}", _MARGIN, canvas.y + 12, fill=_QUIET)
        canvas.y += 24


def _across(length: float) -> float:
    return _MARGIN + _NAME_WIDTH + length * (_WIDTH - 2 * _MARGIN - _NAME_WIDTH - _FIGURE_WIDTH)


def _width(letter: str) -> float:
    return _LETTER_WIDTH * (2 if unicodedata.east_asian_width(letter) in "WF" else 1)


def _fitted(words: str, room: float) -> str:
    """Cut to the room, and without the control characters that XML forbids."""
    plain = "".join(each if each.isprintable() else " " for each in words)
    fitting = sum(reach <= room for reach in accumulate(map(_width, plain)))
    return plain if fitting == len(plain) else f"{plain[: fitting - 1]}…"
