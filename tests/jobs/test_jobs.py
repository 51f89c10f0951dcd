"""Jobs outlive their runners, and cost the store little."""

import threading

import pytest

from app.ingest.sources import bytes_source
from app.jobs import state as jobs
from app.jobs.queue import ATTEMPTS
from app.records.imports import ReadOptions
from app.repository.lifecycle import delete_classifier
from app.service.classifiers import create_classifier, open_classifier
from app.service.imports import importing, uploads
from tests.aws.scripts import C, as_csv, rows
from tests.resilience import operations
from tests.resilience.support import client_of, installation_on, let_leases_run_out


class Death(BaseException):
    """Leaves the job's record as a killed runner would."""


@pytest.fixture
def tickets():
    return []


@pytest.fixture
def installation(folder_url, tickets):
    installation = installation_on(folder_url)
    installation.runners.dispatch = tickets.append
    return installation


@pytest.fixture
def queue(installation, classifier):
    return installation.jobs(classifier)


@pytest.fixture
def job(classifier, queue):
    upload = uploads.stage(classifier, [bytes_source("rows.csv", as_csv(rows(30)))])
    return queue.submit(jobs.Import(upload, ReadOptions(), {}))


def die(installation, ticket):
    def fatal(*_, **__):
        raise Death

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(importing, "import_files", fatal)
        with pytest.raises(Death):
            installation.run_job(ticket)
    let_leases_run_out(installation.catalog.store)


def test_whoever_asks_restarts_a_dead_runner(installation, queue, classifier, job, tickets):
    die(installation, tickets.pop())
    assert not queue.poll(job).over
    assert not queue.poll(job).over
    [ticket] = tickets
    installation.run_job(ticket)
    assert queue.poll(job).result["added"] == 30


@pytest.mark.parametrize("restarted_by", ["a caller", "lambda"])
def test_a_job_that_kills_each_runner_fails_in_the_end(
    installation, queue, classifier, job, tickets, restarted_by
):
    for _ in range(ATTEMPTS):
        die(installation, tickets[-1])
        if restarted_by == "a caller":
            queue.poll(job)
    installation.run_job(tickets[-1])
    failed = queue.poll(job)
    assert (failed.state, "interrupted 3 times" in failed.error) == ("failed", True)
    assert classifier.refresh().documents == 0


def test_a_job_whose_tickets_never_arrive_fails_in_the_end(queue, classifier, job, tickets):
    for _ in range(ATTEMPTS):
        let_leases_run_out(classifier.store)
        state = queue.poll(job).state
    assert (state, len(tickets)) == ("failed", ATTEMPTS)


@pytest.fixture
def stall(classifier, folder_url, tickets):
    """Starts a runner that freezes before it writes under a folder. Returns what lets it run to its end."""

    def stall(folder):
        frozen, thawed = threading.Event(), threading.Event()

        def interfere(number, name, call):
            if name == "put" and folder in installation.catalog.store.calls[number][1]:
                frozen.set()
                thawed.wait()
            return call()

        installation = installation_on(folder_url, interfere)
        thread = threading.Thread(target=installation.run_job, args=[tickets.pop()], daemon=True)
        thread.start()
        assert frozen.wait(30)
        let_leases_run_out(classifier.store)
        return lambda: (thawed.set(), thread.join())

    return stall


def test_a_stale_runner_cannot_commit(installation, queue, classifier, job, tickets, stall, monkeypatch):
    monkeypatch.setattr("app.repository.draft.SEGMENT_BYTES", 1000)
    thaw = stall("/segments/")
    queue.poll(job)
    thaw()
    assert (classifier.refresh().documents, queue.poll(job).state) == (0, "queued")
    installation.run_job(tickets.pop())
    assert classifier.refresh().documents == 30


@pytest.mark.parametrize("first", ["the stale one", "the new one"])
def test_two_runners_at_the_very_commit_import_once(queue, classifier, job, stall, first):
    thaws = [stall("/changes/")]
    queue.poll(job)
    thaws.append(stall("/changes/"))
    for thaw in thaws if first == "the stale one" else reversed(thaws):
        thaw()
    assert queue.poll(job).result["added"] == classifier.refresh().documents == 30


def test_a_stale_trainer_publishes_nothing(installation, queue, classifier, job, tickets, stall):
    installation.run_job(tickets.pop())
    thaw = stall("/models/")
    queue.poll(jobs.TRAINING)
    thaw()
    assert classifier.refresh().models == ()


def test_a_job_does_not_reach_a_classifier_that_was_made_again(installation, classifier, job, stall):
    thaw = stall("/changes/")
    delete_classifier(installation.catalog, "c")
    create_classifier(installation.catalog, "c", {})
    thaw()
    assert open_classifier(installation.catalog, "c").head.documents == 0


def test_callers_at_one_moment_share_one_training(folder_url):
    operations.prepare(installation_on(folder_url))
    installations, answers = [installation_on(folder_url) for _ in range(6)], []

    def ask(client):
        answers.append(client.post(f"{C}/classify", json={"text": "parcel"}).json)

    threads = [threading.Thread(target=ask, args=[client_of(each)]) for each in installations]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [(answer["model"], answer["pending"]) for answer in answers] == [(2, 0)] * 6
    written = [key for each in installations for name, key in each.catalog.store.calls if name == "put"]
    assert sum(key.endswith("-model") for key in written) == 1


def test_a_warm_classification_is_one_read(folder_url):
    installation = installation_on(folder_url)
    operations.prepare(installation)
    client = client_of(installation)
    client.post(f"{C}/classify", json={"text": "parcel"})
    installation.catalog.store.calls.clear()
    assert client.post(f"{C}/classify", json={"text": "invoice"}).json["categories"] == ["billing"]
    assert installation.catalog.store.calls == [("get_versioned", "heads/c")]
