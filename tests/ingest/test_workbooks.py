"""Spreadsheets."""

from datetime import date

import pytest

from app.errors import Invalid, TooLarge, Unreadable
from tests.ingest.support import PAIRS, as_xlsx, as_zip, load

ROWS = [("text", "category"), *PAIRS]
NOTES = [["About this file"], ["It was made in March by the support team."]]


def test_cells_stay_as_typed():
    names = ["007", 1, 2.5, True, date(2024, 1, 2), "1.0"]
    result = load("a.xlsx", as_xlsx(Data=[ROWS[0], *(["some text", name] for name in names)]))
    assert list(result.counts) == ["007", "1", "2.5", "true", "2024-01-02", "1.0"]


def test_a_table_below_a_title_and_to_the_right():
    rows = [[], [], [None, "Tickets"], [], *([None, *row] for row in ROWS)]
    result = load("a.xlsx", as_xlsx(Data=rows))
    assert (result.pairs, result.rows) == (PAIRS, [6, 7, 8, 9])


def test_notes_and_empty_sheets_are_passed_over():
    result = load("a.xlsx", as_xlsx(Notes=NOTES, Empty=[], Data=ROWS))
    assert (result.pairs, result.layout.doubts) == (PAIRS, {})
    assert (result.layout.sheet, result.layout.sheets) == ("Data", ["Notes", "Empty", "Data"])


def test_two_sheets_of_examples_are_a_doubt_until_one_is_chosen():
    data = as_xlsx(March=ROWS, April=[ROWS[0], *PAIRS[:2]])
    assert "“March” or “April”" in load("a.xlsx", data).layout.doubts["sheet"]
    chosen = load("a.xlsx", data, sheet="april")
    assert (chosen.pairs, chosen.layout.doubts) == (PAIRS[:2], {})
    with pytest.raises(Invalid, match="no sheet “May”"):
        load("a.xlsx", data, sheet="May")


def test_a_merged_category_holds_for_all_its_rows():
    rows = [ROWS[0], ["first text", "a"], ["second text"], ["third text", "b"], ["fourth text"]]
    data = as_xlsx(lambda book: book["Data"].merge_cells("B2:B3"), Data=rows)
    assert load("a.xlsx", data).categories == [("a",), ("a",), ("b",), ()]


def test_a_long_sheet_keeps_every_row_and_a_late_column():
    rows = [[f"text number {i}"] for i in range(5200)]
    rows[-1].append("late")
    result = load("a.xlsx", as_xlsx(Data=[["text"], *rows]), purpose="sort")
    assert result.rows == list(range(2, 5202))
    assert "late" in str(result.cells[-1])


def as_ods(rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Data">{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    return as_zip({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def ods_cell(text, more=""):
    return f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'


def test_ods():
    rows = "".join(f"<table:table-row>{''.join(map(ods_cell, row))}</table:table-row>" for row in ROWS)
    assert load("a.ods", as_ods(rows)).pairs == PAIRS


def test_a_truncated_workbook_is_named():
    with pytest.raises(Unreadable, match=r"a\.xlsx is damaged or cut short"):
        load("a.xlsx", as_xlsx(Data=ROWS)[:-200])


def test_a_far_cell_is_refused_before_it_fills_the_memory():
    data = as_xlsx(lambda book: book["Data"].cell(1_000_000, 16_000, "x"), Data=ROWS)
    with pytest.raises(TooLarge, match="spans more than"):
        load("a.xlsx", data)


def test_an_ods_cell_repeated_without_end_is_refused():
    cell = ods_cell("x", 'table:number-columns-repeated="16000"')
    with pytest.raises(Unreadable, match=r"a\.ods"):
        load(
            "a.ods", as_ods(f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>')
        )
