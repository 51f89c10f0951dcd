"""What the pages on the path from a file to its results promise, checked without a browser."""

import csv
import io
import re
from pathlib import Path

import pytest

import app.service.example
from app.service.imports.spellings import stray_spellings
from tests.support.calls import upload
from tests.support.piles import HTML, answer


def page(client, url):
    return client.get(url, headers=HTML, follow_redirects=True)


def test_a_classifier_opens_on_its_newest_file_or_else_on_try(client, pets):
    assert "Paste or type a text" in page(client, pets).text
    for name in ("march", "april"):
        file = upload(
            client, f"{pets}/files", f"text\nthe cat in {name}\nthe dog in {name}\n", f"{name}.csv"
        ).json
        for url in (pets, f"{pets}/split"):
            assert page(client, url).request.url == f"{file['href']}/results"
    shown = page(client, pets).text
    assert f'href="{pets}/review?file={file["id"]}"' in shown
    assert f'href="{pets}/try#text"' in shown
    assert "Paste or type a text" in page(client, f"{pets}/try").text
    files = page(client, f"{pets}/files").text
    assert "Only deleting a file erases it" in files
    assert f'href="{pets}" aria-current="page">Results' in files  # it outlasts the deletion of any file


def test_a_page_goes_on_with_the_spot_check_and_a_script_may_draw_another(client, pile):
    def start():
        return client.post(f"{pile}/checks", headers=HTML).location

    first = start()
    check = client.get(first).json
    answer(client, check, check["documents"][:15])
    assert "It needs 5 more answers" in page(client, pile).text
    assert all("Start a spot check" not in page(client, pile + each).text for each in ("", "/checks"))
    assert start() == first

    answer(client, check, check["documents"][15:25])
    assert "ready to report" in page(client, pile).text
    assert start() == first
    client.post(f"{pile}/categories", json={"id": "birds"})
    assert "look over your spot check" in page(client, pile).text
    assert start() == first

    assert client.post(f"{pile}/checks").status_code == 201
    assert len(client.get(f"{pile}/checks").json) == 2


def test_the_example_has_a_dated_file_and_a_check_whose_ranges_hold(client):
    made = client.post("/classifiers", json={"example": "results", "algorithm": "linear"}).json
    assert "model-labelled" in made["name"]
    [file] = client.get(f"{made['href']}/files").json
    [check] = client.get(f"{made['href']}/checks").json
    assert (check["answered"], check["size"], check["file_id"]) == (90, 90, file["id"])
    figures = client.get(f"{file['href']}/results?by=received").json
    assert len(figures["breakdown"]["groups"]) == 6
    with Path(app.service.example.__file__).with_name("example_messages.csv").open() as sheet:
        labels = [row["category"] for row in csv.DictReader(sheet)]
    assert figures["labelled"] == 90 < figures["documents"] == len(labels)
    for each in figures["categories"]:
        assert each["estimate"]["low"] <= labels.count(each["id"]) / len(labels) <= each["estimate"]["high"]


@pytest.mark.parametrize("name", ["   ", "\u00a0\t", "\u200b"])
def test_a_name_that_shows_nothing_gives_way_to_the_id(client, pets, name):
    assert client.put(pets, json={"name": name}).json["name"] == "c"
    assert "<bdi>c</bdi></a>" in page(client, "/").text


def test_the_jobs_of_others_do_not_push_a_colleagues_off_the_list(client, pets, monkeypatch):
    monkeypatch.setattr("app.web.views.jobs._LISTED", 2)
    key = {"Authorization": f"Bearer {client.post(f'{pets}/keys', json={}).json['key']}"}
    for name, headers in [("hers.csv", key), ("a.csv", {}), ("b.csv", {}), ("c.csv", {})]:
        form = {"file": (io.BytesIO(b"text\nthe cat purrs on the sofa\n"), name)}
        client.post(f"{pets}/classify", data=form, headers=HTML | headers)
    assert [job["name"] for job in client.get(f"{pets}/jobs", headers=key).json] == ["hers.csv"]


@pytest.mark.parametrize(
    ("rows", "known", "strays"),
    [
        (
            {"Billing": 30, "Biling": 2, "Bug report": 9, "bug_report": 1},
            [],
            {"Biling": "Billing", "bug_report": "Bug report"},
        ),
        ({"Refund": 40}, ["Refunds"], {"Refund": "Refunds"}),
        ({"Refund": 40, "Refunds": 30}, [], {}),
        ({"Refund": 1, "Refunds": 30}, ["Refund", "Refunds"], {}),
        ({"Active": 50, "Inactive": 2, "Import": 50, "Export": 2, "Female": 50, "Male": 2}, [], {}),
        ({"Priority 1": 50, "Priority 2": 2, "Pricing plan A": 50, "Pricing plan B": 2}, [], {}),
    ],
)
def test_only_a_rare_near_miss_is_a_stray_spelling(rows, known, strays):
    assert stray_spellings(rows, known) == strays


@pytest.mark.parametrize("fault", ["down", "trickles"])
def test_the_example_does_not_wait_for_an_encoder(hub, client, fault):
    hub.fault = fault
    made = client.post("/classifiers", data={"example": "results"}, headers=HTML)
    assert "a spot check of 90 texts" in page(client, made.location).text


@pytest.mark.parametrize(
    ("path", "marked"),
    [
        ("rules", ["Categories", "Rules"]),
        ("categories/cats", ["Categories", "List"]),
        ("models", ["Quality", "History"]),
        ("checks", ["Quality", "Spot checks"]),
    ],
)
def test_a_page_marks_its_place_among_the_tabs(client, pets, path, marked):
    page = client.get(f"{pets}/{path}", headers={"Accept": "text/html"}).text
    assert re.findall('aria-current="page">([^<]*)', page) == marked


def test_the_page_of_examples_lists_other_texts_only_when_asked(client, pets):
    client.post(f"{pets}/documents", json={"text": "a hamster runs"})
    for query, is_listed in (("", False), ("uncategorised=true", True), ("q=hamster", True)):
        page = client.get(f"{pets}/documents?{query}", headers={"Accept": "text/html"}).text
        assert ("a hamster runs" in page) == is_listed
    assert len(client.get(f"{pets}/documents").json) == 9


def test_a_category_has_the_colour_of_its_bar_in_the_list_and_on_its_rows(client, pile):
    for each in client.get(f"{pile}/results").json["categories"]:
        for path in ("categories", "results/texts"):
            page = client.get(f"{pile}/{path}", headers={"Accept": "text/html"}).text
            assert re.search(f'fill="{each["colour"]}"/></svg>(<bdi>)?{each["id"]}<', page)
