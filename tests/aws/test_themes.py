"""Themes on the stand-ins for AWS."""

from app.repository import vectors
from tests.aws.cloud import context
from tests.aws.scripts import C, finished
from tests.support.piles import TRUTH


def test_a_search_goes_on_from_one_invocation_to_the_next(hub, deployed, cloud, worker, monkeypatch):
    monkeypatch.setattr(vectors, "_SHARD_TEXTS", 40)
    monkeypatch.setattr("app.web.views.jobs._SCRIPT_WAIT_SECONDS", 0)
    cloud.worker = lambda event: worker(event, context(seconds=0))
    deployed("POST", "/classifiers", json={"id": "c"})
    deployed("POST", f"{C}/documents", json=[{"text": text} for text in TRUTH])
    reply = deployed("POST", f"{C}/themes", json={})
    assert reply.status_code == 202
    found = finished(deployed, reply.location)
    assert (len(found["themes"]), found["notes"], len(cloud.tasks_of("run"))) == (3, [], 3)
    assert len(deployed("PUT", f"{C}/themes", json={"count": 5}).json["themes"]) == 5
    assert len(deployed("POST", f"{C}/themes/accept", json={}).json["categories"]) == 5
