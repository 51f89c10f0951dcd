"""A sorted workbook is the person's own, with new columns."""

import base64
import io
import re

import pytest
import xlsxwriter
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

from app.export.answers import SortedTable, added_roles
from app.export.workbook import package
from app.export.workbook.editing import EditedWorkbook
from app.ingest.reading import read
from app.ingest.sources import bytes_source
from app.records.results import Ranked, Result
from tests.ingest.support import as_xlsx, as_zip, whole
from tests.sorting.support import ADDED, FILES, TEXTS, csv_rows, opened, parts, resaved
from tests.support.calls import upload

pytestmark = pytest.mark.filterwarnings("ignore:.*extension is not supported")  # by openpyxl

SHEET = "xl/worksheets/sheet1.xml"
DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
PLAIN = as_xlsx(Data=[["id", "text"], *enumerate(TEXTS)])


def looks(cell):
    return cell.value, cell.number_format, cell.font.b, cell.fill.fgColor.rgb, bool(cell.hyperlink)


def assert_kept(before, after):
    """Every cell, width and hidden column, and each part that need not change, byte for byte."""
    old, new = opened(before), opened(after)
    assert new.sheetnames == old.sheetnames
    for sheet in old:
        twin = new[sheet.title]
        cells = [cell for row in sheet.iter_rows() for cell in row if cell.value is not None]
        assert [looks(twin[cell.coordinate]) for cell in cells] == list(map(looks, cells))
        for letter, column in sheet.column_dimensions.items():
            kept = twin.column_dimensions[letter]
            assert (kept.width, kept.hidden) == (column.width, column.hidden)
    changed = {name for name, _ in parts(before).items() ^ parts(after).items()}
    assert changed <= {SHEET, "xl/styles.xml", "xl/workbook.xml", "xl/tables/table1.xml"}


def values(row):
    return [cell.value for cell in row]


def built(fill):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        fill(book, book.add_worksheet("Ann's & co"))
    return out.getvalue()


def rich(book, sheet):
    sheet.merge_range("B1:D1", "Tickets", book.add_format({"bold": True}))
    columns = [{"header": "text"}, {"header": "price"}, {"header": "twice", "formula": "=Table1[@[price]]*2"}]
    sheet.add_table("B3:D7", {"data": [[text, n] for n, text in enumerate(TEXTS)], "columns": columns})
    sheet.set_column("B:B", 50)
    sheet.data_validation("C4:C7", {"validate": "integer", "criteria": ">=", "value": 0})
    sheet.conditional_format("C4:C7", {"type": "data_bar", "data_bar_2010": True})
    sheet.insert_image("B10", "dot.png", {"image_data": io.BytesIO(base64.b64decode(DOT))})
    chart = book.add_chart({"type": "column"})
    chart.add_series({"values": [sheet.name, 3, 2, 6, 2]})
    sheet.insert_chart("B12", chart)


def test_formulas_formats_and_widths_stay(sort):
    data = (FILES / "sort-formulas.xlsx").read_bytes()
    back = sort("sort-formulas.xlsx", data)
    assert back.name == "sort-formulas-sorted.xlsx"
    assert_kept(data, back.data)
    sheet = opened(back.data)["Messages"]
    assert (sheet["F2"].value, values(sheet[1])[8:]) == ("=D2*(1+E2)", ADDED)
    assert (sheet["I2"].value, sheet["J2"].number_format) == ("Billing", "0%")
    assert sheet.auto_filter.ref == "A1:M13"
    assert b"'Messages'!$A$1:$M$13" in parts(back.data)["xl/workbook.xml"]


def test_titles_lookups_and_hidden_columns_stay(sort):
    data = (FILES / "sort-title-and-lookup.xlsx").read_bytes()
    back = sort("a.xlsx", data).data
    assert_kept(data, back)
    sheet = opened(back)["March"]
    assert (values(sheet[4])[5:], sheet["F1"].value, sheet.auto_filter.ref) == (ADDED, None, "A4:J16")
    assert [sheet.column_dimensions[letter].hidden for letter in "EFGHI"] == [True, False, False, False, True]


@pytest.mark.parametrize("name", ["a.xlsx", "a.csv"])
def test_unsure_rows_stand_out_and_can_be_filtered(by_api, name):
    data = PLAIN if name == "a.xlsx" else "\n".join(["id,text", *(f'1,"{text}"' for text in TEXTS)])
    sheet = opened(by_api(name, data, "xlsx").data).active
    unsure = [row for row in sheet.iter_rows(min_row=2) if row[4].value == "unsure"]
    assert len(unsure) > 0
    assert sheet.auto_filter.ref == "A1:G5"
    if name == "a.csv":
        assert [rule.formula for each in sheet.conditional_formatting for rule in each.rules] == [
            ['$E1="unsure"']
        ]
    else:
        assert [row for row in sheet.iter_rows(min_row=2) if row[2].fill.patternType == "solid"] == unsure


def test_a_table_takes_in_the_new_columns_and_everything_else_stays(by_api, tmp_path):
    data = built(rich)
    back = by_api("a.xlsx", data).data
    assert_kept(data, back)
    sheet = opened(back).active
    [table] = sheet.tables.values()
    assert (table.ref, table.autoFilter.ref, sheet.auto_filter.ref) == ("B3:I7", "B3:I7", None)
    assert table.column_names == values(sheet[3])[1:] == ["text", "price", "twice", *ADDED]
    before, after = (parts(each)[SHEET].partition(b"</sheetData>")[2] for each in (data, back))
    assert before == after

    theirs = parts(resaved(tmp_path, "a.xlsx", back, "xlsx"))
    assert {"xl/charts/chart1.xml", "xl/media/image1.png", "xl/tables/table1.xml"} <= theirs.keys()
    shown, shown_before = (csv_rows(resaved(tmp_path, "a.xlsx", each, "csv")) for each in (back, data))
    assert ([row[:4] for row in shown], shown[4][4]) == (shown_before, "Delivery")


def test_macros_stay(by_api, by_command):
    def with_macros(book, sheet):
        sheet.write_column("A1", ["text", *TEXTS])
        book.add_vba_project(io.BytesIO(b"the macros"), is_stream=True)

    for back in (by_api("a.xlsm", built(with_macros)), by_command("a.xlsm", built(with_macros))):
        assert (back.name, parts(back.data)["xl/vbaProject.bin"]) == ("a-sorted.xlsm", b"the macros")
    with pytest.raises(AssertionError, match=r"must end in \.xlsm"):
        by_command("a.xlsx", built(with_macros))


@pytest.mark.parametrize("data", [PLAIN, built(rich), as_xlsx(Data=[[text] for text in TEXTS])], ids=range(3))
def test_sorting_again_replaces_the_columns(by_api, client, data):
    once = by_api("a.xlsx", data).data
    assert parts(by_api("a.xlsx", once).data) == parts(once)
    client.put("/classifiers/desk/categories/Billing", json={"id": "Money"})
    old, new = opened(once).active, opened(by_api("a.xlsx", once).data).active
    assert new.dimensions == old.dimensions
    cells = {cell for row in new.values for cell in row}
    assert "Money" in cells
    assert "Billing" not in cells


def test_nothing_beside_the_table_is_overwritten(by_api):
    def beside(book):
        book.active["C1"], book.active["E3"] = "category", "=A3*2"  # it has no value yet
        book.active["H2"].number_format = "0.00"
        book.active.merge_cells("E4:F4")
        book.active.column_dimensions.group("G", "XFD", hidden=True)

    back = by_api("a.xlsx", as_xlsx(beside, Data=[["id", "text"], *enumerate(TEXTS)])).data
    sheet = opened(back).active
    assert values(sheet[1])[6:] == [
        "sortwell_category",
        "sortwell_likelihood",
        "sortwell_verdict",
        *ADDED[3:],
    ]
    assert (sheet["E3"].value, sheet["G2"].value) == ("=A3*2", "Billing")
    assert [sheet.column_dimensions[letter].hidden for letter in "GHIJKL"] == [False] * 3 + [True] * 3


def test_each_sheet_gets_its_own_results(by_job):
    sheets = {
        "May": [["text", "n"], [TEXTS[0], 1]],
        "Notes": [["Ask Ann"]],
        "June": [["id", "text"], [2, TEXTS[1]]],
    }
    data = as_xlsx(**sheets)
    book = opened(by_job("a.xlsx", data, sheet=["June", "May"]).data)
    assert [sheet["C2"].value for sheet in book] == ["Billing", None, "Delivery"]
    assert [sheet.auto_filter.ref for sheet in book] == ["A1:G2", None, "A1:G2"]
    assert [row[:5] for row in csv_rows(by_job("a.xlsx", data, "csv", sheet=["May", "June"]).data)] == [
        ["sheet", "text", "n", "id", "category"],
        ["May", TEXTS[0], "1", "", "Billing"],
        ["June", TEXTS[1], "", "2", "Delivery"],
    ]


def with_prefix(xml):
    return re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x=")


@pytest.mark.parametrize(
    "respell",
    [
        with_prefix,
        lambda xml: re.sub(r' r="\w+"', "", xml),
        lambda xml: xml.replace("<row", "\n  <row").replace("<c ", "\n<c ").replace("</row", "\n</row"),
        lambda xml: xml.replace("</row>", '<c r="Z9"/></row>').replace(
            "</sheetData>", '<row r="9"/></sheetData>'
        ),
    ],
    ids=["prefixed", "unnumbered", "indented", "empty cells"],
)
def test_other_programs_ways_of_writing_a_sheet(by_api, respell, monkeypatch):
    monkeypatch.setattr(package, "_BLOCK_BYTES", 7)
    files = parts(PLAIN)
    files[SHEET] = respell(files[SHEET].decode())
    if respell is with_prefix:
        files |= {name: respell(files[name].decode()) for name in ("xl/styles.xml", "xl/workbook.xml")}
    back = by_api("a.xlsx", as_zip(files))
    expected = list(opened(by_api("a.xlsx", PLAIN).data).active.values)
    assert not back.said
    assert [row[:7] for row in opened(back.data).active.values][:5] == expected


def as_xls():
    book, out = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Data")
    for row, text in enumerate(["text", *TEXTS]):
        sheet.write(row, 0, text)
    book.save(out)
    return out.getvalue()


def test_an_old_workbook_comes_back_as_a_new_sheet_with_a_notice(sort):
    back = sort("old.xls", as_xls())
    assert back.name == "old-sorted.xlsx"
    assert "came back as a new sheet" in back.said
    assert [row[0] for row in opened(back.data).active.values] == ["text", *TEXTS]


def test_so_does_any_other_that_cannot_be_edited_safely(by_api, tmp_path):
    files = parts(PLAIN)
    files[SHEET] = files[SHEET].replace(b"<row", b"<!-- <row> --><row")
    for name, data in [("a.xlsx", as_zip(files)), ("a.ods", resaved(tmp_path, "a.xlsx", PLAIN, "ods"))]:
        back = by_api(name, data)
        assert "came back as a new sheet" in back.said
        assert [row[1] for row in opened(back.data).active.values] == ["text", *TEXTS]


@pytest.mark.parametrize("name", ["default-agile.xlsx", "default-standard.xlsx", "default-rc4.xls"])
def test_so_does_one_with_the_password_that_excel_tries_by_itself(by_api, name):
    back = by_api(name, (FILES / "encrypted" / name).read_bytes())
    assert "came back as a new sheet" in back.said
    texts = [f"I was charged twice for order {number}" for number in range(1, 61)]
    assert [row[1] for row in opened(back.data).active.values] == ["text", *texts]


@pytest.mark.parametrize("name", ["secret-agile.xlsx", "secret-rc4.xls"])
def test_a_workbook_that_needs_a_password_is_refused(client, name):
    data = (FILES / "encrypted" / name).read_bytes()
    reply = upload(client, "/classifiers/desk/classify", data, name, format="xlsx")
    assert (reply.status_code, "protected by a password" in reply.json["detail"]) == (422, True)


@given(st.text(min_size=1) | st.sampled_from(["=1+1", "_x0041_", "</c></row>", " a "]))
def test_any_category_stays_text(name):
    [reading] = read([bytes_source("a.xlsx", PLAIN)], purpose="sort")
    table, result = whole(reading), Result("sure", [name], None, [Ranked(name, 0.5)])
    rows = [(number, cells, result) for number, cells in zip(table.rows, table.cells, strict=True)]
    out = io.BytesIO()
    tables = [SortedTable(reading.layout, reading.placement, {}, rows)]
    EditedWorkbook(io.BytesIO(PLAIN), tables, added_roles(False)).write(out)
    cell = opened(out.getvalue()).active["C2"]
    assert (unescape(cell.value), cell.data_type) == (name, "s")
