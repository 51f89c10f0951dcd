"""Sorted documents that are added back teach only those that a person has moved."""

import pytest
from click.testing import CliRunner

from app.cli import main
from tests.ingest.support import as_zip
from tests.sorting.support import TEXTS, parts
from tests.support.calls import all_documents, upload

C = "/classifiers/desk"
DOCUMENTS = {f"{n}.txt": text for n, text in enumerate(TEXTS)} | {"cut.pdf": "cut", "odd.txt": "zzqx"}


@pytest.fixture
def files(by_api):
    files = parts(by_api("a.zip", as_zip(DOCUMENTS)).data)
    assert {"_unsure", "_unreadable", "_no category"} <= {path.partition("/")[0] for path in files}
    return files


def path_of(files, name):
    return next(path for path in files if path.endswith(f"/{name}"))


def move(files, name, to):
    files[to] = files.pop(path_of(files, name))


def taught(client, files, top="", **fields):
    before = [*all_documents(client, C)]
    data = as_zip({top + path: content for path, content in files.items()})
    reply = upload(client, f"{C}/documents", data, "a.zip", **fields)
    assert reply.status_code == 201, reply.text
    return {each[0]: [*each[1]] for each in all_documents(client, C) if each not in before}


def test_with_no_moves_nothing_is_taught(client, files):
    files[path_of(files, "0.txt")] += b" (saved again)"
    move(files, "1.txt", path_of(files, "1.txt").replace("1.txt", "2024/renamed.txt"))
    reply = upload(client, f"{C}/documents", as_zip(files), "a.zip")
    assert (reply.status_code, "only those that have been moved" in reply.json["detail"]) == (422, True)
    page = {"Accept": "text/html"}
    preview = upload(client, f"{C}/uploads", as_zip(files), "a.zip", headers=page).location
    assert "No document has been moved" in client.get(preview, headers=page).text


@pytest.mark.parametrize("top", ["", "Downloads/a-sorted/"])
def test_moved_and_added_documents_are_taught(client, files, top):
    unsure = next(path for path in files if path.startswith("_unsure/") and path[-5] in "23")
    files[unsure.removeprefix("_unsure/")] = confirmed = files.pop(unsure)
    move(files, "0.txt", "Praise/renamed.txt")
    move(files, "1.txt", "_no category/1.txt")
    move(files, "odd.txt", "_unsure/odd.txt")
    files["Praise/new.txt"] = b"Thank you so much"
    assert taught(client, files, top) == {
        TEXTS[0]: ["Praise"],
        TEXTS[1]: [],
        confirmed.decode(): [unsure.split("/")[1]],
        "Thank you so much": ["Praise"],
    }
    assert client.get(f"{C}/documents?none=true").json[0]["text"] == TEXTS[1]


def test_a_move_replaces_the_label_and_finds_the_category_behind_a_safe_name(client, by_api):
    known = [{"text": TEXTS[0], "category": "In/out"}, {"text": TEXTS[1], "category": "Praise"}]
    client.post(f"{C}/documents", json=known)
    files = parts(by_api("a.zip", as_zip(DOCUMENTS)).data)
    move(files, "1.txt", "In_out/1.txt")
    assert taught(client, files) == {TEXTS[1]: ["In/out"]}
    assert sum(text == TEXTS[1] for text, _ in all_documents(client, C)) == 1


def test_a_document_with_several_categories_is_all_its_copies(client, by_api):
    client.post(f"{C}/documents", json=[{"text": text, "categories": ["A", "B"]} for text in TEXTS[:3]])
    files = parts(by_api("a.zip", as_zip(DOCUMENTS)).data)
    without_b = {path: content for path, content in files.items() if not path.startswith("B/")}
    assert upload(client, f"{C}/documents", as_zip(without_b), "a.zip").status_code == 422
    del files["B/0.txt"]
    files["C/1.txt"] = files["A/1.txt"]
    assert taught(client, files) == {TEXTS[0]: ["A"], TEXTS[1]: ["A", "B", "C"]}


def test_without_the_listing_the_guesses_are_refused(client, files):
    del files["_sortwell.json"]
    reply = upload(client, f"{C}/documents", as_zip(files), "a.zip")
    assert (reply.status_code, "_sortwell.json" in reply.json["detail"]) == (422, True)
    checked = {path.removeprefix("_unsure/"): content for path, content in files.items()}
    assert {*taught(client, {path: it for path, it in checked.items() if path[0] != "_"})} == {*TEXTS}


def test_sorting_again_keeps_a_move_and_sorts_no_notes(client, by_api, files):
    move(files, "0.txt", "Praise/0.txt")
    again = by_api("a.zip", as_zip(files))
    assert (parts(again.data).keys(), "Corrections in this file: 1." in again.said) == (files.keys(), True)
    assert taught(client, parts(again.data)) == {TEXTS[0]: ["Praise"]}
    assert not by_api("a.zip", again.data).said


def test_folders_that_the_command_has_filled_twice(client, folder_url, tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(main, list(map(str, arguments)), env={"SORTWELL_STORE": folder_url})
        assert result.exit_code == 0, result.output
        return result.output

    for text in TEXTS[:2]:
        (tmp_path / "a.txt").write_text(text)
        run("classify", "desk", tmp_path / "a.txt", "--copy-to", tmp_path / "out")
    (tmp_path / "out/Praise").mkdir()
    next((tmp_path / "out").rglob("a.txt")).rename(tmp_path / "out/Praise/a.txt")
    assert "Added 1, already known 0, skipped 0" in run("train", "desk", tmp_path / "out")
