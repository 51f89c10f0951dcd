"""Kept files: what is kept, who may read it, and what adding one again or deleting it does."""

import gzip
import io
import json
import time
import zipfile

import openpyxl
import pytest
from click.testing import CliRunner

from app.cli import main
from app.config import Config
from app.records import limits
from app.repository import files
from app.service.sorting import downloads, parts
from app.web.application import create_app
from app.web.views import imports
from tests.support.calls import upload
from tests.web.test_results import ROWS, counts, rows_of, sheet

LABELLED = "text,category\na cat naps,cats\na cat naps,cats\na dog digs,dgos\na dog runs,dogs\n"


def keep(client, classifier, content=None, name="inbox.csv", **fields):
    reply = upload(client, f"{classifier}/files", content or sheet(ROWS), name, **fields)
    assert reply.status_code == 201, reply.text
    return reply.json["href"]


def total(client, url):
    return client.get(f"{url}/results").json["documents"]


def undo_link(reply):
    return reply.headers["Link"][1:].partition(">")[0]


@pytest.fixture(params=["at once", "by jobs"])
def either_way(request, monkeypatch):
    if request.param == "by jobs":
        monkeypatch.setattr(imports, "_SMALL_BYTES", 0)
        monkeypatch.setattr(downloads, "_SMALL_ROWS", 0)
        monkeypatch.setattr(parts, "PART_DOCUMENTS", 150)
        monkeypatch.setattr("app.service.table.opening._AT_ONCE", 30)


@pytest.mark.usefixtures("either_way")
def test_a_file_comes_back_whole_with_answers_that_follow_the_model(client, pets):
    rows = [*ROWS, ROWS[0], ROWS[1] | {"text": ""}, ROWS[0]]
    added = upload(client, f"{pets}/files", sheet(rows), "inbox.csv")
    assert (added.status_code, added.json["name"], added.json["rows"]) == (201, "inbox.csv", 403)
    file = added.location
    assert added.json["href"] == file
    assert [each["id"] for each in client.get(f"{pets}/files").json] == [added.json["id"]]
    before = rows_of(client.get(f"{file}/download"))
    assert [{name: each[name] for name in ROWS[0]} for each in before] == rows
    assert (before[9]["category"], before[401]["verdict"]) == ("dogs", "none")

    client.put(f"{file}/results/texts/4", json={"categories": ["foxes"]})
    client.put(f"{file}/results/texts/402", json={"categories": ["dogs"]})
    after = rows_of(client.get(f"{file}/download"))
    assert after[9]["category"] == "foxes"
    assert [(after[at]["category"], after[at]["verdict"]) for at in (0, 400, 402)] == [("dogs", "yours")] * 3
    figures = client.get(f"{file}/results").json
    assert (figures["documents"], figures["blank"], figures["labelled"]) == (402, 1, 4)
    assert [each["categories"] for each in client.get(f"{file}/download?format=json").json] == [
        [each["category"]] if each["category"] else [] for each in after
    ]


def test_a_workbook_keeps_its_other_sheets(client, pets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [["Inbox"], [], list(ROWS[0]), *(list(each.values()) for each in ROWS[:30])]:
        book.active.append(row)
    book.create_sheet("notes")["A1"] = "=1+1"
    book.save(saved)
    file = keep(client, pets, saved.getvalue(), "inbox.xlsx")
    back = openpyxl.load_workbook(io.BytesIO(client.get(f"{file}/download").data))
    assert back["notes"]["A1"].value == "=1+1"
    assert [back.active.cell(row, 6).value for row in (3, 4, 6)] == ["category", "cats", "dogs"]


def test_documents_come_back_in_folders_and_several_tables_as_one_if_asked(client, pets):
    def keep_all(named):
        sent = [(io.BytesIO(text.encode()), name) for name, text in named.items()]
        return client.post(f"{pets}/files", data={"file": sent}).json["href"]

    letters = keep_all({"a.txt": "the cat purrs loudly", "b.txt": "the dog barks loudly"})
    names = zipfile.ZipFile(io.BytesIO(client.get(f"{letters}/download").data)).namelist()
    assert {"/".join(name.split("/")[-2:]) for name in names} >= {"cats/a.txt", "dogs/b.txt"}
    tables = keep_all({"jan.csv": sheet(ROWS[:5]), "feb.csv": sheet(ROWS[5:8])})
    assert [each["sheet"] for each in rows_of(client.get(f"{tables}/download?format=csv"))] == [
        "jan.csv"
    ] * 5 + ["feb.csv"] * 3
    groups = client.get(f"{tables}/results?by=file").json["breakdown"]["groups"]
    assert [(each["value"], each["documents"]) for each in groups] == [("jan.csv", 5), ("feb.csv", 3)]


def test_it_can_be_downloaded_before_there_are_categories(client, empty):
    assert client.get(f"{keep(client, empty)}/download").text == sheet(ROWS)


def test_deleting_a_text_leaves_the_file_and_takes_its_rows_out_of_every_figure(client, pets):
    file = keep(client, pets, sheet([*ROWS, ROWS[0]]))
    deleted = client.delete(f"{pets}/documents/{client.get(f'{file}/results/texts').json[0]['id']}")
    assert (total(client, file), total(client, pets)) == (399, 399)
    rows = rows_of(client.get(f"{file}/download"))
    assert [(rows[at]["text"], rows[at]["verdict"]) for at in (0, 400)] == [(ROWS[0]["text"], "left out")] * 2
    client.delete(undo_link(deleted))
    assert total(client, file) == 401


def test_deleting_a_category_keeps_its_rows(client, pets):
    file = keep(client, pets)
    client.put(f"{file}/results/texts/4", json={"categories": ["foxes"]})
    deleted = client.delete(f"{pets}/categories/foxes")
    assert (total(client, file), client.get(f"{file}/results").json["labelled"]) == (400, 0)
    client.delete(undo_link(deleted))
    assert counts(client.get(f"{file}/results").json, "labelled")["foxes"] == 1


def test_deleting_a_file_keeps_its_labels_and_other_files_rows_and_can_be_undone(client, pets):
    first, second = keep(client, pets), keep(client, pets, sheet(ROWS[300:]), "late.csv")
    client.put(f"{first}/results/texts/0", json={"categories": ["cats"]})
    deleted = client.delete(first)
    assert client.get(first).status_code == client.get(f"{first}/download").status_code == 404
    assert (total(client, pets), client.get(pets).json["documents"]) == (100, 8 + 1 + 100)
    client.delete(second)
    assert client.get(pets).json["documents"] == 9
    undone = client.delete(undo_link(deleted))
    assert (total(client, first), total(client, pets)) == (400, 400)
    assert len(rows_of(client.get(f"{first}/download"))) == 400
    client.delete(undo_link(undone))
    assert client.get(f"{pets}/files").json == []


def test_a_file_outlives_the_clean_up_until_it_is_deleted(client, pets):
    installation = client.application.extensions["sortwell"]

    def weeks_pass(first):
        for day in (first, first + 1, first + 2):
            installation.sweep(time.time() + day * 86400, force=True)
        store = installation.catalog.store
        return any(
            b"T-399" in store.get(entry.key) for area in ("data/", "tmp/") for entry in store.list(area)
        )

    keep(client, pets)
    file = keep(client, pets)
    assert weeks_pass(30)
    restarted = create_app(installation.config).test_client()
    assert len(rows_of(restarted.get(f"{file}/download"))) == total(restarted, pets) == 400
    client.delete(file)
    assert not weeks_pass(60)


@pytest.mark.parametrize("route", ["files", "documents"])
def test_the_same_file_with_a_merged_spelling_replaces_that_import(client, pets, route):
    def state():
        listed = client.get(f"{pets}/documents?q=a+dog+digs").json
        return [each["category"]["id"] for each in listed], {
            each["id"] for each in client.get(f"{pets}/categories").json
        }

    upload(client, f"{pets}/{route}", LABELLED)
    before = total(client, pets), state()
    again = upload(client, f"{pets}/{route}", LABELLED, merge="dgos", into="dogs")
    assert (total(client, pets), state()) == (before[0], (["dogs"], {"cats", "dogs"}))
    assert len(client.get(f"{pets}/files").json) == (route == "files")
    client.delete(undo_link(again))
    assert (total(client, pets), state()) == before


def test_other_choices_undo_no_correction(client, pets):
    file = keep(client, pets, LABELLED)
    client.put(f"{file}/results/texts/2", json={"categories": ["moles"]})
    assert keep(client, pets, LABELLED, merge="dgos", into="dogs") == file
    assert [each["category"]["id"] for each in client.get(f"{pets}/documents?q=digs").json] == ["moles"]


def test_another_text_column_replaces_the_texts(client, pets):
    keep(client, pets, text_column="ticket", category_column="")
    keep(client, pets, text_column="text", category_column="")
    assert (total(client, pets), client.get(pets).json["uncategorised"]) == (400, 400)
    assert client.get(f"{pets}/documents?q=T-399").json == []


def test_a_corrected_download_takes_its_files_place_and_teaches_only_the_corrections(client, pets):
    file = keep(client, pets)
    rows = rows_of(client.get(f"{file}/download"))
    rows[4]["category"] = "foxes"
    assert keep(client, pets, sheet(rows), "inbox-sorted.csv") == file
    figures = client.get(f"{pets}/results").json
    assert (figures["documents"], figures["labelled"]) == (400, 1)
    client.put(f"{file}/results/texts/4", json={"categories": ["cats"]})
    assert rows_of(client.get(f"{file}/download"))[4]["category"] == "cats"


def test_the_same_texts_from_another_month_are_other_rows(client, pets):
    keep(client, pets)
    keep(client, pets, sheet([each | {"sent": "13/5/2026"} for each in ROWS]))
    assert (total(client, pets), len(client.get(f"{pets}/files").json)) == (800, 2)


def test_a_later_export_that_repeats_rows_is_pointed_out(client, pets):
    def notes(name, numbers, repeats=1):
        rows = [{"text": f"the cat of house {number} naps"} for number in numbers] * repeats
        return upload(client, f"{pets}/files", sheet(rows), name).json["summary"]["notes"]

    assert notes("january.csv", range(30)) == []
    [note] = notes("year.csv", range(70))
    assert note.startswith("30 of its texts are also in “january.csv”, and count twice")
    assert notes("march.csv", range(60, 130)) == []
    assert notes("bank.csv", range(100, 130), repeats=2) == []


def test_many_posted_arrays_stay_few_objects_and_lose_no_row(client, pets, monkeypatch):
    monkeypatch.setattr(files, "_MOST_UNTIDY", 12)
    monkeypatch.setattr(files, "_POSTED_APART", 2)
    monkeypatch.setattr("app.repository.receipts.KEPT_CHANGES", 4)
    for number in range(40):
        client.post(f"{pets}/documents", json=["thanks", f"a cat {number}"])
    assert len(client.application.extensions["sortwell"].catalog.read("c").head.memory.files) <= 13
    listed = client.get(f"{pets}/results/texts?limit=1000").json
    assert total(client, pets) == len({each["row"] for each in listed}) == 80


def test_other_columns_are_only_for_the_sender_and_those_who_manage(client, pets, folder_url):
    guarded = create_app(Config(store=folder_url, password="secret")).test_client()
    sender, colleague, manager, visitor = (
        {"Authorization": "Bearer " + client.post(f"{pets}/keys", json={"scope": scope}).json["key"]}
        for scope in ("teach", "teach", "manage", "classify")
    )
    form = {"file": (io.BytesIO(sheet(ROWS).encode()), "inbox.csv"), "field_column": "paid"}
    file = guarded.post(f"{pets}/files", data=form, headers=sender).json["href"]
    private = [f"{file}/download", f"{file}/results?by=Region", f"{pets}/results?by=Region"]
    for url in private:
        assert all("South" in guarded.get(url, headers=each).text for each in (sender, manager))
    shared = [
        f"{file}/results?by=paid",
        f"{file}/results/texts?format=csv",
        f"{pets}/export?format=csv",
        file,
    ]
    for url in (*private, *shared):
        reply = guarded.get(url, headers=colleague)
        assert ("South" in reply.text, reply.status_code == 200) == (False, url in shared), url
        assert guarded.get(url, headers=visitor).status_code == 403
    exported = gzip.decompress(guarded.get(f"{pets}/export?format=sortwell", headers=manager).data)
    assert [
        (each["content"], each["rows"]["columns"])
        for each in json.loads(exported.splitlines()[0])["sortwell"]["files"]
    ] == [("", [])]
    assert guarded.get(f"{pets}/export?format=sortwell&files=true", headers=colleague).status_code == 403


@pytest.mark.parametrize("whole", [False, True])
def test_an_export_carries_the_rows_and_on_request_the_files(client, pets, whole):
    keep(client, pets, sheet([*ROWS, *ROWS[:50]]))
    exported = client.get(f"{pets}/export", query_string={"format": "sortwell", "files": whole}).data
    copy = upload(client, "/classifiers", exported, "copy.sortwell").location
    upload(client, f"{copy}/documents", exported, "copy.sortwell")
    [file] = client.get(f"{copy}/files").json
    assert total(client, copy) == total(client, file["href"]) == 450
    assert client.get(f"{file['href']}/download").status_code == (200 if whole else 409)


def test_an_exported_sheet_carries_the_repeats(client, pets):
    keep(client, pets, sheet([*ROWS, *ROWS[:50]]))
    copy = upload(client, "/classifiers", client.get(f"{pets}/export?format=csv").data, "copy.csv").location
    client.put(copy, json={"algorithm": "linear"})
    assert total(client, copy) == 450


def test_review_checks_and_themes_work_on_one_files_rows(client, pets):
    keep(client, pets, sheet(ROWS[:300]))
    id = keep(client, pets, sheet(ROWS[300:340] * 2), "late.csv").rpartition("/")[2]
    texts = {each["text"] for each in ROWS[300:340]}
    assert {each["text"] for each in client.get(f"{pets}/review/uncategorised?file={id}").json} == texts
    groups = client.get(f"{pets}/review/groups?file={id}").json
    assert texts >= {each["text"] for group in groups for each in group["documents"]} != set()
    assert client.get(f"{pets}/review/progress?file={id}").json["uncategorised"] == 40
    check = client.post(f"{pets}/checks", json={"file": id}).json
    assert ({each["text"] for each in check["documents"]}, check["population"]) == (texts, 80)
    assert client.post(f"{pets}/themes", json={"file": id}).json["texts"] == 80
    for reply in (
        client.get(f"{pets}/review/uncategorised?file=x"),
        client.post(f"{pets}/checks", json={"file": "x"}),
        client.post(f"{pets}/themes", json={"file": "x"}),
    ):
        assert reply.status_code == 404


@pytest.mark.parametrize(
    ("limit", "most"), [("KEPT_FILES", 1), ("KEPT_ROWS", 450), ("KEPT_BYTES", limits.MB)]
)
def test_past_a_limit_nothing_is_kept(client, pets, monkeypatch, limit, most):
    file = keep(client, pets)
    monkeypatch.setattr(limits, limit, most)
    refused = upload(client, f"{pets}/files", sheet([each | {"text": "long " * 3000} for each in ROWS[:80]]))
    assert (refused.status_code, "Delete a file" in refused.json["detail"]) == (413, True)
    assert (keep(client, pets), total(client, pets), client.get(pets).json["uncategorised"]) == (
        file,
        400,
        400,
    )


@pytest.mark.parametrize("part", ["key", "content"])
def test_a_damaged_file_is_named_and_repaired(client, pets, part):
    file = keep(client, pets)
    installation = client.application.extensions["sortwell"]
    [ref] = installation.catalog.read("c").head.memory.files.values()
    key, store = getattr(ref, part), installation.catalog.store
    store.put(key, store.get(key)[:-1])
    restarted = create_app(installation.config).test_client()
    assert restarted.get(f"{file}/download").json["object"] == key
    assert [each["object"] for each in restarted.delete(f"{pets}/damage").json] == [key]
    assert len(rows_of(restarted.get(f"{keep(restarted, pets)}/download"))) == total(restarted, pets) == 400


def test_the_commands_do_the_same(client, pets, folder_url, tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(main, list(map(str, arguments)), env={"SORTWELL_STORE": folder_url})
        assert result.exit_code == 0, result.output
        return result.stdout

    (tmp_path / "inbox.csv").write_text(sheet(ROWS), "utf-8", newline="")
    id = json.loads(run("files", "add", "c", tmp_path / "inbox.csv", "--json"))["file"]
    assert "400 rows  inbox.csv" in run("files", "list", "c")
    run("files", "download", "c", id, "-o", tmp_path / "back.csv")
    assert (tmp_path / "back.csv").read_bytes() == client.get(f"{pets}/files/{id}/download").data
    figures = json.loads(run("results", "c", "--file", id, "--by", "sent", "--json"))
    assert figures == client.get(f"{pets}/files/{id}/results?by=sent").json
    assert len(json.loads(run("spot-check", "draw", "c", "--file", id, "--json"))["documents"]) == 100
    run("files", "delete", "c", id)
    assert client.get(f"{pets}/files").json == []
