"""Sorted sheets."""

import csv
import io
import json
from datetime import datetime

import openpyxl

from app.export.answers import SortedTable, added_roles
from app.export.delimited import CsvStyle
from app.export.results import write_results
from app.export.sheets import write_sheet
from app.records.results import Ranked, Result
from app.records.sorted_files import Placement, Signature
from tests.ingest.support import as_xlsx, as_zip, load

SURE = Result("sure", ["billing"], None, [Ranked("billing", 0.987654), Ranked("bug", 0.01)])
NONE = Result("none", [], "empty", [])
THEIRS = Result("sure", ["a", "b"], None, [], source="person")
RULED = Result("sure", ["a"], None, [Ranked("a", 0.1)], source="rule")


def sorted_file(name, data, format, results):
    read, out = load(name, data, purpose="sort"), io.BytesIO()
    rows = zip(read.rows, read.cells, results, strict=True)
    table = SortedTable(read.layout, Placement(), {}, rows, Signature("desk"))
    write_results(out, format, [table], added_roles(False), CsvStyle())
    return out.getvalue()


def csv_rows(data):
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_the_rows_come_back_in_order_with_their_results():
    data = "id,text\n007,hello there\n-2,\n3,bye now\n4,ruled\n"
    assert csv_rows(sorted_file("a.csv", data, "csv", [SURE, NONE, THEIRS, RULED])) == [
        ["id", "text", "category", "likelihood", "verdict", "sortwell_guess", "sortwell_classifier"],
        ["007", "hello there", "billing", "0.9877", "sure", "billing", "desk"],
        ["-2", "", "", "", "none", "", "desk"],
        ["3", "bye now", "a | b", "", "yours", "a | b", "desk"],
        ["4", "ruled", "a", "", "rule", "a", "desk"],
    ]


def test_added_columns_never_overwrite():
    header, row = csv_rows(sorted_file("a.csv", "text,Category,sortwell_verdict\nhi,mine,x\n", "csv", [SURE]))
    assert dict(zip(header, row, strict=True)) == {
        "text": "hi",
        "Category": "mine",
        "sortwell_verdict": "x",
        "sortwell_category_2": "billing",
        "sortwell_likelihood_2": "0.9877",
        "sortwell_verdict_2": "sure",
        "sortwell_guess_2": "billing",
        "sortwell_classifier_2": "desk",
    }


def test_json_records_keep_their_shape():
    record = {"n": 1, "ticket": {"body": "hello there", "seen": [True]}}
    out = sorted_file("a.jsonl", json.dumps(record), "jsonl", [SURE])
    assert json.loads(out) == record | {
        "category": "billing",
        "likelihood": 0.9877,
        "verdict": "sure",
        "sortwell_guess": "billing",
        "sortwell_classifier": "desk",
    }


def test_a_workbook_keeps_its_numbers_and_dates():
    row = ["007", 5, 2.5, True, datetime(2024, 1, 2, 3, 4), "hello there"]
    data = as_xlsx(Data=[["id", "n", "price", "paid", "date", "text"], row])
    sheet = openpyxl.load_workbook(io.BytesIO(sorted_file("a.xlsx", data, "xlsx", [SURE]))).active
    assert [cell.value for cell in sheet[2]] == [*row, "billing", 0.9877, "sure", "billing", "desk"]


def test_documents_give_a_row_a_file_without_the_whole_text():
    data = as_zip({"a.txt": "word " * 1000, "b.pdf": "broken"})
    header, good, bad = csv_rows(sorted_file("a.zip", data, "csv", [SURE, NONE]))
    assert header[:7] == [
        "file",
        "beginning",
        "problem",
        "category",
        "likelihood",
        "verdict",
        "sortwell_guess",
    ]
    assert (good[0], len(good[1]), good[3]) == ("a.txt", 201, "billing")
    assert "b.pdf is damaged" in bad[2]


def test_no_cell_becomes_a_formula():
    cells = ["=SUM(A1)", "+A1", "-1+1", "@x", "\t=1", " =1", "{=1}"]
    out = io.BytesIO()
    write_sheet(out, "csv", cells, [cells])
    assert csv_rows(out.getvalue()) == [[f"'{cell}" for cell in cells[:-1]] + ["{=1}"]] * 2
    out = io.BytesIO()
    write_sheet(out, "xlsx", cells, [cells])
    for row in openpyxl.load_workbook(out).active:
        assert [(cell.value, cell.data_type) for cell in row] == [(cell, "s") for cell in cells]
