"""Spreadsheets."""

from datetime import date

import pytest

from app.errors import Invalid, Unreadable
from app.ingest.reading import read
from app.ingest.sources import bytes_source
from tests.ingest.support import PAIRS, as_ods, as_xls, as_xlsx, load, ods_rows, with_part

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
    march, april = read([bytes_source("a.xlsx", data)])
    assert "“March” or “April”" in march.layout.doubts["sheet"]
    assert april.layout.sheets_read == ["March", "April"]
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


def test_ods_with_the_empty_rows_that_libreoffice_adds():
    empty = '<table:table-cell table:number-columns-repeated="16384"/>'
    rest = f'<table:table-row table:number-rows-repeated="1048000">{empty}</table:table-row>'
    assert load("a.ods", as_ods(ods_rows(ROWS) + rest)).pairs == PAIRS


def test_xls():
    assert load("a.xls", as_xls(ROWS)).pairs == PAIRS


def test_a_truncated_workbook_is_named():
    with pytest.raises(Unreadable, match=r"a\.xlsx is damaged or cut short"):
        load("a.xlsx", as_xlsx(Data=ROWS)[:-200])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('ref="A1:B5"', 'ref="A1:XFD1048576"'),
        ("</sheetData>", '<row r="1048576"><c r="XFD1048576" s="0"/></row></sheetData>'),
        (' r="B2"', ""),
    ],
    ids=["declared size", "formatted cell", "cell with no address"],
)
def test_only_filled_cells_make_a_sheet_large(old, new):
    data = with_part(as_xlsx(Data=ROWS), "xl/worksheets/sheet1.xml", lambda xml: xml.replace(old, new))
    assert load("a.xlsx", data).pairs == PAIRS
