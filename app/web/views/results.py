"""Results: the shares of the categories among all rows or those of one file."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal, Protocol

from flask import Blueprint, Response
from msgspec import Meta
from msgspec.structs import replace

from ...errors import Invalid, NotFound, Unavailable, Unreadable
from ...records.shares import Division, Shares, Showing
from ...repository.classifier import Classifier
from ...repository.files import find_file
from ...service.next_step import next_step
from ..guard import may
from ..links import here, path
from ..operations import FILE, C, job_queue, route, trainer
from ..replies import JobOut, file_out
from ..requests import Wait
from ..responder import done, respond, see, wants_html
from .files import KEPT_FILE
from .handouts import figures_file
from .jobs import JOB, job_out, patience

if TYPE_CHECKING:
    from ...service.table.opening import Opened, Scope

blueprint = Blueprint("results", __name__)

OF_ALL, OF_FILE, OF_JOB = f"{C}/results", f"{KEPT_FILE}/results", f"{JOB}/results"

Examples = Annotated[
    bool, Meta(description="Of all rows: also count those that were posted with a category.")
]


class SharesQuery(Showing, frozen=True, kw_only=True):
    examples: Examples = False
    wait: Wait = True
    format: Literal["csv", "xlsx", "svg"] | None = None
    added: Annotated[str, Meta(description="On the page: the import to report on.")] | None = None


class Asking(Protocol):
    """What the queries for shares and for rows have in common."""

    @property
    def wait(self) -> bool: ...
    @property
    def format(self) -> str | None: ...


_SHARES: dict[str, Any] = {"query": SharesQuery, "replies": {200: (Shares, FILE), 202: JobOut}}


@route(blueprint, "GET", OF_ALL, access="teach", **_SHARES)
def all_shares(classifier: Classifier, query: SharesQuery) -> Response:
    """The share of each category among all rows, corrected by any spot check. `format` gives a file."""
    return _shares(classifier, scope_of(examples=query.examples), query)


@route(blueprint, "GET", OF_FILE, access="teach", **_SHARES)
def file_shares(classifier: Classifier, file: str, query: SharesQuery) -> Response:
    """The same for a kept file."""
    return _shares(classifier, scope_of(file=find_file(classifier.head, file).id), query)


@route(blueprint, "GET", OF_JOB, access="classify", **_SHARES)
def job_shares(classifier: Classifier, job: str, query: SharesQuery) -> Response:
    """The same for the file that a job has sorted."""
    if wants_html() and job_queue(classifier).find(job).state != "done":
        return see(path(classifier.head, "jobs", job))
    return _shares(classifier, scope_of(job=job), query)


def scope_of(**which: Any) -> "Scope":
    from ...service.table.opening import Scope

    return Scope(**which)


def base_of(scope: "Scope") -> tuple[str, ...]:
    """The parts of the URL of its results."""
    return (*(("files", scope.file) if scope.file else ("jobs", scope.job) if scope.job else ()), "results")


def open_scope(classifier: Classifier, scope: "Scope", query: Asking) -> "Opened":
    from ...service.table.opening import open_table

    seconds = patience(download=query.format is not None) if query.wait else 0
    return open_table(trainer(classifier), scope, seconds, wait=query.wait)


def still_counting(classifier: Classifier, opened: "Opened", query: Asking) -> Response | None:
    """A page, and a script that will not wait, get the answers so far. A file must have them all."""
    if opened.running is None or (not query.format and (wants_html() or not query.wait)):
        return None
    out = job_out(classifier, opened.running)
    return done(out, "Counting.", 202, location=out.href, go=here(format=None))


def _shares(classifier: Classifier, scope: "Scope", query: SharesQuery) -> Response:
    from ...export import charts
    from ...service.table.figures import shares_of

    context: dict[str, Any] = {"query": query, "base": base_of(scope), "scope": scope, "charts": charts}
    is_page, head = wants_html() and not query.format, classifier.head
    if is_page and scope.file:
        context |= _about_file(classifier, scope.file, query.added)
    if is_page and not head.can_answer:
        return respond(None, "results.html", **context)
    if is_page and not head.in_use and job_queue(classifier).has_background:
        return respond(None, "results.html", running=trainer(classifier).status()[1] or True, **context)
    try:
        opened = open_scope(classifier, scope, query)
    except Unavailable as error:
        if not is_page or "object" in error.facts:
            raise
        return respond(None, "results.html", running=True, delay=error.detail, **context)  # it asks again
    if waiting := still_counting(classifier, opened, query):
        return waiting
    if is_page and not query.by and (columns := opened.table.rows.columns):
        query = context["query"] = replace(query, by=min(columns, key=lambda it: it.remoteness).name)
    count, doubt = partial(shares_of, classifier, opened.table), None
    division = Division(**{name: getattr(query, name) for name in Division.__struct_fields__})
    try:
        shares = count(division)
    except (Invalid, Unreadable) as error:
        if not is_page:
            raise
        shares, doubt = count(), error  # the page asks, beside the other figures
    if query.format:
        return figures_file(classifier, opened.table, shares, query, query.format, examples=query.examples)
    if is_page and may("teach"):
        context["step"] = next_step(classifier, shares, is_stored=scope.job is None)
    return respond(shares, "results.html", doubt=doubt, running=opened.running, **context)


def _about_file(classifier: Classifier, file: str, added: str | None) -> dict[str, Any]:
    from ...service.imports.importing import import_summary

    about: dict[str, Any] = {"kept": file_out(classifier, find_file(classifier.head, file))}
    with suppress(NotFound):  # an address may outlast the week for which an import is remembered
        about["added"] = added and import_summary(classifier, added)
    return about
