"""Jobs: their progress, and what a finished one leaves to download."""

from collections.abc import Callable
from typing import IO
from urllib.parse import quote

import msgspec
from flask import Blueprint, Response, current_app, redirect
from msgspec.structs import replace

from ...jobs import state as jobs
from ...records.ids import new_id
from ...records.imports import ImportSummary
from ...repository.classifier import Classifier
from ...repository.files import kept_files
from ...repository.head import Head
from ...repository.sealing import get_file
from ...repository.sorted_files import job_key
from ...repository.themes import Proposal
from ...service.sorting.outputs import SortSummary
from ..guard import may
from ..home import search_page
from ..links import href, path
from ..operations import FILE, C, job_queue, route, trainer
from ..paging import listed
from ..replies import JobKind, JobOut, SortOut, imported_out
from ..requests import Indicators
from ..responder import content_type, done, download, respond, see, wants_html

blueprint = Blueprint("jobs", __name__)

JOB = f"{C}/jobs/<job>"
_KINDS: dict[type, JobKind] = {
    jobs.Train: "train",
    jobs.Import: "import",
    jobs.Sort: "sort",
    jobs.FindThemes: "themes",
    jobs.Resort: "results",
}
_LISTED = 20
_SCRIPT_WAIT_SECONDS = 20.0
_PAGE_WAIT_SECONDS = 1.0  # after which a progress bar is better than a still page
_FILE_WAIT_SECONDS = 2.0  # the same for a link to a file, where that bar is on another page


class ResultQuery(msgspec.Struct):
    indicators: Indicators = False


def patience(*, download: bool = False) -> float:
    """How long a request waits for its job. A page can show the progress instead, but a download cannot."""
    return _PAGE_WAIT_SECONDS if wants_html() and not download else _SCRIPT_WAIT_SECONDS


def started(
    classifier: Classifier, task: jobs.Import | jobs.Sort, finished: Callable[[jobs.Job], Response]
) -> Response:
    from ...service.imports.uploads import note_job

    id = new_id()
    note_job(classifier, id, task)
    job_queue(classifier).submit(task, id)
    return awaited(classifier, id, finished, path(classifier.head, "jobs", id))


def awaited(classifier: Classifier, id: str, finished: Callable[[jobs.Job], Response], page: str) -> Response:
    """If a job ends soon a script gets its outcome, and otherwise its URL. A browser goes to `page`."""
    html = wants_html()
    job = job_queue(classifier).wait_for(id, patience())
    if job.state == "failed":
        raise job.failure()
    if job.state == "done" and not html:
        classifier.refresh()
        return finished(job)
    out = job_out(classifier, job)
    return done(out, "Started.", 202, location=out.href, go=page)


def page_after(head: Head, summary: ImportSummary) -> str:
    """An import ends on the results of its file, or on its summary if it has kept none.

    With one category and texts to read, it ends on the search for that.
    """
    if head.uncategorised and (sought := head.sole_category):
        return search_page(head, sought)
    if summary.file and any(each.id == summary.file for each in kept_files(head)):
        return path(head, "files", summary.file, "results", added=summary.id)
    return path(head, "imports", summary.id)


def sorted_file(write: Callable[[IO[bytes]], SortSummary]) -> Response:
    headers = {}

    def named(out: IO[bytes]) -> str:
        summary = write(out)
        if summary.notice:
            headers["Sortwell-Notice"] = quote(summary.notice, safe=' ,.:()"')
        return summary.filename

    response = download(named)
    response.headers.update(headers)
    return response


def job_out(classifier: Classifier, job: jobs.Job) -> JobOut:
    from ...service.sorting.parts import progress_of

    head, result = classifier.head, job.result
    writes_file = isinstance(job.task, jobs.Resort) and job.task.format is not None
    if isinstance(job.task, jobs.Import) and job.state == "done":
        result = imported_out(classifier, msgspec.convert(result, ImportSummary))
    if (writes_file or isinstance(job.task, jobs.Sort)) and job.state == "done":
        result = msgspec.convert({**result, "href": href(head, "jobs", job.id, "result")}, SortOut)
    if isinstance(job.task, jobs.FindThemes) and job.state == "done":
        from ...service.themes.matching import themes_of

        result = themes_of(classifier, msgspec.convert(result, Proposal))
    return JobOut(
        href(head, "jobs", job.id),
        kind="corrections" if writes_file else _KINDS[type(job.task)],
        state="running" if job.state == "queued" else job.state,
        progress=progress_of(classifier, job),
        result=result,
        error=job.error,
        id=job.id,
        created=job.created,
    )


def recent_jobs(classifier: Classifier) -> list[JobOut]:
    from ...service.imports.uploads import name_of

    return [
        replace(job_out(classifier, job), name=name_of(classifier, job.task.upload))
        for job in job_queue(classifier).recent(_LISTED)
        if isinstance(job.task, jobs.Import | jobs.Sort)
    ]


@route(blueprint, "GET", f"{C}/jobs", access="classify", replies={200: list[JobOut]})
def list_jobs(classifier: Classifier) -> Response:
    """The recent and running jobs that sort or import a file, newest first."""
    found = recent_jobs(classifier)
    return listed(respond(found, "jobs.html"), len(found))


@route(blueprint, "GET", JOB, access="classify", replies={200: JobOut})
def show_job(classifier: Classifier, job: str) -> Response:
    """A job's state, progress and result."""
    found = job_queue(classifier).find(job)
    out = job_out(classifier, found)
    if wants_html() and out.kind == "import" and out.state == "done":
        classifier.refresh()  # the job may have ended after the head was read
        return see(page_after(classifier.head, msgspec.convert(found.result, ImportSummary)))
    if wants_html() and out.kind in ("themes", "results"):
        return see(path(classifier.head, out.kind))
    return respond(out, "job.html", job=job, task=found.task)


@route(
    blueprint,
    "GET",
    f"{JOB}/result",
    access="classify",
    query=ResultQuery,
    replies={200: FILE, 202: JobOut, 303: None},
)
def download_result(classifier: Classifier, job: str, query: ResultQuery) -> Response:
    """The sorted file, with today's answers. On AWS the reply is a redirect to the bucket."""
    from ...service.sorting.downloads import refuse_if_erased

    queue = job_queue(classifier)
    found = queue.find(job)
    if isinstance(task := found.task, jobs.Resort) and task.format and found.state == "done":
        if task.job:
            refuse_if_erased(classifier, task.job, queue.finished_sort(task.job))
        return written_file(classifier, found)
    first = queue.finished_sort(job)
    refuse_if_erased(classifier, job, first)
    if not classifier.head.can_answer:  # there are no newer answers to give
        return written_file(classifier, found)
    indicators = first.indicators or query.indicators
    format = "same" if indicators and first.format in ("json", "zip") else first.format
    again = jobs.Resort(job=job, format=format, top=first.top, people=may("teach"), indicators=indicators)
    return download_today(classifier, again)


def download_today(classifier: Classifier, task: jobs.Resort) -> Response:
    from ...service.sorting.downloads import written_today

    job = written_today(trainer(classifier), task, _FILE_WAIT_SECONDS if wants_html() else patience())
    if job.over:
        return written_file(classifier, job)
    out = job_out(classifier, job)
    return done(out, "Started.", 202, location=out.href, go=path(classifier.head, "jobs", job.id))


def written_file(classifier: Classifier, job: jobs.Job) -> Response:
    """What a job that is done has written."""
    summary = msgspec.convert(job.result, SortSummary)
    store, key = classifier.store, job_key(classifier, job.id, "result")
    direct = current_app.config["DIRECT_ABOVE"] is not None
    if link := direct and store.download_link(key, summary.filename, content_type(summary.filename)):
        return current_app.make_response(redirect(link, 303))

    def copy(out: IO[bytes]) -> SortSummary:
        get_file(store, key, out)
        return summary

    return sorted_file(copy)


@route(blueprint, "POST", f"{JOB}/review", access="teach", replies={201: ImportSummary})
def send_to_review(classifier: Classifier, job: str) -> Response:
    """Store the texts of a sorted file's unsure rows, for Review. A kept file needs no such step."""
    from ...service.imports.importing import import_texts
    from ...service.table.listing import doubtful_texts
    from ...service.table.opening import Scope, open_table

    table = open_table(trainer(classifier), Scope(job=job), patience(download=True)).table
    summary = import_texts(classifier, doubtful_texts(table), f"Unsure rows of {table.rows.name}")
    return done(summary, "Sent.", 201, go=path(classifier.head, "review", "uncategorised"))
