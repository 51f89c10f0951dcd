"""What the protocol promises, held against every kind of store."""

import io
import random
import time
import tracemalloc
from functools import partial

import pytest

from app.errors import Invalid, NotFound
from app.stores import open_store
from app.stores.memory import MemoryStore
from app.stores.protocol import Changed

MB = 1024 * 1024


@pytest.fixture(params=["folder", "s3", "mysql", "mongodb", "memory"])
def reopen(request):
    """Opens the same store at each call, as another process would."""
    if request.param == "memory":
        only = MemoryStore()
        return lambda: only
    return partial(open_store, request.getfixturevalue(f"{request.param}_url"))


@pytest.fixture
def store(reopen):
    return reopen()


def keys(store, prefix=""):
    return sorted(entry.key for entry in store.list(prefix))


def test_an_unused_store_is_empty(store):
    for read in (store.get, store.stream, store.get_versioned, lambda key: store.get(key, 2, 2)):
        with pytest.raises(NotFound):
            read("a/b")
    store.delete(["a/b"])
    store.delete([])
    store.delete_unchanged("a/b", "1")
    store.forget(time.time(), list)
    assert keys(store) == []


@pytest.mark.parametrize("data", [b"", bytes(range(256))], ids=["empty", "every byte"])
def test_what_is_put_is_there_for_the_next_process(store, reopen, data):
    store.put("a/b", b"earlier and longer" * 100)
    store.put("a/b", data)
    reopened = reopen()
    assert reopened.get("a/b") == data
    assert b"".join(reopened.stream("a/b")) == data


def test_a_file_is_read_from_its_present_position(store):
    file = io.BytesIO(b"skip|keep")
    file.seek(5)
    store.put("a", file)
    assert store.get("a") == b"keep"


@pytest.mark.parametrize("size", [0, 10, 2 * MB, 2 * MB + 7])
def test_a_range_is_a_slice(store, size):
    data = random.Random(size).randbytes(size)
    store.put("a", data)
    edges = [0, 1, 9, 10, MB - 1, MB, MB + 1, size, size + 5]
    ranges = [(start, stop) for start in edges for stop in [*edges, None, 2**40]]
    for start, stop in random.Random(0).sample(ranges, 40):
        assert store.get("a", start, stop) == data[start:stop], (start, stop)


def test_a_large_object_passes_every_packet_limit(store):
    data = random.Random(1).randbytes(17 * MB + 3)
    store.put("large", io.BytesIO(data))
    pieces = list(store.stream("large"))
    assert b"".join(pieces) == data
    assert max(map(len, pieces)) <= 2 * MB
    assert [entry.size for entry in store.list("")] == [len(data)]

    tracemalloc.start()
    try:
        assert store.get("large", 9 * MB, 9 * MB + 10) == data[9 * MB : 9 * MB + 10]
        assert tracemalloc.get_traced_memory()[1] < 6 * MB
    finally:
        tracemalloc.stop()


def test_a_write_that_breaks_off_leaves_the_old_object(store):
    class Breaking(io.BytesIO):
        def read(self, size=-1):
            if self.tell() >= 16 * MB:
                raise RuntimeError("broken")
            return super().read(size)

    store.put("a", b"old")
    with pytest.raises(RuntimeError, match="broken"):
        store.put("a", Breaking(bytes(18 * MB)))
    store.forget(time.time() + 60, list)
    assert store.get("a") == b"old"
    assert keys(store) == ["a"]


def test_swap_needs_the_present_version(store):
    first = store.swap("head", b"1", None)
    with pytest.raises(Changed):
        store.swap("head", b"lost", None)
    second = store.swap("head", b"2", first.version)
    with pytest.raises(Changed):
        store.swap("head", b"lost", first.version)
    assert store.get_versioned("head") == second == (b"2", second.version)
    assert store.get("head") == b"2"
    assert store.swap("head", b"2", second.version).data == b"2"


def test_swap_does_not_bring_back_a_deleted_object(store):
    head = store.swap("head", b"1", None)
    store.delete(["head"])
    with pytest.raises(Changed):
        store.swap("head", b"2", head.version)
    with pytest.raises(NotFound):
        store.get_versioned("head", head)
    assert store.swap("head", b"3", None).data == b"3"


def test_a_swapped_object_may_be_larger_than_a_packet(store):
    data = random.Random(2).randbytes(5 * MB)
    large = store.swap("head", data, None)
    assert store.get_versioned("head") == large == (data, large.version)
    store.swap("head", b"small", large.version)
    assert store.get("head") == b"small"


def test_what_was_put_can_be_swapped(store):
    store.put("a", b"1")
    store.swap("a", b"2", store.get_versioned("a").version)
    assert store.get("a") == b"2"


def test_a_known_version_is_reused_but_never_stale(store, reopen):
    other = reopen()
    known = store.swap("head", b"00", None)
    for number in range(1, 20):
        assert store.get_versioned("head", known) is known
        written = other.swap("head", b"%02d" % number, known.version)
        known = store.get_versioned("head", known)
        assert known == written


def test_delete_unchanged_spares_a_newer_version(store):
    first = store.swap("lease", b"1", None)
    second = store.swap("lease", b"2", first.version)
    store.delete_unchanged("lease", first.version)
    assert store.get("lease") == b"2"
    store.delete_unchanged("lease", second.version)
    assert keys(store) == []


def test_list_gives_what_is_under_the_prefix_at_any_depth(store):
    for key in ["a_b/1", "a_b/deep/er/2", "axb/3", "a_bc/4", "a_b-/5", "a_b0"]:
        store.put(key, key.encode())
    entries = sorted(store.list("a_b/"))
    assert [(entry.key, entry.size) for entry in entries] == [("a_b/1", 5), ("a_b/deep/er/2", 13)]
    assert all(abs(entry.modified - time.time()) < 60 for entry in entries)


def test_any_key_that_the_rules_allow_is_kept(store):
    names = ["con/nul", "com1", "-/_", "x" * 200 + "/" + "y" * 200, "lock", "objects/a"]
    for name in names:
        store.put(name, name.encode())
    assert keys(store) == sorted(names)
    assert keys(store, "con/") == ["con/nul"]
    assert [store.get(name).decode() for name in names] == names


def test_other_keys_are_refused(store):
    for key in ["", "A", "a/../b", "/a", "a/", "a//b", "a\n", "é", "x" * 201]:
        with pytest.raises(Invalid):
            store.put(key, b"")
        with pytest.raises(Invalid):
            store.get(key)


def test_delete_takes_any_number_of_keys(store):
    for key in ["a/0", "a/1200", "b"]:
        store.put(key, b"")
    store.delete(f"a/{number}" for number in range(1201))
    assert keys(store) == ["b"]


def test_forget_keeps_every_present_object(store):
    data = random.Random(3).randbytes(3 * MB)
    store.put("a/large", data)
    store.put("a/small", b"1")
    store.forget(time.time() + 60, list)
    assert (store.get("a/large"), store.get("a/small")) == (data, b"1")
