"""A code frame brings categories with their definitions and groups, and no texts."""

import json
from pathlib import Path

import pytest
import sortwell
from click.testing import CliRunner

from app.cli import main
from app.config import Config
from app.web.application import create_app
from app.web.views import imports
from tests.ingest.support import as_csv, as_xlsx
from tests.support.calls import upload

C = "/classifiers/c"
CODEBOOK = Path(__file__).parents[1] / "ingest" / "files" / "codebook.csv"
FRAME = [
    ["Group", "Code", "Definition"],
    ["Pay", "Wages", "Money"],
    ["Pay", "Pension", ""],
    ["", "Tools", "Kit"],
]
READ = {"Pay > Wages": "Money", "Pay > Pension": "", "Tools": "Kit"}


@pytest.fixture
def client(folder_url):
    client = create_app(Config(store=folder_url)).test_client()
    client.post("/classifiers", json={"id": "c", "algorithm": "linear"})
    return client


def described(client):
    return {each["id"]: each["description"] for each in client.get(f"{C}/categories").json}


@pytest.mark.parametrize("route", ["categories", "documents", "files"])
@pytest.mark.parametrize("small", [imports._SMALL_BYTES, 0])
def test_a_plain_one_needs_no_option(client, monkeypatch, route, small):
    monkeypatch.setattr(imports, "_SMALL_BYTES", small)
    summary = upload(client, f"{C}/{route}", CODEBOOK.read_bytes()).json
    assert summary["defined"] == ["Pay", "Workload", "Management", "Tools", "Growth"]
    assert described(client)["Pay"] == "Wages, bonuses and pensions"
    assert client.get(f"{C}/documents").json == client.get(f"{C}/files").json == []


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (FRAME, READ),
        ([row[::-1] for row in FRAME], READ),
        (
            [["Code", "Label", "Description"], [1, "Pay", "Money"], [2, "Tools", ""]],
            {"Pay": "Money", "Tools": ""},
        ),
        (
            [
                ["Theme", "Code", "Definition"],
                ["A", "", ""],
                ["", "Other", "x"],
                ["B", "Other", "y"],
                ["", "Z", ""],
            ],
            {"A > Other": "x", "B > Other": "y", "B > Z": ""},
        ),
    ],
)
def test_shapes_that_are_recognised(client, rows, expected):
    upload(client, f"{C}/documents", as_xlsx(Codes=rows), "a.xlsx")
    assert described(client) == expected


@pytest.mark.parametrize(
    ("rows", "fields", "expected"),
    [
        ([["Pay"], ["Tools"]], {}, {"Pay": "", "Tools": ""}),
        ([["Code"], ["Pay"], ["Tools"]], {}, {"Pay": "", "Tools": ""}),
        (
            [["Pay", "what we earn here"], ["Tools", "what we use"]],
            {"header": "false"},
            {"Pay": "what we earn here", "Tools": "what we use"},
        ),
        (
            [["a", "b", "c"], *FRAME[1:]],
            {"header": "true", "category_column": ["a", "b"], "text_column": "c"},
            READ,
        ),
    ],
)
def test_shapes_that_must_be_asked_for(client, rows, fields, expected):
    upload(client, f"{C}/categories", as_csv(rows), **fields)
    assert described(client) == expected


@pytest.mark.parametrize(
    ("rows", "fields"),
    [
        ([["Description", "Category"], ["Bought a new desk", "Office"], ["A train to Leeds", "Travel"]], {}),
        ([["Category", "Description"], ["Office", "Bought a new desk"], ["Office", "And a lamp too"]], {}),
        ([["Code", "Description"], ["A100", "A desk made of oak"], ["A101", "A lamp made of brass"]], {}),
        (
            [
                ["Category", "Description", "Sum"],
                ["Office", "A new desk", 90],
                ["Travel", "A bus to York", 7],
            ],
            {},
        ),
        ([["Name", "Description"], ["Desk", "A desk made of oak"], ["Lamp", "A lamp made of brass"]], {}),
        (
            [["Code", "Definition"], ["Pay", "What we earn"], ["Tools", "What we use"]],
            {"code_frame": "false"},
        ),
    ],
)
def test_texts_stay_texts(client, rows, fields):
    assert upload(client, f"{C}/documents", as_csv(rows), guess="true", **fields).json["added"] == 2


def test_it_describes_and_groups_what_is_there_until_it_is_undone(client):
    client.post(
        f"{C}/categories",
        json=[{"id": "wages", "description": "old"}, {"id": "Pension", "description": "kept"}],
    )
    client.post(f"{C}/documents", json={"text": "too little", "category": "wages"})
    before, reply = described(client), upload(client, f"{C}/categories", as_csv(FRAME))
    assert described(client) == READ | {"Pay > Pension": "kept"}
    assert client.get(f"{C}/categories/Pay > Wages").json["documents"] == 1
    redo = client.delete(reply.location).json["redo"]
    assert described(client) == before
    client.delete(redo)
    assert described(client) == READ | {"Pay > Pension": "kept"}
    client.put(f"{C}/categories/Pay > Wages", json={"description": "later"})
    client.delete(reply.location)
    assert described(client) == before | {"wages": "later"}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (["Pay", "Wages", "Else"], "another definition in row 2"),
        (["", "", "Lost"], "no name"),
        (["", "Long", "x" * 1001], "too long"),
    ],
)
def test_a_faulty_row_refuses_it_all(client, row, cause):
    detail = upload(client, f"{C}/categories", as_csv([*FRAME, row])).json["detail"]
    assert "row 5" in detail
    assert cause in detail
    assert described(client) == {}


def test_only_those_who_manage_may_import_one(client):
    key = client.post(f"{C}/keys", json={"scope": "teach"}).json["key"]
    reply = upload(client, f"{C}/documents", as_csv(FRAME), headers={"Authorization": f"Bearer {key}"})
    assert (reply.status_code, described(client)) == (403, {})


def test_a_workbook_with_answers_and_codes(client):
    answers = [["Answer"], ["The pay is far too low"], ["My laptop is much too slow"]]
    book = as_xlsx(Codes=FRAME, Answers=answers)
    assert upload(client, f"{C}/files", book, "a.xlsx").json["rows"] == 2
    assert described(client) == {}
    upload(client, f"{C}/categories", book, "a.xlsx")
    assert described(client) == READ
    both = upload(client, f"{C}/files", book, "a.xlsx", sheet="*").json
    assert (both["rows"], both["summary"]["defined"]) == (2, list(READ))
    client.post(f"{C}/documents", json=[{"text": name, "category": name} for name in READ])
    assert len(client.get(f"{both['href']}/download?format=csv").text.splitlines()) == 3


def test_the_command_line_and_python(folder_url, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(main, arguments, env={"SORTWELL_STORE": folder_url}).stdout

    path = tmp_path / "frame.xlsx"
    path.write_bytes(as_xlsx(Codes=FRAME))
    assert sortwell.read_code_frame(path) == READ
    assert "3 categories" in run("train", "c", str(path), "--algorithm", "linear")
    assert run("categories", "c") == "Pay\n  Pension (0)\n  Wages (0): Money\nTools (0): Kit\n"
    moved = run("categories", "c", "--move", "Tools", "pay", "--json").splitlines()
    assert [json.loads(line)["id"] for line in moved] == ["Pay > Pension", "Pay > Tools", "Pay > Wages"]
