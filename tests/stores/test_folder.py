"""What is particular to a folder: permissions, litter, full disks and killed writers."""

import errno
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from app.errors import Unavailable
from app.stores import open_store
from app.stores.keys import signed

WORK = signed("sortwell")


def contents(folder_url):
    return sorted(path.relative_to(folder_url).as_posix() for path in Path(folder_url).rglob("*"))


def test_nothing_is_created_before_the_first_write(folder_url):
    store = open_store(folder_url)
    assert list(store.list("a/")) == []
    store.delete(["a/b"])
    store.forget(time.time(), list)
    assert not Path(folder_url).exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits.")
def test_only_the_user_can_read_the_store(folder_url):
    open_store(folder_url).put("a/b/c", b"private")
    paths = [Path(folder_url), *Path(folder_url).rglob("*")]
    assert {path.stat().st_mode & 0o777 for path in paths} == {0o600, 0o700}


def test_deleted_keys_leave_no_trace_and_other_files_are_left_alone(folder_url):
    store = open_store(folder_url)
    store.swap("a/b/c", b"1", None)
    Path(folder_url, "holiday").mkdir()
    store.delete(["a/b/c"])
    store.forget(time.time(), list)
    assert [name for name in contents(folder_url) if not name.startswith(WORK)] == [
        "holiday",
        "objects",
        "objects/a",
    ]


def test_a_file_manager_s_droppings_are_not_objects(folder_url):
    store = open_store(folder_url)
    store.put("a/b", b"1")
    for name in (".DS_Store", "._b.bin", "b (copy).bin", "b.bin~", "b~.bin", "b"):
        Path(folder_url, "objects/a", name).touch()
    assert [entry.key for entry in store.list("")] == ["a/b"]


def test_a_full_disk_leaves_the_old_state(folder_url, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    store = open_store(folder_url)
    head = store.swap("head", b"old", None)
    before = contents(folder_url)
    monkeypatch.setattr("app.stores.folder._sync", full)
    with pytest.raises(Unavailable, match="is full"):
        store.swap("head", b"new", head.version)
    assert store.get_versioned("head") == head
    assert contents(folder_url) == before


def test_a_file_in_place_of_the_folder_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Unavailable, match="SORTWELL_STORE"):
        open_store(str(tmp_path / "file")).put("a", b"")


def test_a_change_shows_even_if_size_inode_and_time_are_the_same(folder_url):
    store = open_store(folder_url)
    known = store.swap("head", b"old", None)
    path = Path(folder_url, "objects/head.bin")
    status = path.stat()
    path.write_bytes(b"new")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert store.get_versioned("head", known).data == b"new"


def test_a_writer_that_dies_holding_the_lock_blocks_nobody(folder_url):
    store = open_store(folder_url)
    head = store.swap("head", b"old", None)
    script = (
        "import os, pathlib, sys; from app.stores import open_store;"
        "pathlib.Path.replace = lambda *_: os._exit(9); open_store(sys.argv[1]).put('head', b'lost')"
    )
    assert subprocess.run([sys.executable, "-c", script, folder_url]).returncode == 9
    store.swap("head", b"new", head.version)

    store.forget(time.time() - 60, list)
    assert len([*Path(folder_url, WORK).glob("*.draft")]) == 1
    store.forget(time.time() + 60, list)
    assert contents(f"{folder_url}/{WORK}") == ["lock", "reserve"]
