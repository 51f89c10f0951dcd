"""The template's two functions and its state machine, against stand-ins for AWS."""

import json
import time

import pytest

from app.aws_lambda import password
from app.aws_lambda.function import Function
from app.aws_lambda.worker import TaskFailed
from app.ingest.documents import pdf
from app.repository import cleanup, vectors
from app.repository.cleanup import SWEPT
from app.repository.sealing import get_sealed
from app.service import encoders
from app.service.imports import extraction
from app.service.sorting import parts
from app.service.table import opening
from app.service.training import pace, scheduling, trainer
from tests.aws.cloud import LAMBDA_CHAIN, context
from tests.aws.scripts import C, as_csv, finished, import_file, rows, sort_file, stage, teach, train
from tests.aws.template import PASSWORD_PARAMETER
from tests.ingest.support import as_pdf, as_zip
from tests.support.opinions import opinions

UNSORTED = list(rows(230, seed=1))


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(parts, "PART_DOCUMENTS", 10)


@pytest.fixture
def slow_training(monkeypatch):
    """Every classifier counts as too large to train inside a request."""
    for module in (scheduling, trainer):
        monkeypatch.setattr(module, "is_quick", lambda head: False)
    monkeypatch.setattr(pace, "_QUIET_SECONDS", 0.7)


@pytest.fixture
def short_invocations(cloud, worker):
    cloud.worker = lambda event: worker(event, context(seconds=0))


def assert_sorted(deployed):
    sheet = sort_file(deployed, "rows.csv", as_csv(UNSORTED))
    assert [tuple(row.values())[:3] for row in sheet] == [(text, name, name) for text, name in UNSORTED]


@pytest.mark.usefixtures("small_parts")
class TestLargeBatch:
    def test_parts_are_sorted_by_the_map_and_joined_in_order(self, deployed, cloud):
        teach(deployed)
        assert_sorted(deployed)
        assert sorted(task["part"] for task in cloud.tasks_of("sort-part")) == list(range(23))
        assert cloud.errors == []

    def test_every_part_follows_people_rules_and_fields(self, deployed, cloud):
        teach(deployed)
        (corrected, right), (ruled, _) = UNSORTED[5], UNSORTED[-1]
        deployed("POST", f"{C}/documents", json={"text": corrected, "category": "Mine"})
        deployed("POST", f"{C}/rules", json={"contains": "zoo", "category": right, "field": "site"})
        lines = [f"{text},{'Zoo' if text == ruled else ''}" for text, _ in UNSORTED]
        sheet = sort_file(deployed, "rows.csv", "\n".join(["text,site", *lines]).encode())
        assert [(sheet[at]["category"], sheet[at]["verdict"]) for at in (5, -1)] == [
            ("Mine", "yours"),
            (right, "rule"),
        ]
        assert len(cloud.tasks_of("sort-part")) == 23

    @pytest.mark.usefixtures("encoders")
    def test_a_kept_file_gets_topics_and_tones_and_is_encoded_once(self, deployed, cloud, monkeypatch):
        monkeypatch.setattr(opening, "_AT_ONCE", 3)
        monkeypatch.setattr(vectors, "MOST_ON_ONE_SHELF", 50)
        monkeypatch.setattr(vectors, "_SHELF_NUMBERS", 10)
        settings = {"multi_label": True, "tone": True, "encoder": "minilm", "categories": ["Food", "Staff"]}
        deployed("POST", "/classifiers", json={"id": "c", **settings})
        deployed("PUT", f"{C}/pin", json={"model": train(deployed)["model"]})
        truth = opinions(120, 0, several=True)
        upload = stage(deployed, "survey.csv", as_csv((text, "") for text in truth))
        file = deployed("POST", f"{C}/files", json={"upload": upload, "guess": True}).json["href"]

        def results():
            while (reply := deployed("GET", f"{file}/results")).status_code == 202:
                finished(deployed, reply.location)
            return reply.json

        first = results()
        assert (first["documents"], len(cloud.tasks_of("sort-part"))) == (120, 12)
        assert all(each["tones"]["positive"] > 10 < each["tones"]["negative"] for each in first["categories"])

        encoded, encode = [], encoders.Encoders.encode
        monkeypatch.setattr(
            encoders.Encoders,
            "encode",
            lambda self, name, texts: encoded.extend(texts) or encode(self, name, texts),
        )
        deployed("POST", f"{C}/documents", json={"text": list(truth)[20], "categories": ["Food"]})
        deployed(
            "POST", f"{C}/rules", json={"contains": "zebra", "category": "Food"}
        )  # all is answered again
        assert results()["labelled"] == 1
        assert len(cloud.tasks_of("sort-part")) == 24
        assert len(truth.keys() & encoded) <= 6  # those that a request answers by itself
        assert cloud.errors == []

    def test_a_part_that_keeps_failing_is_sorted_by_the_join(self, deployed, cloud, worker):
        def failing(event):
            if event.get("part") == 5:
                raise MemoryError
            return worker(event, context())

        cloud.worker = failing
        teach(deployed)
        assert_sorted(deployed)
        assert len(cloud.errors) == 3

    @pytest.mark.usefixtures("short_invocations")
    def test_without_step_functions_one_invocation_after_another_sorts_them(self, deployed, cloud):
        cloud.refused.add("StartExecution")
        teach(deployed)
        assert_sorted(deployed)
        assert cloud.tasks_of("sort-part") == []
        assert max(task["step"] for task in cloud.tasks_of("run")) > 23 > LAMBDA_CHAIN

    @pytest.mark.usefixtures("short_invocations")
    def test_a_chain_of_invocations_has_a_limit_and_goes_on_when_asked(self, deployed, cloud, monkeypatch):
        monkeypatch.setattr("app.aws_lambda.worker.MOST_STEPS", 10)
        monkeypatch.setattr(
            "app.jobs.leases.Suspend.__init__.__defaults__", (None, 1)
        )  # seconds in the queue
        cloud.refused.add("StartExecution")
        teach(deployed)
        assert_sorted(deployed)
        assert max(task["step"] for task in cloud.tasks_of("run")) == 10

    def test_every_task_may_arrive_twice(self, deployed, cloud, worker):
        cloud.worker = lambda event: worker(event, context()) | worker(event, context())
        teach(deployed)
        assert import_file(deployed, "more.csv", as_csv(rows(50, seed=2)))["added"] == 50
        assert_sorted(deployed)
        assert deployed("GET", C).json["documents"] == 80


@pytest.mark.usefixtures("short_invocations")
class TestCheckpoints:
    @pytest.fixture
    def pdfs_read(self, monkeypatch):
        names, read = [], pdf.pdf_text
        monkeypatch.setattr(extraction, "_SHARD_CHARACTERS", 200)
        monkeypatch.setattr(pdf, "pdf_text", lambda source: names.append(source.name) or read(source))
        return names

    def archive(self):
        files = {
            f"{name}/{number:02}.pdf": as_pdf(text) for number, (text, name) in enumerate(rows(24, seed=3))
        }
        return as_zip(files | {"billing/broken.pdf": b"%PDF-1.7 cut short"})

    def test_an_import_reads_each_pdf_once(self, deployed, cloud, pdfs_read):
        deployed("POST", "/classifiers", json={"id": "c", "algorithm": "linear"})
        summary = import_file(deployed, "all.zip", self.archive())
        assert (summary["added"], [each["file"] for each in summary["problems"]]) == (
            24,
            ["billing/broken.pdf"],
        )
        stored = {
            (each["text"].strip(), each["category"]["id"]) for each in deployed("GET", f"{C}/documents").json
        }
        assert stored == set(rows(24, seed=3))
        assert len(pdfs_read) == len(set(pdfs_read)) == 25
        assert len(cloud.tasks) > 5

    def test_a_batch_reads_each_pdf_once(self, deployed, cloud, pdfs_read):
        teach(deployed)
        assert len(sort_file(deployed, "all.zip", self.archive())) == 25
        assert len(pdfs_read) == 25
        assert len(cloud.tasks) > 5

    @pytest.mark.usefixtures("slow_training")
    def test_a_training_encodes_each_text_once(self, deployed, cloud, monkeypatch):
        encode, encoded = encoders.Encoders.encode, []

        def noting(self, name, texts):
            encoded.extend(texts)
            return encode(self, name, texts)

        monkeypatch.setattr(encoders.Encoders, "encode", noting)
        monkeypatch.setattr(vectors, "_SHARD_TEXTS", 10)
        monkeypatch.setattr("app.service.training.learning.QUICK_SECONDS", 0)
        teach(deployed, 45, "semantic")
        assert train(deployed)["algorithm"] == "semantic"
        texts = {text for text, _ in rows(45)}
        assert sorted(text for text in encoded if text in texts) == sorted(texts)
        assert len(cloud.tasks) >= 5


@pytest.mark.usefixtures("slow_training")
def test_a_burst_of_writes_causes_few_trainings_and_none_in_a_request(deployed, cloud):
    teach(deployed)
    assert train(deployed)["model"] == 1
    for text, name in rows(40, seed=4):
        assert deployed("POST", f"{C}/documents", json={"text": text, "category": name}).status_code == 201
    assert deployed("POST", f"{C}/classify", json={"text": "parcel"}).json["categories"] == ["shipping"]
    cloud.settle()
    answer = deployed("POST", f"{C}/classify", json={"text": "parcel"}).json
    assert answer["pending"] == 0
    assert 2 <= answer["model"] <= len(cloud.tasks) <= 6


@pytest.mark.usefixtures("slow_training")
def test_a_write_is_acknowledged_although_the_worker_cannot_be_called(deployed, cloud):
    cloud.refused.add("Invoke")
    teach(deployed)
    reply = deployed("POST", f"{C}/train")
    assert (reply.status_code, "role" in reply.json["detail"]) == (503, True)
    cloud.refused.clear()
    assert train(deployed)["documents"] == 30


def test_a_new_password_ends_sessions_and_a_missing_one_ends_service(deployed, cloud, monkeypatch):
    login = deployed("POST", "/login", json={"password": cloud.parameters[PASSWORD_PARAMETER]})
    session = {"Authorization": "", "Cookie": login.headers["Set-Cookie"].split(";")[0]}
    cloud.parameters[PASSWORD_PARAMETER] = "another one"
    assert deployed("GET", "/classifiers", session).status_code == 200

    monkeypatch.setattr(password, "FRESH_SECONDS", 0)
    assert deployed("GET", "/classifiers", session).status_code == 401
    assert deployed("GET", "/classifiers").status_code == 401
    assert deployed("GET", "/classifiers", {"Authorization": "Bearer another one"}).status_code == 200
    cloud.parameters.clear()
    assert deployed("GET", "/classifiers", {"Authorization": "Bearer another one"}).status_code == 503


def test_the_schedule_runs_the_clean_up(cloud, worker):
    cloud.worker(json.loads(cloud.template["Worker"]["Events"]["CleanUp"]["Properties"]["Input"]))
    assert get_sealed(worker.installation.catalog.store, SWEPT, dict)["at"] == pytest.approx(
        time.time(), abs=60
    )


def test_a_fault_reaches_lambda_without_its_message(folder_url, monkeypatch, capsys):
    text = "a private text"

    def fail(*_, **__):
        raise KeyError(text)

    monkeypatch.setattr(cleanup, "sweep", fail)
    with pytest.raises(TaskFailed, match=r"^KeyError$"):
        Function({"SORTWELL_STORE": folder_url})({"task": "sweep"}, context())
    assert text not in capsys.readouterr().err
