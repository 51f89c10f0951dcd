"""Files sorted into folders."""

import io
import zipfile

from app.errors import Unreadable
from app.export.destinations import in_folder, in_zip
from app.export.folders import write_folders
from app.ingest.sources import Source, bytes_source
from app.records.results import Result


def placed(name, verdict, *categories):
    return bytes_source(name, name.encode()), Result(verdict, list(categories), None, [])


def zipped(files):
    out = io.BytesIO()
    with in_zip(out) as create:
        failed = write_folders(create, files, "desk")
    with zipfile.ZipFile(out) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()[:-2]}, failed


def copy_to_folders(directory, files):
    with in_folder(directory) as create:
        write_folders(create, files, "desk")


def test_unsure_files_are_apart_and_names_do_not_clash():
    files = [
        placed("x/a.txt", "sure", "billing"),
        placed("y/A.txt", "sure", "billing", "bug"),
        placed("b.txt", "unsure", "bug"),
        placed("../../c.txt", "none"),
    ]
    assert zipped(files)[0] == {
        "billing/a.txt": "x/a.txt",
        "billing/A (2).txt": "y/A.txt",
        "bug/A.txt": "y/A.txt",
        "_unsure/bug/b.txt": "b.txt",
        "_no category/c.txt": "../../c.txt",
    }


def test_every_category_gets_a_safe_folder_of_its_own(tmp_path):
    names = ["..", ".", "a/b", "a\\b", "/etc", "CON", "_unsure", "é" * 200, "x\0", "end."]
    copy_to_folders(tmp_path / "out", [placed("a.txt", "sure", name) for name in names])
    assert len(list(tmp_path.glob("out/*/a.txt"))) == len(list(tmp_path.rglob("*.txt"))) == len(names)
    assert {"CON", "_unsure", "end."}.isdisjoint(path.name for path in tmp_path.glob("out/*"))


def test_copies_never_overwrite(tmp_path):
    (tmp_path / "bug").mkdir()
    (tmp_path / "bug/a.txt").write_text("mine")
    copy_to_folders(tmp_path, [placed("a.txt", "sure", "bug")])
    assert {path.name: path.read_text() for path in tmp_path.glob("bug/*")} == {
        "a.txt": "mine",
        "a (2).txt": "a.txt",
    }


def test_a_file_that_cannot_be_opened_is_named():
    def refuse():
        raise Unreadable("It is protected by a password.")

    locked = Source("locked.txt", 1, refuse), Result("none", [], "empty", [])
    assert zipped([locked, placed("a.txt", "sure", "bug")]) == ({"bug/a.txt": "a.txt"}, ["locked.txt"])
