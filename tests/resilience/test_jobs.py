"""Jobs outlive their runners, and cost the store little."""

import threading

import pytest

from app.ingest.sources import bytes_source
from app.records.imports import ReadOptions
from app.service import importing, jobs, runner, uploads
from app.service.classifiers import create_classifier, delete_classifier, open_classifier
from tests.aws.scripts import C, as_csv, rows
from tests.resilience import operations
from tests.resilience.support import client_of, installation_on, let_leases_run_out


class Death(BaseException):
    """Leaves the job's record as a killed runner would."""


@pytest.fixture
def tickets():
    return []


@pytest.fixture
def classifier(folder_url, tickets):
    installation = installation_on(folder_url)
    installation.dispatch = tickets.append
    return create_classifier(installation, "c", {"algorithm": "linear"})


@pytest.fixture
def job(classifier):
    upload = uploads.stage(classifier, [bytes_source("rows.csv", as_csv(rows(30)))])
    return jobs.submit(classifier, jobs.Import(upload, ReadOptions(), {}))


def die(classifier, ticket):
    def fatal(*_, **__):
        raise Death

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(importing, "import_files", fatal)
        with pytest.raises(Death):
            runner.run_job(classifier.installation, ticket)
    let_leases_run_out(classifier.store)


def test_whoever_asks_restarts_a_dead_runner(classifier, job, tickets):
    die(classifier, tickets.pop())
    assert not jobs.poll(classifier, job).over
    assert not jobs.poll(classifier, job).over
    [ticket] = tickets
    runner.run_job(classifier.installation, ticket)
    assert jobs.poll(classifier, job).result["added"] == 30


@pytest.mark.parametrize("restarted_by", ["a caller", "lambda"])
def test_a_job_that_kills_each_runner_fails_in_the_end(classifier, job, tickets, restarted_by):
    for _ in range(jobs.ATTEMPTS):
        die(classifier, tickets[-1])
        if restarted_by == "a caller":
            jobs.poll(classifier, job)
    runner.run_job(classifier.installation, tickets[-1])
    failed = jobs.poll(classifier, job)
    assert (failed.state, "interrupted 3 times" in failed.error) == ("failed", True)
    assert classifier.refresh().documents == 0


def test_a_job_whose_tickets_never_arrive_fails_in_the_end(classifier, job, tickets):
    for _ in range(jobs.ATTEMPTS):
        let_leases_run_out(classifier.store)
        state = jobs.poll(classifier, job).state
    assert (state, len(tickets)) == ("failed", jobs.ATTEMPTS)


@pytest.fixture
def stall(classifier, folder_url, tickets):
    """Starts a runner that freezes before it writes under a folder. Returns what lets it run to its end."""

    def stall(folder):
        frozen, thawed = threading.Event(), threading.Event()

        def interfere(number, name, call):
            if name == "put" and folder in installation.store.calls[number][1]:
                frozen.set()
                thawed.wait()
            return call()

        installation = installation_on(folder_url, interfere)
        thread = threading.Thread(target=runner.run_job, args=(installation, tickets.pop()), daemon=True)
        thread.start()
        assert frozen.wait(30)
        let_leases_run_out(classifier.store)
        return lambda: (thawed.set(), thread.join())

    return stall


def test_a_stale_runner_cannot_commit(classifier, job, tickets, stall, monkeypatch):
    monkeypatch.setattr("app.service.draft.SEGMENT_BYTES", 1000)
    thaw = stall("/segments/")
    jobs.poll(classifier, job)
    thaw()
    assert (classifier.refresh().documents, jobs.poll(classifier, job).state) == (0, "queued")
    runner.run_job(classifier.installation, tickets.pop())
    assert classifier.refresh().documents == 30


@pytest.mark.parametrize("first", ["the stale one", "the new one"])
def test_two_runners_at_the_very_commit_import_once(classifier, job, stall, first):
    thaws = [stall("/imports/")]
    jobs.poll(classifier, job)
    thaws.append(stall("/imports/"))
    for thaw in thaws if first == "the stale one" else reversed(thaws):
        thaw()
    assert jobs.poll(classifier, job).result["added"] == classifier.refresh().documents == 30


def test_a_stale_trainer_publishes_nothing(classifier, job, tickets, stall):
    runner.run_job(classifier.installation, tickets.pop())
    thaw = stall("/models/")
    jobs.poll(classifier, jobs.TRAINING)
    thaw()
    assert classifier.refresh().models == ()


def test_a_job_does_not_reach_a_classifier_that_was_made_again(classifier, job, stall):
    thaw = stall("/imports/")
    delete_classifier(classifier)
    create_classifier(classifier.installation, "c", {})
    thaw()
    assert open_classifier(classifier.installation, "c").head.documents == 0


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
    written = [key for each in installations for name, key in each.store.calls if name == "put"]
    assert sum(key.endswith("-model") for key in written) == 1


def test_a_warm_classification_is_one_read(folder_url):
    installation = installation_on(folder_url)
    operations.prepare(installation)
    client = client_of(installation)
    client.post(f"{C}/classify", json={"text": "parcel"})
    installation.store.calls.clear()
    assert client.post(f"{C}/classify", json={"text": "invoice"}).json["categories"] == ["billing"]
    assert installation.store.calls == [("get_versioned", "heads/c")]
