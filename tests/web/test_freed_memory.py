"""What a request has read is freed when it ends, and does not wait for Python's search for cycles."""

import gc

import pytest

from tests.support.calls import upload


@pytest.fixture
def in_cycles():
    """Gives the names of Sortwell's classes that only that search has freed since."""
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)

    def in_cycles():
        gc.collect()
        kinds = set(map(type, gc.garbage))
        return {kind.__name__ for kind in kinds if str(kind.__module__).startswith("app.")}

    yield in_cycles
    gc.set_debug(0)
    gc.garbage.clear()


def test_no_training_or_document_is_left_in_a_cycle(client, pets, in_cycles):
    upload(client, f"{pets}/documents", "text\na cat or a dog\n")
    assert client.post(f"{pets}/train").status_code == 200
    for path in ("documents?q=cat", "review/uncategorised", "results", "export?format=csv", "report"):
        assert client.get(f"{pets}/{path}").status_code in (200, 202)
    assert not in_cycles() & {"_Training", "TrainingSet", "Segment", "Model"}
