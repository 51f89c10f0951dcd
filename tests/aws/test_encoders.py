"""An encoder that the zip lacks comes from the bucket."""

import pytest

from app.engine.encoders import ENCODERS
from app.service import encoders
from app.service.encoders.offline import copy_to_store
from app.stores import open_store
from tests.aws.scripts import C, import_file, train
from tests.support.serving import EXAMPLE


@pytest.fixture(autouse=True)
def _a_zip_without_encoders(hub, tmp_path, monkeypatch):
    monkeypatch.setattr("app.aws_lambda.function._PACKAGED_ENCODER", tmp_path)


def test_the_report_says_what_to_run_and_afterwards_the_bucket_serves(deployed, cloud, hub, s3_bucket):
    deployed("POST", "/classifiers", json={"id": "c"})
    import_file(deployed, "example.csv", EXAMPLE.read_bytes())
    report = train(deployed)
    assert report["algorithm"] == "linear"
    assert "make deploy" in report["choice"]
    assert hub.requests == []

    for name in ENCODERS:
        copy_to_store(encoders.Encoders(None), name, open_store(f"s3://{s3_bucket}"))
    hub.requests.clear()
    assert "make deploy" not in train(deployed)["choice"]
    deployed("PUT", C, json={"algorithm": "semantic"})
    assert train(deployed)["algorithm"] == "semantic"
    cloud.settle()
    cloud.worker({"task": "sweep"})
    encoders._loaded.clear()  # a cold start
    answer = deployed("POST", f"{C}/classify", json={"text": "I forgot my password"})
    assert answer.json["ranking"][0]["id"] == "Account"
    assert hub.requests == []
