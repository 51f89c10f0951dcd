"""Many processes on one classifier lose nothing and double nothing."""

import os
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import pytest

from tests.aws.scripts import C, rows
from tests.resilience import crowd
from tests.resilience.support import client_of, installation_on, processes
from tests.support.missing import sized

WRITERS, DOCUMENTS = sized((4, 200), (8, 2000))


@pytest.mark.parametrize("store_url", ["folder", "s3"], indirect=True)
def test_every_acknowledged_write_is_there_exactly_once(store_url):
    client = client_of(installation_on(store_url))
    client.post("/classifiers", json={"id": "c", "algorithm": "linear"})
    expected = {f"first-{n}": {"text": text, "category": name} for n, (text, name) in enumerate(rows(9))}
    client.post(f"{C}/documents", json=[{"id": id, **document} for id, document in expected.items()])

    place = (store_url, {name: value for name, value in os.environ.items() if name.startswith("AWS_")})
    with processes().Manager() as manager, ProcessPoolExecutor(WRITERS + 3, processes()) as pool:
        stop = manager.Event()
        readers = [pool.submit(crowd.classify, *place, stop) for _ in range(2)]
        compactor = pool.submit(crowd.keep_compacting, *place, stop)
        try:
            for writer in [pool.submit(crowd.write, *place, n, DOCUMENTS // WRITERS) for n in range(WRITERS)]:
                expected |= writer.result()
        finally:
            stop.set()
        compactor.result()
        assert [reader.result().keys() for reader in readers] == [{200}] * 2

    stored, url = [], f"{C}/documents?limit=500"
    while url:
        page = client.get(url)
        stored += [
            (each["id"], {"text": each["text"], "category": each["category"]["id"]}) for each in page.json
        ]
        links = page.headers.get("Link", "").split(", ")
        url = next((link[1 : link.index(">")] for link in links if 'rel="next"' in link), None)
    assert len(stored) == len(expected) > DOCUMENTS * 0.8
    assert dict(stored) == expected
    counts = Counter(document["category"] for document in expected.values())
    assert {each["id"]: each["documents"] for each in client.get(f"{C}/categories").json} == counts
