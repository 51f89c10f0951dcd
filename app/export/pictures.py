"""Draws a chart as an SVG picture that stands on its own."""

from typing import IO
from xml.etree.ElementTree import Element, ElementTree, SubElement

from .charts import Bar, Chart, Panel
from .lettering import lines_of, width_of
from .wording import one_line

_WIDTH, _MARGIN, _GAP = 960, 36, 36
_TITLE, _TYPE, _SMALL = 22, 14, 12  # sizes of type
_LEADING = 1.3
_BAR, _SHORTEST_AXIS, _AXIS_FIGURES = 18, 160, 42
_INK, _QUIET, _GRID, _PAPER = "#17221f", "#55635f", "#dde2df", "#ffffff"


class _Canvas:
    def __init__(self, title: str) -> None:
        self.root = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img")
        self.root.set("font-family", "Arial, Helvetica, sans-serif")
        SubElement(self.root, "title").text = one_line(title)
        self.draw("rect", width="100%", height="100%", fill=_PAPER)
        self.width: float = _WIDTH  # it grows if a word needs that

    def draw(self, shape: str, **attributes: float | str) -> Element:
        given = {name.replace("_", "-"): value for name, value in attributes.items()}
        return SubElement(
            self.root,
            shape,
            {name: f"{it:.1f}" if isinstance(it, float) else str(it) for name, it in given.items()},
        )

    def write(self, words: str, x: float, middle: float, size: int = _TYPE, **style: float | str) -> None:
        if words:
            self.draw(
                "text", x=x, y=middle + 0.35 * size, font_size=size, **{"fill": _INK, **style}
            ).text = words

    def paragraph(
        self, words: str, x: float, y: float, room: float, size: int, **style: float | str
    ) -> float:
        """Returns how far down it reaches."""
        broad = size * (1.1 if "font_weight" in style else 1)
        for line in lines_of(one_line(words), room, broad):
            self.write(line, x, y + size * _LEADING / 2, size, **style)
            self.width = max(self.width, x + width_of(line.rstrip(), broad) + _MARGIN)
            y += size * _LEADING
        return y

    def line(self, x1: float, y1: float, x2: float, y2: float, colour: str = _GRID, width: float = 1) -> None:
        self.draw("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, stroke_width=width)

    def range(self, x1: float, y1: float, x2: float, y2: float, cap: float = 4) -> None:
        width = min(1.5, cap / 2.5)
        self.line(x1, y1, x2, y2, _INK, width)
        across, down = (0, cap) if y1 == y2 else (cap, 0)
        for x, y in ((x1, y1), (x2, y2)):
            self.line(x - across, y - down, x + across, y + down, _INK, width)


def write_picture(out: IO[bytes], chart: Chart, subtitle: str) -> None:
    canvas, room = _Canvas(chart.title), _WIDTH - 2 * _MARGIN
    y = canvas.paragraph(chart.title, _MARGIN, _MARGIN - 8, room, _TITLE, font_weight=700)
    y = canvas.paragraph(subtitle, _MARGIN, y + 4, room, _TYPE, fill=_QUIET)
    y = _draw_key(canvas, chart, _draw_panels(canvas, chart, y + 20))
    for note in (*chart.notes, *chart.left_out):
        y = canvas.paragraph(note, _MARGIN, y + 3, room, _SMALL, fill=_QUIET)
    width, height = round(canvas.width), round(y + _MARGIN - 8)
    canvas.root.attrib |= {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
    ElementTree(canvas.root).write(out, "utf-8")


def _draw_panels(canvas: _Canvas, chart: Chart, y: float) -> float:
    """Two stand side by side, unless their names need the whole width."""
    whole = _WIDTH - 2 * _MARGIN
    half = (whole - _GAP) / 2
    titles = (line for each in chart.panels for line in lines_of(one_line(each.title), half, 1.1 * _TYPE))
    fits = all(width_of(line.rstrip(), 1.1 * _TYPE) <= half for line in titles) and (
        bool(chart.labels) or sum(_beside_bars(chart, half)) + _SHORTEST_AXIS <= half
    )
    across, width = (2, half) if fits and len(chart.panels) > 1 else (1, whole)
    draw = _draw_columns if chart.labels else _draw_bars
    for start in range(0, len(chart.panels), across):
        row = [
            (_MARGIN + at * (width + _GAP), it) for at, it in enumerate(chart.panels[start : start + across])
        ]
        if chart.panels[0].title:
            y = 6 + max(canvas.paragraph(it.title, x, y, width, _TYPE, font_weight=700) for x, it in row)
        y = 18 + max(draw(canvas, chart, panel, x, y, width) for x, panel in row)
    return y


def _name_lines(bar: Bar, width: float) -> list[str]:
    return lines_of(one_line(bar.name), 0.33 * width, _TYPE)


def _beside_bars(chart: Chart, width: float) -> tuple[float, float, float]:
    """The room for the names, the figures and their details."""
    bars = [bar for panel in chart.panels for bar in panel.bars]
    return (
        max((width_of(line, _TYPE) for bar in bars for line in _name_lines(bar, width)), default=0) + 10,
        max((width_of(bar.mark + chart.figure(bar), 1.1 * _TYPE) for bar in bars), default=0) + 12,
        max((width_of(chart.detail(bar), _SMALL) for bar in bars), default=0) + 6,
    )


def _draw_bars(canvas: _Canvas, chart: Chart, panel: Panel, x: float, y: float, width: float) -> float:
    names, figures, details = _beside_bars(chart, width)
    length = max(width - names - figures - details, _SHORTEST_AXIS)
    right = x + names + length + figures + details
    canvas.width = max(canvas.width, right + _MARGIN)

    def across(share: float) -> float:
        return x + names + chart.place(share) * length

    rows = [_name_lines(bar, width) for bar in panel.bars]
    heights = [len(lines) * _TYPE * _LEADING + 10 for lines in rows]
    floor = y + sum(heights)
    for tick in chart.ticks:
        canvas.line(across(tick), y, across(tick), floor, _GRID if tick else _QUIET)
        canvas.write(chart.tick(tick), across(tick), floor + 12, _SMALL, fill=_QUIET, text_anchor="middle")
    for bar, lines, height in zip(panel.bars, rows, heights, strict=True):
        middle = y + height / 2
        for at, line in enumerate(lines):
            lower = (at - (len(lines) - 1) / 2) * _TYPE * _LEADING
            canvas.write(line, x + names - 10, middle + lower, text_anchor="end")
        for part in bar.parts:
            left, span = across(part.start), across(part.end) - across(part.start)
            canvas.draw("rect", x=left, y=middle - _BAR / 2, width=span, height=_BAR, fill=part.colour)
        if bar.range:
            canvas.range(across(bar.range.low), middle, across(bar.range.high), middle)
        canvas.write(
            bar.mark + chart.figure(bar), right - details, middle, font_weight=700, text_anchor="end"
        )
        canvas.write(chart.detail(bar), right, middle, _SMALL, fill=_QUIET, text_anchor="end")
        y += height
    return floor + 20


def _draw_columns(canvas: _Canvas, chart: Chart, panel: Panel, x: float, y: float, width: float) -> float:
    height = 280 if len(chart.panels) == 1 else 120
    floor, left = y + 26 + height, x + _AXIS_FIGURES
    step = (width - _AXIS_FIGURES) / len(panel.bars)
    thickness, size = min(0.7 * step, 64.0), _SMALL if step > 40 else _SMALL - 2

    def up(share: float) -> float:
        return floor - chart.place(share) * height

    for tick in chart.ticks:
        canvas.line(left, up(tick), x + width, up(tick), _GRID if tick else _QUIET)
        canvas.write(chart.tick(tick), left - 6, up(tick), _SMALL, fill=_QUIET, text_anchor="end")
    for at, (bar, lines) in enumerate(zip(panel.bars, chart.labels, strict=True)):
        middle, top = left + (at + 0.5) * step, up(bar.share or 0)
        for part in bar.parts:
            edge = middle - thickness / 2
            canvas.draw("rect", x=edge, y=top, width=thickness, height=floor - top, fill=part.colour)
        if bar.range:
            top = up(bar.range.high)
            canvas.range(middle, up(bar.range.low), middle, top, min(4, thickness / 3))
        for line, words in enumerate(chart.above(bar)):
            canvas.write(words, middle, top - 9 - 12 * line, size, font_weight=700, text_anchor="middle")
        for line, words in enumerate(lines):
            colour = _QUIET if line else _INK
            canvas.write(words, middle, floor + 12 + 14 * line, size, fill=colour, text_anchor="middle")
    return floor + 6 + 14 * len(chart.labels[0])


def _draw_key(canvas: _Canvas, chart: Chart, y: float) -> float:
    x: float = _MARGIN
    entries: list[tuple[str, str | None]] = [(chart.measure, None), *chart.key]
    for name, colour in entries:
        if colour:
            canvas.draw("rect", x=x, y=y, width=12, height=12, fill=colour)
            x += 18
        canvas.write(name, x, y + 6, _SMALL, fill=_QUIET)
        x += width_of(name, _SMALL) + 14
    if chart.has_ranges:
        canvas.range(x, y + 6, x + 24, y + 6)
        canvas.write("95% range", x + 32, y + 6, _SMALL, fill=_QUIET)
    return y + 16
