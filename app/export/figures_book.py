"""The figures as a workbook that reads like the page: tables, Excel's own charts, quotes and the method."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import IO, Any, NamedTuple

import xlsxwriter
from xlsxwriter.utility import xl_range_abs

from ..records.shares import Breakdown, Quote, Shares, Showing
from . import charts, tones, wording
from .charts import Bar, Chart, Panel
from .lettering import lines_of, width_of
from .xlsx import write_text

_MOST_COMPARISONS = 1000
_CHARACTER, _LINE = 7, 15  # the width of a digit in pixels, and the height of a line in points
_TYPE = 12  # the size at which `lettering` gives the widths of a sheet's type
_MARGINS = "Error bars"  # a hidden sheet
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 16},
    "note": {"font_color": "#55635f"},
    "section": {"bold": True, "font_size": 12},
    "heading": {"bold": True, "bottom": 1, "text_wrap": True, "valign": "bottom", "align": "left"},
    "number heading": {"bold": True, "bottom": 1, "text_wrap": True, "valign": "bottom", "align": "right"},
    "text": {"text_wrap": True, "align": "left"},
    "right": {"align": "right"},
    "count": {"num_format": "#,##0"},
    "share": {"num_format": "0.0%"},
    "points": {"num_format": "+0.0;-0.0;0.0"},
}

Cell = str | float | None


class Column(NamedTuple):
    heading: str
    style: str = "text"
    width: int = 13  # in digits


class _Sheet:
    """Filled from the top. Its name is never a person's text, since the charts' formulas hold it."""

    def __init__(self, book: Any, name: str, title: str, notes: Sequence[str] = ()) -> None:
        self.book, self.name, self.cells, self.row = book, name, book.add_worksheet(name), 0
        self._styles = {key: book.add_format({"valign": "top", **style}) for key, style in _STYLES.items()}
        self.cells.hide_gridlines(2)
        self.cells.set_landscape()
        self.cells.fit_to_pages(1, 0)
        self.cells.set_row(0, 24)
        self.say(title, "title")
        for note in notes:
            self.say(note)
        self.row += 1

    def say(self, words: str, style: str = "note") -> None:
        write_text(self.cells, self.row, 0, wording.one_line(words), self._styles[style])
        self.row += 1

    def table(self, columns: Sequence[Column], rows: Sequence[Sequence[Cell]]) -> int:
        """Returns the number of its first row."""
        for at, column in enumerate(columns):
            self.cells.set_column(at, at, column.width)
        headings = [
            it._replace(style="heading" if it.style == "text" else "number heading") for it in columns
        ]
        self.add(headings, [each.heading for each in columns])
        first = self.row
        for row in rows:
            self.add(columns, row)
        self.row += 1
        return first

    def add(self, columns: Sequence[Column], row: Sequence[Cell]) -> None:
        lines = 1
        for at, (column, cell) in enumerate(zip(columns, row, strict=True)):
            if isinstance(cell, str):
                words = wording.one_line(cell)
                write_text(self.cells, self.row, at, words, self._styles[column.style])
                if column.style != "right":
                    lines = max(lines, len(lines_of(words, column.width * _CHARACTER, _TYPE)))
            elif cell is not None:
                self.cells.write_number(self.row, at, cell, self._styles[column.style])
        self.cells.set_row(self.row, lines * _LINE)  # not every spreadsheet fits a row to its text
        self.row += 1


def write_figures_book(
    out: IO[bytes], shares: Shares, showing: Showing, quotes: Mapping[str, Sequence[Quote]]
) -> None:
    """The title is that of the breakdown or of the groups, if `showing` asks for them."""
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        title = "" if showing.by or showing.groups else showing.title
        _add_shares(book, "Shares", "Category", shares, charts.shares_chart(shares, title))
        if shares.groups:
            chart = charts.groups_chart(shares, showing.title if showing.groups else "")
            _add_shares(book, "Groups", "Group", shares.of_groups, chart)
        if shares.tone:
            _add_tones(book, shares)
        if breakdown := shares.breakdown:
            chart = charts.breakdown_chart(
                shares, breakdown, showing.title if showing.by else "", showing.only
            )
            sheet = _add_breakdown(book, shares, breakdown, chart)
            if showing.by:
                sheet.cells.activate()
            _add_differences(book, breakdown)
        _add_quotes(book, shares, quotes)
        sheet = _Sheet(book, "Method", "Method")
        sheet.cells.set_column(0, 0, 90)
        for paragraph in wording.method(shares):
            sheet.add([Column("", width=90)], [paragraph])
            sheet.row += 1


def _add_shares(book: Any, name: str, heading: str, shares: Shares, chart: Chart) -> None:
    sheet = _Sheet(book, name, chart.title, [wording.subtitle(shares)])
    has_ranges, charted = wording.has_ranges(shares), charts.charted(shares)
    keys = {each.key for each in charted}
    # The charted rows come first, because a chart reads one block of cells.
    ordered = [*charted, *(each for each in shares.categories if each.key not in keys)]
    corrected = ("95% range, from", "95% range, to", "Share as sorted") if has_ranges else ()
    columns = [
        _names(heading, [each.key for each in ordered]),
        *(Column(heading, "share") for heading in (chart.measure, *corrected)),
        *(Column(heading, "count", 10) for heading in ("Rows", "Labelled", "Sure", "Unsure")),
    ]
    rows: list[list[Cell]] = [
        [
            each.id or wording.NO_CATEGORY,
            each.best,
            *((each.estimate.low, each.estimate.high, each.share) if each.estimate and has_ranges else ()),
            *(each.documents, each.labelled, each.sure, each.unsure),
        ]
        for each in ordered
    ]
    first = sheet.table(columns, rows)
    drawn = _native(sheet, chart, chart.panels[0], first, 1, title=(0, 0))
    drawn.set_size({"width": 760, "height": 130 + 28 * len(charted)})
    row, column = (sheet.row, 0) if len(rows) == len(charted) else (first - 1, len(columns) + 1)
    sheet.cells.insert_chart(row, column, drawn)


def _add_tones(book: Any, shares: Shares) -> None:
    notes = [wording.subtitle(shares), f"Each figure is a share of all rows. {tones.basis(shares)}"]
    sheet = _Sheet(book, "Tones", f"Tones in {shares.name}", notes)
    rows = [(each.key, tones.tones_of(each)) for each in shares.categories]

    def table(style: str, cell: Callable[[tones.ToneShare], Cell]) -> int:
        columns = [Column(tone.capitalize(), style) for tone in tones.COLOURS]
        names = _names("Category", [name for name, _ in rows])
        return sheet.table([names, *columns], [[name, *map(cell, own)] for name, own in rows])

    first, charted = table("share", lambda each: each.best), min(len(rows), charts.BARS)
    if tones.are_measured(shares):
        sheet.say("95% range", "section")
        table("right", lambda each: wording.span(each.estimate, 1) if each.estimate else None)
    sheet.say("Rows, as sorted", "section")
    table("count", lambda each: each.rows)
    drawn, last = book.add_chart({"type": "bar", "subtype": "stacked"}), first + charted - 1
    for column, colour in enumerate(tones.COLOURS.values(), 1):
        cells = {
            "categories": [sheet.name, first, 0, last, 0],
            "values": [sheet.name, first, column, last, column],
        }
        drawn.add_series(
            {"name": [sheet.name, first - 1, column], **cells, "fill": {"color": colour}, "gap": 50}
        )
    drawn.set_x_axis({"num_format": "0%"})
    drawn.set_y_axis({"reverse": True, "interval_unit": 1, "crossing": "max"})
    drawn.set_title({"name": [sheet.name, 0, 0], "name_font": {"size": 13}})
    drawn.set_legend({"position": "bottom"})
    drawn.set_size({"width": 760, "height": 150 + 28 * charted})
    sheet.cells.insert_chart(first - 1, len(tones.COLOURS) + 2, drawn)


def _add_breakdown(book: Any, shares: Shares, breakdown: Breakdown, chart: Chart) -> _Sheet:
    categories, has_ranges = charts.tabled(shares, breakdown), wording.has_ranges(shares)
    table = charts.table_of(shares, breakdown, categories)
    bars = [row.bars for row in table]
    fronts: list[list[Cell]] = [[row.name, row.subgroup.documents if row.subgroup else 0] for row in table]
    front = [_names(breakdown.column, [row.name for row in table]), Column("Rows", "count", 9)]
    names = [each.id or wording.NO_CATEGORY for each in categories]

    sheet = _Sheet(book, "Breakdown", chart.title, [wording.subtitle(shares)])
    if smaller := len(charts.occurring(shares)) - len(categories):
        sheet.say(
            f"The table leaves out {wording.counted(smaller, 'smaller category', 'smaller categories')}."
        )
    sheet.say(f"{chart.measure} of each {breakdown.period or 'subgroup'}’s rows", "section")
    first = sheet.table(
        [*front, *(_fitted(name, "share") for name in names)],
        [[*start, *(bar.share for bar in row)] for start, row in zip(fronts, bars, strict=True)],
    )
    if has_ranges:
        sheet.say("95% range", "section")
        ranges = ([wording.span(bar.range, 1) if bar.range else None for bar in row] for row in bars)
        sheet.table(
            [*front, *(_fitted(name, "right") for name in names)],
            [[*start, *row] for start, row in zip(fronts, ranges, strict=True)],
        )

    notes = [f"{chart.measure}, with its 95% range."] if has_ranges else []
    drawings = _Sheet(
        book, "Breakdown charts", chart.title, [wording.subtitle(shares), *notes, *chart.left_out]
    )
    drawings.cells.set_portrait()
    skipped = len(breakdown.course) - len(chart.labels) if chart.labels else 0
    columns = {each.key: len(front) + at for at, each in enumerate(categories)}
    for at, panel in enumerate(each for each in chart.panels if each.bars):
        column = columns[panel.bars[0].category]
        drawn = _native(sheet, chart, panel, first + skipped, column, title=(first - 1, column))
        lines = 15 if chart.labels else 6 + math.ceil(1.3 * len(panel.bars))
        drawn.set_size({"width": 560, "height": 20 * lines - 10})
        drawings.cells.insert_chart(drawings.row + at // 2 * lines, at % 2 * 9, drawn)
    return sheet


def _add_differences(book: Any, breakdown: Breakdown) -> None:
    if not (found := wording.comparisons(breakdown)):
        return
    notes = ["A difference is in percentage points.", wording.MANY_COMPARISONS]
    if len(found) > _MOST_COMPARISONS:
        notes.append(f"These are the first {_MOST_COMPARISONS:,} of {len(found):,} comparisons.")
    columns = [
        _names("Category", [each.category for each in found]),
        _names("In", [each.subgroup for each in found]),
        _names("Against", [each.against for each in found]),
        Column("Verdict", width=19),
        *(Column(heading, "points") for heading in ("Difference", "95% range, from", "95% range, to")),
    ]
    rows: list[list[Cell]] = [
        [it.category, it.subgroup, it.against, it.verdict, *(100 * each for each in it.range)]
        for it in found[:_MOST_COMPARISONS]
    ]
    _Sheet(book, "Differences", "Which differences are more than chance", notes).table(columns, rows)


def _add_quotes(book: Any, shares: Shares, quotes: Mapping[str, Sequence[Quote]]) -> None:
    rows = [
        [share.id or wording.NO_CATEGORY, quote.text, wording.STANDINGS[quote.standing]]
        for share in shares.rows
        for quote in quotes.get(share.key, ())
    ]
    note = (
        "Each has many words in common with other texts of its category. Read a quote before you pass it on."
    )
    columns = [
        _names("Category", [row[0] for row in rows]),
        Column("Quote", width=90),
        Column("How it was sorted", width=21),
    ]
    _Sheet(book, "Quotes", "Typical quotes", [note]).table(columns, rows)


def _names(heading: str, names: Sequence[str]) -> Column:
    """Wide enough that no word is broken."""
    return Column(heading, "text", max(_fitted(name, "text", 40).width for name in (heading, *names)))


def _fitted(heading: str, style: str, wrapped: int = 22) -> Column:
    lines = lines_of(heading, wrapped * _CHARACTER, _TYPE)
    return Column(heading, style, max(13, *(round(width_of(it, _TYPE) / _CHARACTER) + 3 for it in lines)))


def _error_bars(book: Any, bars: Sequence[Bar]) -> dict[str, Any]:
    """From cells, since LibreOffice draws none whose lengths are in the chart itself."""
    cells = book.get_worksheet_by_name(_MARGINS) or book.add_worksheet(_MARGINS)
    cells.hide()
    options: dict[str, Any] = {"type": "custom"}
    for at, side in enumerate(("minus", "plus")):
        ends = (
            ((it.range.low, it.range.high)[at] if it.range else it.share or 0, it.share or 0) for it in bars
        )
        column = 2 * len(book.charts) + at
        cells.write_column(0, column, [round(abs(end - share), 6) for end, share in ends])
        options[f"{side}_values"] = f"='{_MARGINS}'!{xl_range_abs(0, column, len(bars) - 1, column)}"
    return options


def _native(
    sheet: _Sheet, chart: Chart, panel: Panel, first: int, column: int, title: tuple[int, int]
) -> Any:
    """All its words come from cells, since XlsxWriter would take a title such as “=A!B1” for a formula."""
    drawn = sheet.book.add_chart({"type": "column" if chart.labels else "bar"})
    last, bars = first + len(panel.bars) - 1, panel.bars
    series: dict[str, Any] = {
        "name": chart.measure,
        "categories": [sheet.name, first, 0, last, 0],
        "values": [sheet.name, first, column, last, column],
        "fill": {"color": panel.colour},
        "points": [{"fill": {"color": bar.colour}} for bar in bars],
        "gap": 50,
    }
    if chart.has_ranges:
        series["y_error_bars" if chart.labels else "x_error_bars"] = _error_bars(sheet.book, bars)
    elif chart.has_room_for_figures:  # a range would run through the figure
        series["data_labels"] = {"value": True, "num_format": "0.0%" if chart.digits else "0%"}
    drawn.add_series(series)
    shares_axis = {
        "name": chart.measure + (", with its 95% range" if chart.has_ranges else ""),
        "name_font": {"bold": False, "size": 9},
        "num_format": "0.0%" if chart.ticks[1] < 0.01 else "0%",
        "min": 0,
        "max": chart.ticks[-1],
        "major_unit": chart.ticks[1],
        "major_gridlines": {"visible": True, "line": {"color": "#dde2df"}},
    }
    if chart.labels:
        drawn.set_y_axis(shares_axis)
    else:
        drawn.set_x_axis(shares_axis)
        drawn.set_y_axis({"reverse": True, "interval_unit": 1, "crossing": "max"})
    drawn.set_title({"name": [sheet.name, *title], "name_font": {"size": 13}})
    drawn.set_legend({"none": True})
    return drawn
