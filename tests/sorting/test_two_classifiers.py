"""Each classifier has its own columns in a sorted file, and learns only from those."""

import json

import pytest
from openpyxl.worksheet.table import Table

from tests.ingest.support import as_csv, as_xlsx
from tests.sorting.support import ADDED, TEXTS, csv_rows, opened, saved
from tests.support.calls import all_documents, upload

ROWS = [["id", "text"], *enumerate(TEXTS)]
NAME = 'Tone & "mood"'
SECOND = [f"{name} ({NAME})" for name in ADDED]
FILES = {
    "a.xlsx": as_xlsx(Data=ROWS),
    "a.csv": as_csv(ROWS),
    "a.jsonl": "\n".join(json.dumps({"id": n, "text": text}) for n, text in ROWS[1:]),
}


@pytest.fixture(autouse=True)
def tone(client):
    create(client, "tone", ["angry", "calm"], name=NAME)


def create(client, id, categories, **settings):
    client.post("/classifiers", json={"id": id, "algorithm": "linear", **settings})
    texts = ["my card was billed", "the parcel and the courier"]
    documents = [{"text": text, "category": name} for text, name in zip(texts, categories, strict=True)]
    assert client.post(f"/classifiers/{id}/documents", json=documents).status_code == 201


def sorted_by(client, name, data, *ids):
    for id in ids:
        reply = upload(client, f"/classifiers/{id}/classify", data, name, format="same")
        assert reply.status_code == 200, reply.text
        data = reply.data
    return data


def rows_of(name, data):
    if name.endswith("xlsx"):
        return [list(row) for row in opened(data).active.values]
    if name.endswith("csv"):
        return csv_rows(data)
    records = [json.loads(line) for line in data.splitlines()]
    return [list(records[0]), *(list(record.values()) for record in records)]


def labels_of(client, id):
    return {text: [*names] for text, names in all_documents(client, f"/classifiers/{id}") if text in TEXTS}


@pytest.mark.parametrize("name", FILES)
def test_both_sets_stand_and_each_classifier_replaces_its_own(client, name):
    once = sorted_by(client, name, FILES[name], "desk")
    twice = sorted_by(client, name, once, "tone")
    rows = rows_of(name, twice)
    assert [row[:7] for row in rows] == rows_of(name, once)
    assert (rows[0][7:], rows[1][7], rows[1][-1]) == (SECOND, "angry", "tone")

    client.put("/classifiers/tone", json={"name": "Renamed"})
    for id in ("desk", "tone"):
        client.post(f"/classifiers/{id}/documents", json={"text": TEXTS[0], "category": f"new in {id}"})
    again = rows_of(name, sorted_by(client, name, twice, "tone", "desk"))
    assert (again[0], again[1][2], again[1][7]) == (rows[0], "new in desk", "new in tone")


def test_classifiers_with_the_same_categories_are_told_apart(client):
    create(client, "twin", ["calm", "angry"])
    header, first, *_ = csv_rows(sorted_by(client, "a.csv", FILES["a.csv"], "tone", "twin", "tone", "twin"))
    assert (len(header), header[7], first[2], first[7]) == (12, "category (twin)", "angry", "calm")


def test_columns_that_name_no_classifier_belong_to_the_one_with_their_categories(client):
    older = as_csv(row[:6] for row in csv_rows(sorted_by(client, "a.csv", FILES["a.csv"], "desk")))
    assert csv_rows(sorted_by(client, "a.csv", older, "desk"))[0][2:] == ADDED
    assert csv_rows(sorted_by(client, "a.csv", older, "tone"))[0][2:] == ADDED[:4] + SECOND


@pytest.mark.parametrize("header", [True, False])
def test_each_learns_from_its_own_columns(client, header):
    data = as_xlsx(Data=[[text] for text in ["text"] * header + TEXTS])
    book = opened(sorted_by(client, "a.xlsx", data, "desk", "tone", "desk", "tone"))
    assert book.active.max_column == 11
    book.active[f"B{1 + header}"], book.active[f"G{2 + header}"] = "Praise", "worried"
    for id in ("desk", "tone"):
        assert upload(client, f"/classifiers/{id}/documents", saved(book), "a.xlsx").json["added"] == 1
    assert labels_of(client, "desk") == {TEXTS[0]: ["Praise"]}
    assert labels_of(client, "tone") == {TEXTS[1]: ["worried"]}


def test_the_corrections_of_another_classifier_are_taught_only_when_named(client):
    rows = csv_rows(sorted_by(client, "a.csv", FILES["a.csv"], "desk"))
    rows[1][2] = "Praise"
    refused = upload(client, "/classifiers/tone/documents", as_csv(rows))
    assert (refused.status_code, "not sorted by this classifier" in refused.json["detail"]) == (422, True)
    upload(client, "/classifiers/tone/documents", as_csv(rows), category_column="category")
    assert labels_of(client, "tone") == {TEXTS[0]: ["Praise"]}
    client.post("/classifiers", json={"id": "new"})
    assert upload(client, "/classifiers/new/documents", as_csv(rows)).json["added"] == 1


def test_both_sets_join_an_excel_table(client):
    book = opened(FILES["a.xlsx"])
    book.active.add_table(Table(displayName="Tickets", ref="A1:B5"))
    sheet = opened(sorted_by(client, "a.xlsx", saved(book), "desk", "tone")).active
    assert sheet.tables["Tickets"].column_names == ["id", "text", *ADDED, *SECOND]
