"""The new columns join the table that holds the texts, whatever stands beside it or under it."""

import io
from urllib.parse import unquote

import pytest
import xlsxwriter

from app.config import Config
from app.web.application import create_app
from tests.ingest.support import as_csv, with_part
from tests.sorting.support import ADDED, FILES, csv_rows, opened, parts, saved, sorted_and_filtered
from tests.support.calls import upload

C = "/classifiers/desk"
BESIDE, TOTALS = ((FILES / f"table-{name}.xlsx").read_bytes() for name in ("beside-lookup", "totals-row"))
ROWS = list(opened(TOTALS).active.values)[1:-1]
RIGHT = dict(zip([text for text, _ in ROWS], ["billing", "bug", "delivery"] * 4, strict=True))
BESIDES = ("Ask Ann", "a", "kind a")
RATES = [("Code", "Rate"), ("a", 1), ("b", 2)]


@pytest.fixture
def client(folder_url):
    client = create_app(Config(store=folder_url)).test_client()
    client.post("/classifiers", json={"id": "desk", "algorithm": "linear"})
    assert upload(client, f"{C}/documents", (FILES / "examples.csv").read_bytes()).json["added"] > 0
    return client


def book(*extras, table=False, left=0):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as workbook:
        sheet = workbook.add_worksheet("Ann's & co")
        for number, row in enumerate([("Text", "Amount"), *ROWS]):
            sheet.write_row(number, left, row)
        if table:
            sheet.add_table(0, left, 12, left + 1, {"columns": [{"header": "Text"}, {"header": "Amount"}]})
        for extra in extras:
            extra(sheet)
    return out.getvalue()


def cells(row, column, rows):
    return lambda sheet: [sheet.write_row(row + at, column, each) for at, each in enumerate(rows)]


def formula(cell, text, value=0):
    return lambda sheet: sheet.write_formula(cell, text, None, value)


def rates(area):
    return lambda sheet: sheet.add_table(
        area, {"data": RATES[1:], "columns": [{"header": n} for n in RATES[0]]}
    )


def merged_note(sheet):
    sheet.merge_range("D2:F4", "Ask Ann")
    sheet.set_column("D:D", 44)


def of_a_query(data):
    return with_part(
        data, "xl/tables/table1.xml", lambda xml: xml.replace(" ref=", ' tableType="queryTable" ref=', 1)
    )


NOTE, LOOKUP = cells(1, 3, [["Ask Ann"]]), cells(0, 3, RATES)
LONG_LIST = cells(0, 3, [["Category"], *([f"kind {letter}"] for letter in "abcdefghijklmnopqrst")])
# Each workbook, and what becomes of it.
CASES = {
    "plain": (book(), "joined"),
    "totals row": (TOTALS, "joined"),
    "total under a range": (
        book(cells(13, 0, [["Grand total"]]), formula("B14", "=SUM(B2:B13)", 78)),
        "joined",
    ),
    "bare sum under a gap": (book(formula("B15", "=SUM(B2:B13)", 78)), "joined"),
    "note under a table": (book(cells(14, 0, [["Exported from the desk by Ann"]]), table=True), "joined"),
    "table under a table": (book(rates("A16:B18"), table=True), "joined"),
    "far note": (book(cells(1, 9, [["Ask Ann"]]), table=True), "joined"),
    "far lookup": (book(rates("J1:K3")), "joined"),
    "lookup to the left": (book(cells(0, 0, RATES), left=3), "joined"),
    "note": (book(NOTE), "moved"),
    "note by a table": (book(NOTE, table=True), "moved"),
    "note against a table": (book(cells(0, 2, [["Ask Ann"]]), table=True), "moved"),
    "merged note": (book(merged_note), "moved"),
    "long list": (book(LONG_LIST, cells(13, 0, [["Total", 78]])), "moved"),
    "lookup table": (BESIDE, "copied"),
    "lookup table against a range": (book(rates("C1:D3")), "copied"),
    "looked up": (book(LOOKUP, formula("B2", '=VLOOKUP("a",$D:$E,2,0)', 1)), "copied"),
    "choices": (
        book(LOOKUP, lambda sheet: sheet.data_validation("B2", {"validate": "list", "source": "=$E$2:$E$3"})),
        "copied",
    ),
    "summary": (book(formula("D2", "=SUM(B:B)", 78), table=True), "copied"),
    "comment": (book(NOTE, lambda sheet: sheet.write_comment("D2", "Today")), "copied"),
    "query": (of_a_query(book(table=True)), "copied"),
}


def filled(sheet):
    return {(cell.row, cell.column): cell.value for row in sheet.iter_rows() for cell in row if cell.value}


def answers(sheet):
    """The text and category of each row that has one, and whether the row shows."""
    header = [str(cell.value).removeprefix("sortwell_") for cell in sheet[1]]
    text, category = header.index("Text"), header.index("category")
    return [
        (row[text].value, row[category].value, not sheet.row_dimensions[row[0].row].hidden)
        for row in sheet.iter_rows(min_row=2)
        if row[category].value
    ]


@pytest.mark.parametrize("name", CASES)
def test_the_columns_join_the_table_and_nothing_else_is_lost(by_api, name):
    data, outcome = CASES[name]
    back = by_api("a.xlsx", data)
    old, new = opened(data).active, opened(back.data)
    assert [row[:2] for row in answers(new.active)] == list(RIGHT.items())
    filter = new.active.auto_filter.ref or next(iter(new.active.tables.values())).autoFilter.ref
    assert filter == ("D1:J13" if name == "lookup to the left" else "A1:G13")
    said = unquote(back.said)
    assert ("has moved" in said, "new sheet" in said) == (outcome == "moved", outcome == "copied")
    shift = len(ADDED) * (outcome == "moved")
    expected = {(row, at + shift * (at > 2)): value for (row, at), value in filled(old).items()}
    assert expected.items() <= filled(new[old.title]).items()
    if outcome == "copied":
        assert filled(new[old.title]) == expected
        assert new[old.title].tables.items() == old.tables.items()
        assert not any(sheet.sheet_view.tabSelected for sheet in new if sheet is not new.active)
        assert list(new.active.values)[1][:2] == ROWS[0]
    assert parts(by_api("a.xlsx", back.data).data) == parts(back.data)


def test_every_answer_stays_with_its_text_when_libreoffice_sorts_and_filters(by_api, tmp_path):
    returned = {name: by_api("a.xlsx", data).data for name, (data, _) in CASES.items()}
    returned["new sheet"] = by_api("a.csv", as_csv([("Text", "Amount"), *ROWS, ("Total", 78)]), "xlsx").data
    expected = [(text, category, category == "bug") for text, category in sorted(RIGHT.items(), reverse=True)]
    for name, data in sorted_and_filtered(tmp_path, returned, "bug").items():
        before, after = opened(returned[name]).active, opened(data).active
        assert answers(after) == expected, name
        # What stands beside the table has not been sorted with it.
        others = {place: value for place, value in filled(before).items() if value in BESIDES}
        assert others.items() <= filled(after).items(), name


def test_a_totals_row_is_no_text_and_stays_the_tables_last(sort):
    back = sort("a.xlsx", TOTALS)
    sheet = opened(back.data).active
    assert (sheet.tables["Tickets"].ref, sheet.tables["Tickets"].autoFilter.ref) == ("A1:G14", "A1:G13")
    assert [cell.value for cell in sheet[14]] == ["Total", "=SUBTOTAL(109,[Amount])", *[None] * len(ADDED)]
    assert "not read as texts: row 14" in back.said


@pytest.mark.parametrize("name", ["totals row", "long list", "lookup table"])
def test_a_kept_file_counts_and_returns_the_same_rows(client, by_api, name):
    data, _ = CASES[name]
    kept = upload(client, f"{C}/files", data, "a.xlsx").json
    assert (kept["rows"], kept["summary"]["categories"]) == (12, {})
    assert parts(client.get(kept["download"]).data) == parts(by_api("a.xlsx", data).data)


@pytest.mark.parametrize("name", ["totals row", "long list", "lookup table"])
def test_a_correction_is_all_that_is_taught(client, by_api, name):
    returned = opened(by_api("a.xlsx", CASES[name][0]).data)
    returned.active["C2"] = "bug"
    summary = upload(client, f"{C}/documents", saved(returned), "a.xlsx").json
    assert (summary["rows"], summary["categories"]) == (1, {"bug": 1})


def test_a_moved_note_keeps_its_width_and_its_merge(by_api):
    old, new = (opened(data).active for data in (book(merged_note), by_api("a.xlsx", book(merged_note)).data))
    assert (str(new.merged_cells), new.column_dimensions["I"].width) == (
        "I2:K4",
        old.column_dimensions["D"].width,
    )


def test_a_note_that_another_sheet_refers_to_stays_and_each_sheet_gets_its_results(by_api):
    workbook = opened(book())
    for name in ("May", "June"):
        workbook.copy_worksheet(workbook.active).title = name
        workbook[name]["D2"] = "Ask Ann"
    workbook.create_sheet("May sorted")["A1"] = "=May!D2&June!D2"
    back = opened(by_api("a.xlsx", saved(workbook), sheet=["Ann's & co", "May", "June"]).data)
    assert back.sheetnames[3:] == ["May sorted", "May sorted 2", "June sorted"]
    assert [len(answers(back.worksheets[at])) for at in (0, 4, 5)] == [12] * 3
    assert not any(sheet.sheet_view.tabSelected for sheet in back)


def test_a_csv_file_keeps_its_totals_and_has_the_answers_against_its_table(by_api):
    rows = [
        ["Text", "Amount", "", "Code"],
        *([*row, "", "a" * (row[1] == 1)] for row in ROWS),
        ["Sum", 78, "", ""],
    ]
    header, first, *_, last = csv_rows(by_api("a.csv", as_csv(rows)).data)
    assert (header, first[2], first[-1]) == (["Text", "Amount", *ADDED, "", "Code"], "billing", "a")
    assert last == ["Sum", "78", *[""] * 7]
