"""The results of a kept file, of a sorted one, and of rows that were posted."""

import csv
import gzip
import io
import json
import time
from xml.etree import ElementTree

import openpyxl
import pytest
from click.testing import CliRunner

from app.cli import main
from app.config import Config
from app.service.sorting import parts
from app.service.table import opening
from app.web.application import create_app
from app.web.views import jobs
from tests.support.calls import upload

PAGE = {"Accept": "text/html"}
# The model takes every barking for a dog's, so it counts 60% dogs where there are 40%.
KINDS = [("the cat purrs", "cats")] * 2 + [("the dog barks", "dogs")] * 2 + [("the fox barks", None)]
ROWS = [
    {
        "text": f"{KINDS[n % 5][0]} {n}",
        "Region": ["North", "north ", "South", ""][n % 4],
        "sent": f"{n % 28 + 1}/{n // 100 + 1}/2026 10:{n % 60:02}",
        "paid": f"{n},50 €",
        "ticket": f"T-{n}",
    }
    for n in range(400)
]


def truth(text):
    return [name for start, name in dict(KINDS).items() if name and text.startswith(start)]


def sheet(rows):
    out = io.StringIO()
    writer = csv.DictWriter(out, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def sort(client, classifier, rows=ROWS, headers=None):
    data = {"file": (io.BytesIO(sheet(rows).encode()), "inbox.csv"), "text_column": "text", "format": "csv"}
    job = client.post(f"{classifier}/classify", data=data, headers=PAGE | (headers or {})).location
    while client.get(job, headers=headers).json["state"] == "running":
        time.sleep(0.02)
    return job


@pytest.fixture
def job(client, pets, monkeypatch):
    monkeypatch.setattr(parts, "PART_DOCUMENTS", 150)
    return sort(client, pets)


@pytest.fixture
def pile(client, pets):
    rows = [
        {"text": each["text"], "fields": {"Region": each["Region"], "ticket": each["ticket"]}}
        for each in ROWS
    ]
    client.post(f"{pets}/documents", json=rows)
    return pets


@pytest.fixture
def plain_pile(client, pets):
    """Without fields, as the file is read too."""
    client.post(f"{pets}/documents", json=[each["text"] for each in ROWS])
    return pets


@pytest.fixture
def file(client, pets):
    return (
        upload(client, f"{pets}/files", sheet(ROWS), "inbox.csv")
        .json["href"]
        .removeprefix("http://localhost")
    )


@pytest.fixture(params=["job", "pile", "file"])
def results(request):
    return f"{request.getfixturevalue(request.param)}/results"


def counts(figures, field="documents"):
    return {each["id"]: each[field] for each in (*figures["categories"], figures["none"])}


def rows_of(reply):
    return list(csv.DictReader(io.StringIO(reply.data.decode("utf-8-sig"))))


def pin(client, classifier):
    """So that a correction moves no other text."""
    client.put(f"{classifier}/pin", json={"model": client.post(f"{classifier}/train").json["model"]})


def check(client, classifier, size=100, **drawn):
    sample = client.post(f"{classifier}/checks", json={"size": size, "seed": 1, **drawn}).json
    answers = [{"id": each["id"], "categories": truth(each["text"])} for each in sample["documents"]]
    assert client.put(sample["href"], json={"answers": answers}).status_code == 200
    return sample


def test_the_counts_are_those_of_classifying_and_each_opens_its_texts(client, pets, results):
    answers = client.post(f"{pets}/classify", json=[each["text"] for each in ROWS]).json
    figures = client.get(results).json
    assert (figures["documents"], figures["check"]) == (400, None)
    for share in (*figures["categories"], figures["none"]):
        for standing in ("sure", "unsure", "none"):
            expected = [
                row["text"]
                for row, answer in zip(ROWS, answers, strict=True)
                if (answer["verdict"], answer["categories"])
                == (standing, [share["id"]] if share["id"] else [])
            ]
            assert share[standing] == len(expected)
            query = {"category": share["id"] or "(none)", "standing": standing, "limit": 1000}
            assert [
                each["text"] for each in client.get(f"{results}/texts", query_string=query).json
            ] == expected


def test_a_correction_counts_at_once_and_a_page_skips_no_text(client, pets, results):
    before = counts(client.get(results).json)
    pin(client, pets)
    page = client.get(f"{results}/texts?category=cats&limit=2")
    following = page.headers["Link"][1:].partition(">")[0]
    expected = client.get(following).json
    first, second = (f"{results}/texts/{each['row']}" for each in page.json)
    assert client.put(first, json={"categories": ["Lions"]}).json["standing"] == "labelled"
    client.put(second, json={"categories": []})
    assert client.get(following).json == expected
    after = client.get(results).json
    assert counts(after, "labelled") == {"cats": 0, "dogs": 0, "Lions": 1, None: 1}
    assert sum(counts(after).values()) == sum(before.values())
    assert client.put(first, json={"categories": ["dogs"], "shown": ["cats"]}).status_code == 412
    assert client.put(f"{results}/texts/9999", json={"categories": []}).status_code == 404
    assert client.put(f"{results}/texts/x", json={"categories": []}).status_code == 400


def test_the_download_has_the_corrections_and_follows_a_rename(client, pets, job):
    pin(client, pets)
    before = rows_of(client.get(f"{job}/result"))
    client.put(f"{job}/results/texts/304", json={"categories": ["foxes"]})
    client.put(f"{pets}/categories/cats", json={"id": "felines"})
    after = rows_of(client.get(f"{job}/result"))
    assert [after[304][name] for name in ("text", "category", "verdict")] == [
        ROWS[304]["text"],
        "foxes",
        "yours",
    ]
    del before[304], after[304]
    assert [each["category"] for each in after] == [
        each["category"].replace("cats", "felines") for each in before
    ]
    assert [each["paid"] for each in after] == [each["paid"] for each in before]
    assert "felines" in counts(client.get(f"{job}/results").json)
    assert len(client.get(f"{pets}/jobs").json) == 1


@pytest.mark.parametrize("name", ["felines", "dogs"], ids=["rename", "merge"])
def test_a_download_with_no_corrections_has_the_present_names(client, pets, job, name):
    client.post(f"{pets}/documents", json={"text": "a parrot talks", "category": "birds"})
    pin(client, pets)
    before = [each["category"] for each in rows_of(client.get(f"{job}/result"))]
    assert "cats" in before
    assert client.put(f"{pets}/categories/cats", json={"id": name}).status_code == 200
    after = [each["category"] for each in rows_of(client.get(f"{job}/result"))]
    assert after == [each.replace("cats", name) for each in before]


def test_a_spot_check_corrects_the_shares_however_much_the_model_learns_from_it(client, pets, results):
    assert counts(client.get(results).json)["dogs"] == 240
    *_, kind, id, _ = results.split("/")
    check(client, pets, **({kind.removesuffix("s"): id} if kind in ("jobs", "files") else {}))
    client.post(f"{pets}/train")
    figures = client.get(results).json
    assert figures["check"]["answered"] == 100
    estimates = counts(figures, "estimate")
    for name, share in {"cats": 0.4, "dogs": 0.4, None: 0.2}.items():
        assert estimates[name]["low"] <= share <= estimates[name]["high"]
    assert sum(each["value"] for each in estimates.values()) == pytest.approx(1, abs=1e-4)
    # The model of the draw was right about every cat, and could not tell a fox from a dog.
    widths = {name: each["high"] - each["low"] for name, each in estimates.items()}
    assert widths["cats"] < 0.09 < widths["dogs"] < 0.17
    assert float(rows_of(client.get(f"{results}?format=csv"))[-1]["low"]) == estimates[None]["low"]


def test_a_check_of_the_pile_serves_a_file_of_the_same_texts_and_no_other(client, plain_pile):
    pile = plain_pile
    id = check(client, pile)["id"]
    assert client.get(f"{sort(client, pile)}/results").json["check"]["id"] == id
    others = [each | {"text": f"new {each['text']}"} for each in ROWS[:50]]
    assert client.get(f"{sort(client, pile, ROWS + others)}/results").json["check"] is None
    client.post(f"{pile}/documents", json=[each["text"] for each in others])
    assert client.get(f"{pile}/results").json["check"] is None


def test_a_files_check_speaks_for_any_part_of_the_file_and_adds_no_rows(client, pets, job):
    client.post(f"{pets}/documents", json=[each["text"] for each in ROWS if "cat" in each["text"]])
    check(client, pets, job=job.rpartition("/")[2])
    part = client.get(f"{pets}/results").json
    assert (part["documents"], counts(part, "estimate")["cats"]["value"]) == (160, 1)
    assert 20 <= part["check"]["answered"] < 100
    client.post(f"{pets}/documents", json=[each["text"] for each in ROWS])
    assert client.get(f"{pets}/results").json["check"]["answered"] == 100


def test_a_pile_that_is_checked_whole_has_exact_shares(client, pile):
    check(client, pile, size=400)
    estimates = counts(client.get(f"{pile}/results").json, "estimate")
    assert estimates[None] == {"value": 0.2, "low": 0.2, "high": 0.2}


def test_the_labelled_texts_of_a_pile_still_count_after_a_move(client, pets, pile):
    check(client, pets, 30)
    client.post("/classifiers", json={"id": "copy", "algorithm": "linear"})
    exported = client.get(f"{pets}/export?format=sortwell").data
    upload(client, "/classifiers/copy/documents", exported, "pets.sortwell")
    here, there = (client.get(f"{each}/results").json for each in (pile, "/classifiers/copy"))
    assert (there["documents"], counts(there, "labelled")) == (here["documents"], counts(here, "labelled"))


def moved(client, classifier, id, edit=lambda manifest: None):
    first, _, rest = gzip.decompress(client.get(f"{classifier}/export?format=sortwell").data).partition(b"\n")
    edit((line := json.loads(first))["sortwell"])
    client.post("/classifiers", json={"id": id, "algorithm": "linear"})
    data = gzip.compress(json.dumps(line, separators=(",", ":")).encode() + b"\n" + rest)
    return upload(client, f"/classifiers/{id}/documents", data, "pets.sortwell")


@pytest.mark.parametrize("source", ["pile", "file"])
def test_a_check_corrects_the_shares_as_before_after_each_move(client, plain_pile, source):
    client.delete(client.get(f"{plain_pile}/documents?q=purrs").json[-1]["href"])
    drawn = {"job": sort(client, plain_pile).rpartition("/")[2]} if source == "file" else {}
    check(client, plain_pile, **drawn)
    here = client.get(f"{plain_pile}/results").json
    assert here["check"]["answered"] == 100
    for origin, id in ((plain_pile, "copy"), ("/classifiers/copy", "third")):
        assert moved(client, origin, id).status_code == 201
        there = client.get(f"/classifiers/{id}/results").json
        assert (there["check"], counts(there, "estimate")) == (here["check"], counts(here, "estimate"))


@pytest.mark.parametrize("fault", [{"labels": []}, {"packed_keys": "AAAA"}])
def test_an_export_with_a_faulty_frame_is_refused(client, plain_pile, fault):
    check(client, plain_pile, 30)
    id = client.get(f"{plain_pile}/results").json["check"]["id"]
    reply = moved(client, plain_pile, "copy", lambda manifest: manifest["frames"][id].update(fault))
    assert (reply.status_code, "frame" in reply.json["detail"]) == (400, True)


def test_a_damaged_frame_is_named_and_repaired(client, pile):
    check(client, pile, 30)
    assert client.get(f"{pile}/results").json["check"]
    catalog = client.application.extensions["sortwell"].catalog
    [ref] = catalog.read("c").head.memory.checks.values()
    catalog.store.put(ref.frame, catalog.store.get(ref.frame)[:-1])
    assert [each["object"] for each in client.delete(f"{pile}/damage").json] == [ref.frame]
    assert client.get(f"{pile}/damage").json == []


def test_a_checks_frame_outlives_the_clean_up(client, pile):
    check(client, pile)
    expected = counts(client.get(f"{pile}/results").json, "estimate")
    for days in (30, 31):
        client.application.extensions["sortwell"].sweep(time.time() + days * 86400, force=True)
    restarted = create_app(client.application.extensions["sortwell"].config).test_client()
    assert counts(restarted.get(f"{pile}/results").json, "estimate") == expected


def test_a_breakdown_by_values_ignores_letter_case(client, results):
    figures = client.get(f"{results}?by=region").json
    assert "ticket" not in [each["name"] for each in figures["columns"]]
    groups = figures["breakdown"]["groups"]
    assert [(each["value"], each["documents"]) for each in groups] == [
        ("North", 200),
        ("South", 100),
        ("(blank)", 100),
    ]
    assert groups[1]["categories"] == {"cats": 40, "dogs": 60}
    assert len(client.get(f"{results}/texts?by=Region&group=South&category=cats").json) == 40
    assert {"Region": "South", "category": "cats", "documents": "40", "share": "0.4"} in rows_of(
        client.get(f"{results}?by=Region&format=csv")
    )
    assert "Region" in client.get(f"{results}?by=nothing").json["detail"]


def test_a_breakdown_over_time_and_by_amounts(client, job):
    def groups(query):
        return [
            (each["value"], each["documents"])
            for each in client.get(f"{job}/results?{query}").json["breakdown"]["groups"]
        ]

    assert groups("by=sent") == [(f"2026-0{month}", 100) for month in range(1, 5)]
    assert groups("by=sent&period=quarter") == [("2026 Q1", 300), ("2026 Q2", 100)]
    assert groups("by=paid")[::5] == [("0,50 € to 66,50 €", 67), ("334,50 € to 399,50 €", 66)]


def test_dates_that_could_be_read_two_ways_are_asked_about(client, pets):
    results = f"{sort(client, pets, ROWS[:12])}/results?by=sent"
    refusal = client.get(results)
    assert (refusal.status_code, refusal.json["options"]) == (422, ["dates"])
    assert "Month first" in client.get(results, headers=PAGE).text
    assert len(client.get(f"{results}&dates=mdy").json["breakdown"]["groups"]) == 12


def test_the_piles_examples_are_left_out_unless_asked_for_or_alone(client, pets):
    assert client.get(f"{pets}/results").json["labelled"] == 8
    assert ">8 rows in all</h2>" in client.get(f"{pets}/results", headers=PAGE).text
    client.post(f"{pets}/documents", json=["a cat purrs", "a dog barks"])
    figures = client.get(f"{pets}/results").json
    assert (figures["documents"], figures["examples"]) == (2, 8)
    assert client.get(f"{pets}/results?examples=true").json["documents"] == 10


def test_several_categories_a_text_and_blank_rows(client, pets):
    client.put(pets, json={"multi_label": True})
    job = sort(client, pets, [*ROWS[:4], ROWS[4] | {"text": ""}])
    client.put(f"{job}/results/texts/0", json={"categories": ["cats", "dogs"]})
    figures = client.get(f"{job}/results").json
    assert (figures["documents"], figures["blank"], figures["labelled"]) == (4, 1, 1)
    assert counts(figures, "labelled") == {"cats": 1, "dogs": 1, None: 0}


def test_deleted_text_is_never_shown(client, pile, monkeypatch):
    secret = {"id": "s", "text": "a secret cat purrs", "fields": {"Region": "Hush"}}
    client.post(f"{pile}/documents", json=secret)
    assert "Hush" in client.get(f"{pile}/results?by=Region").text
    client.delete(f"{pile}/documents/s")
    client.post(f"{pile}/documents", json={"text": "a new kitten", "category": "cats"})
    monkeypatch.setattr(opening, "_AT_ONCE", 0)
    monkeypatch.setattr(client.application.extensions["sortwell"].runners, "dispatch", lambda ticket: None)
    monkeypatch.setattr(jobs, "_PAGE_WAIT_SECONDS", 0)
    monkeypatch.setattr(jobs, "_SCRIPT_WAIT_SECONDS", 0)
    stale = client.get(f"{pile}/results?by=Region", headers=PAGE).text
    assert "Counting again" in stale
    assert "400 rows" in stale
    assert "Hush" not in stale
    assert "secret" not in client.get(f"{pile}/results/texts?format=csv").text
    assert client.get(f"{pile}/results").status_code == 202


def test_a_deleted_text_leaves_a_sorted_files_figures_and_withholds_its_download(client, pets, job):
    client.put(f"{job}/results/texts/0", json={"categories": ["cats"]})
    client.delete(client.get(f"{pets}/documents?order=newest").json[0]["href"])
    figures = client.get(f"{job}/results").json
    assert (figures["documents"], figures["deleted"]) == (399, 1)
    assert client.get(f"{job}/results/texts").json[0]["row"] == 1
    assert client.get(f"{job}/result").status_code == 404


def test_a_classify_key_sees_its_own_file_and_nothing_that_people_said(client, pets, job, folder_url):
    key = {"Authorization": "Bearer " + client.post(f"{pets}/keys", json={"scope": "classify"}).json["key"]}
    guarded = create_app(Config(store=folder_url, password="secret")).test_client()
    own = sort(guarded, pets, headers=key)
    check(client, pets, job=own.rpartition("/")[2])
    figures = guarded.get(f"{own}/results", headers=key).json
    assert (figures["documents"], figures["labelled"], figures["check"]) == (400, 0, None)
    assert "yours" not in guarded.get(f"{own}/result", headers=key).text
    assert guarded.get(f"{own}/results", headers=key | PAGE).status_code == 200
    for url, status in ((job, 404), (pets, 403)):
        for page in ("results", "results/texts"):
            assert guarded.get(f"{url}/{page}", headers=key).status_code == status


def test_names_stay_text_in_the_picture_and_the_sheets(client, pets):
    hostile = "=1+1<script>\x01"
    job = sort(client, pets, [each | {"Region": hostile} for each in ROWS[:30]])
    client.put(f"{job}/results/texts/0", json={"categories": ["=2+2<b>"]})
    for query in ("", "&by=Region", "&by=sent"):
        picture = ElementTree.fromstring(client.get(f"{job}/results?format=svg{query}").data)
        assert "=2+2<b>" in list(picture.itertext())
    book = openpyxl.load_workbook(io.BytesIO(client.get(f"{job}/results?format=xlsx&by=Region").data))
    assert {cell.data_type for row in book.active for cell in row} == {"s", "n"}
    assert "'=2+2<b>" in client.get(f"{job}/results?format=csv").text


def test_adding_the_downloaded_pile_again_teaches_no_guess(client, pile):
    sorted_pile = client.get(f"{pile}/results/texts?format=csv")
    assert len(rows_of(sorted_pile)) == 400
    upload(client, f"{pile}/documents", sorted_pile.text, "pile.csv")
    assert client.get(pile).json["uncategorised"] == 400
    assert client.get(pile).json["documents"] == 408


def test_the_command_line_gives_the_same_figures(client, plain_pile, folder_url, tmp_path):
    pile = plain_pile

    def run(*arguments):
        result = CliRunner().invoke(main, ["results", "c", *arguments], env={"SORTWELL_STORE": folder_url})
        assert result.exit_code == 0, result.output
        return result.stdout

    check(client, pile)
    assert json.loads(run("--json")) == client.get(f"{pile}/results").json
    (tmp_path / "inbox.csv").write_text(sheet(ROWS), "utf-8")
    file = [str(tmp_path / "inbox.csv"), "--text-column", "text", "--by", "sent"]
    assert json.loads(run(*file, "--json")) == client.get(f"{sort(client, pile)}/results?by=sent").json
    assert "95% range" in run(*file, "-o", str(tmp_path / "chart.svg"))
    assert ">Mar<" in (tmp_path / "chart.svg").read_text()
