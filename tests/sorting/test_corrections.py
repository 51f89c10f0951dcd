"""A sorted file that is dropped back teaches the person's corrections, and none of the model's guesses."""

import re

import pytest

from tests.ingest.support import as_csv, as_xlsx
from tests.sorting.support import FILES, TEXTS, csv_rows, opened, resaved, saved
from tests.support.calls import all_documents, upload

C = "/classifiers/desk"
ROWS = [["id", "text"], *enumerate(TEXTS)]


def examples(client):
    return {(text, *categories) for text, categories in all_documents(client, C)}


def taught(client, name, data, **fields):
    before = examples(client)
    reply = upload(client, f"{C}/documents", data, name, **fields)
    assert reply.status_code == 201, reply.text
    return examples(client) - before


@pytest.mark.parametrize("format", ["xlsx", "csv", "ods", "xls"])
def test_after_a_spreadsheet_has_saved_it(by_api, client, tmp_path, format):
    book = opened(by_api("a.xlsx", as_xlsx(Data=ROWS)).data)
    book.active["C3"], book.active["C5"] = "Billing", "Praise"
    data = resaved(tmp_path, "a.xlsx", saved(book), format)
    assert taught(client, f"a.{format}", data) == {(TEXTS[1], "Billing"), (TEXTS[3], "Praise")}


@pytest.mark.parametrize("fields", [{}, {"text_column": "text", "category_column": "category"}])
def test_after_rows_and_columns_have_been_moved(by_api, client, fields):
    header, *rows = csv_rows(by_api("a.csv", as_csv([*ROWS, [9, "=my refund"]])).data)
    rows[0][2], rows[1][2], rows[4][2] = f" {rows[0][2].upper()}", "Praise", "Praise"
    added = [10, "A row typed in later", "Billing", "", "", "", ""]
    data = as_csv(row[::-1] for row in [header, added, *reversed(rows)])
    expected = {(TEXTS[1], "Praise"), ("=my refund", "Praise"), (added[1], "Billing")}
    assert taught(client, "a.csv", data, **fields) == expected


def test_a_column_of_the_persons_own_named_category_is_left_alone(by_api, client):
    rows = csv_rows(by_api("a.csv", as_csv([["text", "category"], *((text, "old") for text in TEXTS)])).data)
    rows[1][2] = "Praise"
    assert taught(client, "a.csv", as_csv(rows)) == {(TEXTS[0], "Praise")}


def test_a_sheet_with_no_header(by_api, client):
    book = opened(by_api("a.xlsx", as_xlsx(Data=[[text] for text in TEXTS])).data)
    book.active["B1"] = "Praise"
    assert taught(client, "a.xlsx", saved(book)) == {(TEXTS[0], "Praise")}


@pytest.mark.parametrize(
    "width", [7, 6, 5], ids=["as it came", "with no classifier", "as release 0.1 wrote it"]
)
def test_with_no_corrections_nothing_is_taught(by_api, client, width):
    rows = csv_rows(by_api("a.csv", as_csv(ROWS)).data)
    reply = upload(client, f"{C}/documents", as_csv(row[:width] for row in rows))
    assert reply.status_code == 422
    assert "only the rows whose category has been changed" in reply.json["detail"]
    assert len(taught(client, "a.csv", as_csv(row[:4] + row[6:width] for row in rows))) == len(TEXTS)


def test_several_categories(by_api, client):
    client.put(C, json={"algorithm": "linear", "multi_label": True})
    rows = csv_rows(by_api("a.csv", as_csv(ROWS)).data)
    assert rows[0][2:7] == ["category", "likelihood", "verdict", "to_check", "sortwell_guess"]
    rows[1][2], rows[2][2], rows[2][6] = "Billing | Praise", "b | a", "a | b"
    assert taught(client, "a.csv", as_csv(rows)) == {(TEXTS[0], "Billing", "Praise")}


def test_a_correction_replaces_an_earlier_category_until_it_is_undone(by_api, client):
    taught(client, "old.csv", as_csv([["text", "category"], [TEXTS[0], "Billing"]]))
    rows = csv_rows(by_api("a.csv", as_csv(ROWS)).data)
    assert rows[1][4] == "yours"
    before, rows[1][2] = examples(client), "Praise"
    summary = upload(client, f"{C}/documents", as_csv(rows)).json
    assert (summary["rows"], summary["added"]) == (1, 1)
    assert examples(client) ^ before == {(TEXTS[0], "Billing"), (TEXTS[0], "Praise")}
    assert taught(client, "a.csv", as_csv(rows)) == set()
    for change in client.get(f"{C}/imports").json[:2]:
        client.delete(change["href"])
    assert examples(client) == before


def test_the_sorted_sheets_are_found_among_the_others(by_api, client):
    longer = [["text", "category"], *([f"An older ticket {n}", "ab"[n % 2]] for n in range(100))]
    data = as_xlsx(Old=longer, May=ROWS[:3], June=[["n", "text"], *ROWS[3:]])
    once = by_api("a.xlsx", data, sheet=["May", "June"]).data
    book = opened(by_api("a.xlsx", once).data)
    assert [sheet.max_column for sheet in book] == [2, 7, 7]
    book["May"]["C2"], book["June"]["C3"] = "Praise", "Praise"
    assert taught(client, "a.xlsx", saved(book)) == {(TEXTS[0], "Praise"), (TEXTS[3], "Praise")}


@pytest.mark.parametrize("name", ["qualtrics.csv", "surveymonkey.csv"])
def test_a_survey_with_several_header_rows(by_api, client, name):
    data = next(FILES.parents[1].rglob(name)).read_bytes()
    own, once = csv_rows(data), by_api(name, data).data
    rows = csv_rows(once)
    assert [row[: len(own[0])] for row in rows] == own
    assert by_api(name, once).data == once
    rows[-1][len(own[0])] = "Praise"
    [(text, category)] = taught(client, name, as_csv(rows))
    assert (text in own[-1], category) == (True, "Praise")


def corrected(by_api, *typed, without=()):
    """A sorted sheet with these categories typed into its first rows."""
    rows = csv_rows(by_api("a.csv", as_csv(ROWS)).data)
    for row, cell in zip(rows[1:], typed, strict=False):
        row[2] = cell
    return as_csv(
        [cell for name, cell in zip(rows[0], row, strict=True) if name not in without] for row in rows
    )


def test_a_classifier_with_one_category_a_text_takes_a_correction_whole(by_api, client):
    data = corrected(by_api, "Billing | Praise")
    assert taught(client, "a.csv", data) == {(TEXTS[0], "Billing | Praise")}
    client.delete(client.get(f"{C}/imports").json[0]["href"])
    assert taught(client, "a.csv", data, multi_label="true") == {(TEXTS[0], "Billing", "Praise")}


@pytest.mark.parametrize("setting", [True, None])
@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("in | OUT", ["In | out"]),
        ("Billing | In | out", ["Billing", "In | out"]),
        ("In | outer", ["In", "outer"]),
        ("Late, lost", ["Late, lost"]),
    ],
)
def test_the_name_of_a_category_is_never_split(by_api, client, setting, typed, meant):
    client.put(C, json={"algorithm": "linear", "multi_label": setting})
    client.post(f"{C}/documents", json={"text": "A parcel", "categories": ["In | out", "Late, lost"]})
    assert taught(client, "a.csv", corrected(by_api, typed, without=["to_check"])) == {(TEXTS[0], *meant)}


def label_of(client, text):
    [label] = (label for each, *label in examples(client) if each == text)
    return label


def correct_on_a_page(client, text, category):
    [document] = client.get(f"{C}/documents", query_string={"q": text}).json
    assert client.put(document["href"], json={"category": category}).status_code == 200


def test_the_newest_correction_holds_though_the_text_has_had_that_category(by_api, client):
    client.post(f"{C}/documents", json={"text": TEXTS[0], "category": "Praise"})
    correct_on_a_page(client, TEXTS[0], "Billing")
    for category in ["Praise", "Billing", "Praise", "(none)", "Praise"]:
        assert upload(client, f"{C}/documents", corrected(by_api, category)).json["added"] == 1
        assert label_of(client, TEXTS[0]) == [category] * (category != "(none)")
    client.delete(client.get(f"{C}/imports").json[0]["href"])
    assert label_of(client, TEXTS[0]) == []


def test_an_old_corrected_file_undoes_no_later_correction(by_api, client):
    old = corrected(by_api, "Praise")
    taught(client, "a.csv", old)
    correct_on_a_page(client, TEXTS[0], "Later")
    assert taught(client, "a.csv", old) == set()


def test_sorting_a_corrected_file_keeps_the_corrections_and_says_so(sort, by_api, client):
    book = opened(by_api("a.xlsx", as_xlsx(Data=[*ROWS, [4, TEXTS[1]]])).data)
    guess = book.active["C3"].value
    book.active["C2"], book.active["C3"] = "Praise", "(none)"
    back = sort("a.xlsx", saved(book))
    rows = [*opened(back.data).active.values]
    assert [rows[1][2:5], rows[2][2:6]] == [("Praise", None, "yours"), ("(none)", None, "yours", guess)]
    assert rows[5][2] == guess
    assert "Corrections in this file: 2." in back.said
    assert taught(client, "a.xlsx", back.data) == {(TEXTS[0], "Praise"), (TEXTS[1],)}
    assert "Corrections in this file" not in sort("a.xlsx", back.data).said


def test_a_script_and_a_page_are_offered_the_corrections(by_api, client):
    data, page = corrected(by_api, "Praise"), {"Accept": "text/html"}
    first, second, *_ = upload(client, f"{C}/classify", data).json
    assert first["correction"] == {"categories": ["Praise"], "guess": first["categories"]}
    assert "correction" not in second
    preview = upload(client, f"{C}/uploads", data, headers=page, purpose="sort").location
    assert client.get(preview).json["corrections"] == 1
    offer = re.search(r'href="([^"]+)">Learn the corrections', client.get(preview, headers=page).text)[1]
    assert [each["id"] for each in client.get(offer).json["categories"]] == ["Praise"]
