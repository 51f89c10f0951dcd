"""A sorted sheet has each row's group and, on request, a 0/1 column for each category."""

import json

import pytest
from click.testing import CliRunner

from app.cli import main
from app.service.sorting import downloads
from tests.ingest.support import as_csv, as_xlsx
from tests.sorting.support import ADDED, csv_rows, opened, saved
from tests.support.calls import upload

C = "/classifiers/desk"
RULES = {"zebra": "Money > Refund", "okapi": "Money > Fees", "tapir": "Praise"}
ROWS = [["id", "text"], [1, "a zebra"], [2, "an okapi"], [3, "a tapir"], [4, ""], [5, "n/a"]]
FILES = {
    "a.xlsx": as_xlsx(Data=ROWS),
    "a.csv": as_csv(ROWS),
    "a.jsonl": "\n".join(json.dumps({"id": n, "text": text}) for n, text in ROWS[1:]),
}
MARKS = ["category: Money > Fees", "category: Money > Refund", "category: Praise"]


@pytest.fixture(autouse=True)
def grouped(client):
    client.delete(f"{C}/categories")
    client.post(
        f"{C}/documents", json=[{"text": f"the {word}", "category": to} for word, to in RULES.items()]
    )
    client.post(f"{C}/rules", json=[{"contains": word, "category": to} for word, to in RULES.items()])


def columns_of(name, data):
    if name.endswith("jsonl"):
        records = [json.loads(line) for line in data.splitlines()]
        rows = [list(records[0]), *(record.values() for record in records)]
    else:
        rows = opened(data).active.values if name.endswith("xlsx") else csv_rows(data)
    columns = [["" if cell is None else str(cell) for cell in column] for column in zip(*rows, strict=True)]
    assert len({column[0] for column in columns}) == len(columns)
    return {name: cells for name, *cells in columns}


@pytest.mark.parametrize("name", FILES)
def test_the_columns_come_back_once_however_often_the_file_is_sorted(by_api, name):
    first = by_api(name, FILES[name], indicators="true").data
    columns = columns_of(name, first)
    assert list(columns) == ["id", "text", "group", "group_verdict", *ADDED, *MARKS]
    assert columns["group"] == ["Money", "Money", "", "", ""]
    assert columns["group_verdict"] == ["rule", "rule", "none", "none", "none"]
    assert columns[MARKS[1]] == ["1", "0", "0", "", "0"]
    assert columns_of(name, by_api(name, first, indicators="true").data) == columns


def test_a_workbook_has_numbers_and_forgets_a_category_that_has_gone(client, by_api):
    first = by_api("a.xlsx", FILES["a.xlsx"], indicators="true").data
    assert [cell.value for cell in opened(first).active[2]][-3:] == [0, 1, 0]
    client.put(f"{C}/categories/Praise", json={"group": "Mood"})
    columns = columns_of("a.xlsx", by_api("a.xlsx", first, indicators="true").data)
    assert columns["category: Praise"] == [""] * 5
    assert columns["category: Mood > Praise"] == ["0", "0", "1", "", "0"]


def test_they_follow_a_correction_and_teach_nothing(client, by_api):
    book = opened(by_api("a.xlsx", FILES["a.xlsx"], indicators="true").data)
    book.active["E4"] = "money > fees"
    columns = columns_of("a.xlsx", by_api("a.xlsx", saved(book)).data)
    assert [columns[name][2] for name in ("group", "group_verdict", *MARKS)] == [
        "Money",
        "yours",
        "1",
        "0",
        "0",
    ]
    assert upload(client, f"{C}/documents", saved(book), "a.xlsx").json["categories"] == {"Money > Fees": 1}


@pytest.mark.parametrize("own", ["group", "Category: mine"])
@pytest.mark.parametrize("has_groups", [True, False])
def test_a_persons_own_column_is_never_taken_for_one(client, by_api, own, has_groups):
    for name in ("Money > Fees", "Money > Refund") * (not has_groups):
        client.put(f"{C}/categories/{name}", json={"group": ""})
    data = as_csv([["text", own], ["a zebra", "1"]])
    once = by_api("a.csv", data, text_column="text").data
    assert by_api("a.csv", once, text_column="text").data == once
    assert columns_of("a.csv", once)[own] == ["1"]


def test_a_sheet_without_a_header(client, by_api):
    data = as_xlsx(Data=[[f"this is about a {word}"] for word in RULES])
    once = by_api("a.xlsx", data).data
    assert next(opened(once).active.values)[1:4] == ("Money", "rule", "Money > Refund")
    assert list(opened(by_api("a.xlsx", once).data).active.values) == list(opened(once).active.values)
    refused = upload(client, f"{C}/classify", data, "a.xlsx", format="same", indicators="true")
    assert "no row of column names" in refused.json["detail"]


@pytest.mark.parametrize("small", [True, False])
def test_those_of_a_kept_file_add_up_to_its_results(client, monkeypatch, small):
    monkeypatch.setattr(downloads, "is_small", lambda ref: small)
    client.put(C, json={"multi_label": True})
    file = upload(client, f"{C}/files", as_csv([*ROWS, [6, "zebra, okapi and tapir"]]), "a.csv").json["href"]
    assert MARKS[0] not in columns_of("a.csv", client.get(f"{file}/download").data)
    columns = columns_of("a.csv", client.get(f"{file}/download?indicators=true").data)
    assert columns["group"][-1] == "Money"
    for each in client.get(f"{file}/results").json["categories"]:
        assert columns[f"category: {each['id']}"].count("1") == each["documents"] >= 2


def test_a_job_and_the_command_give_them(client, by_job, folder_url, tmp_path):
    expected = by_job("a.csv", FILES["a.csv"], indicators="true").data
    by_job("a.csv", FILES["a.csv"])
    assert client.get(f"{client.get(f'{C}/jobs').json[0]['href']}/result?indicators=true").data == expected
    arguments = ["classify", "desk", str(tmp_path / "a.csv"), "--indicators"]
    (tmp_path / "a.csv").write_bytes(expected)
    printed = CliRunner().invoke(main, arguments, env={"SORTWELL_STORE": folder_url}).stdout_bytes
    assert csv_rows(printed) == csv_rows(expected)
    assert list(columns_of("a.csv", expected))[-3:] == MARKS
    assert upload(client, f"{C}/classify", expected, "a.csv", indicators="true").status_code == 400
