"""Separate processes and threads that share a store lose nothing and see nothing half written."""

import multiprocessing
import random
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from app.errors import NotFound
from app.stores import open_store
from app.stores.protocol import Changed

PROCESSES, THREADS, ROUNDS = 3, 2, 12
OBJECT_BYTES = 1_200_000


@pytest.fixture
def processes():
    with ProcessPoolExecutor(PROCESSES, multiprocessing.get_context("spawn")) as pool:
        yield pool


def append(store, word):
    while True:
        try:
            head = store.get_versioned("head")
            data, version = head.data + b" " + word, head.version
        except NotFound:
            data, version = word, None
        try:
            return store.swap("head", data, version)
        except Changed:
            continue


def append_from_threads(url, process):
    store = open_store(url)
    words = [b"%d.%d" % (process, number) for number in range(THREADS * ROUNDS)]
    with ThreadPoolExecutor(THREADS) as threads:
        list(threads.map(lambda word: append(store, word), words))
    return words


def test_every_swap_counts_exactly_once(store_url, processes):
    written = processes.map(append_from_threads, [store_url] * PROCESSES, range(PROCESSES))
    words = [word for own in written for word in own]
    assert sorted(open_store(store_url).get("head").split()) == sorted(words)


def replace_and_read(url, process):
    store = open_store(url)
    seen = set()
    for _ in range(6):
        store.put("model", bytes([process]) * OBJECT_BYTES)
        for data in (store.get("model"), b"".join(store.stream("model"))):
            seen.add((len(data), data.count(data[0])))
    return seen


def test_a_reader_never_sees_a_mix_of_two_writes(store_url, processes):
    seen = processes.map(replace_and_read, [store_url] * PROCESSES, range(PROCESSES))
    assert set().union(*seen) == {(OBJECT_BYTES, OBJECT_BYTES)}


def test_writes_survive_deletes_and_clean_up_beside_them(store_url):
    store = open_store(store_url)

    def churn(thread):
        for number in range(ROUNDS):
            key, data = f"shared/folder/{thread}", random.Random(number).randbytes(100)
            written = store.swap(key, data, None)
            assert store.get(key) == data
            store.delete_unchanged(key, written.version)
            store.forget(0, list)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(churn, range(4)))
    assert list(store.list("shared/")) == []
