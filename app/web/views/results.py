"""Results: the shares of the categories among all rows or those of one file, and the rows behind them."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from typing import IO, TYPE_CHECKING, Annotated, Any, Literal

from flask import Blueprint, Response
from msgspec import Meta, Struct
from msgspec.structs import replace

from ...errors import Invalid, Unavailable, Unreadable
from ...records.fields import commonest_fields
from ...records.shares import CountedText, Grouping, Selection, Shares, Showing
from ...repository.classifier import Classifier
from ...repository.files import find_file
from .. import inputs
from ..links import here, path
from ..operations import FILE, C, job_queue, route, trainer
from ..paging import linked
from ..replies import JobOut
from ..requests import Count, RowNumber, Wait
from ..responder import done, download, respond, see, wants_html
from .files import KEPT_FILE
from .handouts import figures_file
from .jobs import JOB, job_out, patience

if TYPE_CHECKING:
    from ...service.table.opening import Opened, Scope

blueprint = Blueprint("results", __name__)

OF_ALL, OF_FILE, OF_JOB = f"{C}/results", f"{KEPT_FILE}/results", f"{JOB}/results"
_PAGE_TEXTS, _JSON_TEXTS = 25, 100

Examples = Annotated[
    bool, Meta(description="Of all rows: also count those that were posted with a category.")
]


class SharesQuery(Showing, frozen=True, kw_only=True):
    examples: Examples = False
    wait: Wait = True
    format: Literal["csv", "xlsx", "svg"] | None = None


class TextsQuery(Selection, frozen=True, kw_only=True):
    examples: Examples = False
    wait: Wait = True
    start: Annotated[RowNumber, Meta(description="The row at which the page begins.")] = 0
    limit: Count | None = None
    format: (
        Annotated[Literal["csv", "xlsx", "jsonl"], Meta(description="All of them, as a sheet.")] | None
    ) = None


class Correction(Struct):
    categories: Annotated[list[str], Meta(description="[] is none of them.")]
    shown: Annotated[list[str], Meta(description="It is 412 if a person has given others since.")] | None = (
        None
    )


_SHARES: dict[str, Any] = {"query": SharesQuery, "replies": {200: (Shares, FILE), 202: JobOut}}
_TEXTS: dict[str, Any] = {"query": TextsQuery, "replies": {200: (list[CountedText], FILE), 202: JobOut}}
_CORRECTING: dict[str, Any] = {"access": "teach", "body": Correction, "replies": {200: CountedText}}


@route(blueprint, "GET", OF_ALL, access="teach", **_SHARES)
def all_shares(classifier: Classifier, query: SharesQuery) -> Response:
    """The share of each category among all rows, corrected by any spot check. `format` gives a file."""
    return _shares(classifier, _scope(examples=query.examples), query)


@route(blueprint, "GET", OF_FILE, access="teach", **_SHARES)
def file_shares(classifier: Classifier, file: str, query: SharesQuery) -> Response:
    """The same for a kept file."""
    return _shares(classifier, _scope(file=find_file(classifier.head, file).id), query)


@route(blueprint, "GET", OF_JOB, access="classify", **_SHARES)
def job_shares(classifier: Classifier, job: str, query: SharesQuery) -> Response:
    """The same for the file that a job has sorted."""
    if wants_html() and job_queue(classifier).find(job).state != "done":
        return see(path(classifier.head, "jobs", job))
    return _shares(classifier, _scope(job=job), query)


@route(blueprint, "GET", f"{OF_ALL}/texts", access="teach", **_TEXTS)
def all_texts(classifier: Classifier, query: TextsQuery) -> Response:
    """The rows behind a share. The Link header leads on."""
    return _texts(classifier, _scope(examples=query.examples), query)


@route(blueprint, "GET", f"{OF_FILE}/texts", access="teach", **_TEXTS)
def file_texts(classifier: Classifier, file: str, query: TextsQuery) -> Response:
    """The rows behind a share of a kept file."""
    return _texts(classifier, _scope(file=file), query)


@route(blueprint, "GET", f"{OF_JOB}/texts", access="classify", **_TEXTS)
def job_texts(classifier: Classifier, job: str, query: TextsQuery) -> Response:
    """The rows behind a share of a sorted file."""
    return _texts(classifier, _scope(job=job), query)


@route(blueprint, "PUT", f"{OF_ALL}/texts/<row>", **_CORRECTING)
def correct_in_all(classifier: Classifier, row: str) -> Response:
    """Label a row's text. The label holds for every row that has this text."""
    return _correct(classifier, _scope(examples=True), row)


@route(blueprint, "PUT", f"{OF_FILE}/texts/<row>", **_CORRECTING)
def correct_in_file(classifier: Classifier, file: str, row: str) -> Response:
    """The same for a row of a kept file."""
    return _correct(classifier, _scope(file=file), row)


@route(blueprint, "PUT", f"{OF_JOB}/texts/<row>", **_CORRECTING)
def correct_in_job(classifier: Classifier, job: str, row: str) -> Response:
    """The same for a row of a sorted file, whose text becomes an example."""
    return _correct(classifier, _scope(job=job), row)


def _scope(**which: Any) -> "Scope":
    from ...service.table.opening import Scope

    return Scope(**which)


def _base(scope: "Scope") -> tuple[str, ...]:
    """The parts of the URL of its results."""
    return (*(("files", scope.file) if scope.file else ("jobs", scope.job) if scope.job else ()), "results")


def _open(classifier: Classifier, scope: "Scope", query: SharesQuery | TextsQuery) -> "Opened":
    from ...service.table.opening import open_table

    seconds = patience(download=query.format is not None) if query.wait else 0
    return open_table(trainer(classifier), scope, seconds, wait=query.wait)


def _counting(classifier: Classifier, opened: "Opened", query: SharesQuery | TextsQuery) -> Response | None:
    """A page, and a script that will not wait, get the answers so far. A file must have them all."""
    if opened.running is None or (not query.format and (wants_html() or not query.wait)):
        return None
    out = job_out(classifier, opened.running)
    return done(out, "Counting.", 202, location=out.href, go=here(format=None))


def _shares(classifier: Classifier, scope: "Scope", query: SharesQuery) -> Response:
    from ...export import charts
    from ...service.table.figures import shares_of

    context: dict[str, Any] = {"query": query, "base": _base(scope), "scope": scope, "charts": charts}
    is_page, head = wants_html() and not query.format, classifier.head
    if is_page and not head.can_answer:
        return respond(None, "results.html", **context)
    if is_page and not head.in_use and job_queue(classifier).has_background:
        return respond(None, "results.html", running=trainer(classifier).status()[1] or True, **context)
    try:
        opened = _open(classifier, scope, query)
    except Unavailable as error:
        if not is_page or "object" in error.facts:
            raise
        return respond(None, "results.html", running=True, delay=error.detail, **context)  # it asks again
    if waiting := _counting(classifier, opened, query):
        return waiting
    if is_page and not query.by and (columns := opened.table.rows.columns):
        query = context["query"] = replace(query, by=min(columns, key=lambda it: it.remoteness).name)
    count, doubt = partial(shares_of, classifier, opened.table), None
    grouping = Grouping(**{name: getattr(query, name) for name in Grouping.__struct_fields__})
    try:
        shares = count(grouping)
    except (Invalid, Unreadable) as error:
        if not is_page:
            raise
        shares, doubt = count(), error  # the page asks, beside the other figures
    if query.format:
        return figures_file(classifier, opened.table, shares, query, query.format)
    return respond(shares, "results.html", doubt=doubt, running=opened.running, **context)


def _texts(classifier: Classifier, scope: "Scope", query: TextsQuery) -> Response:
    from ...export.shares import write_texts
    from ...service.table.listing import read_texts, select

    opened = _open(classifier, scope, query)
    if waiting := _counting(classifier, opened, query):
        return waiting
    table, rows = opened.table, opened.table.rows
    places = select(table, classifier.head.taxonomy, query)
    if format := query.format:
        fields = commonest_fields(each.fields for each in rows.documents(rows.texts_with_fields) if each)
        write = partial(write_texts, format=format, texts=read_texts(table, places), fields=fields)
        return _download(rows.name, "texts", format, write)
    limit = query.limit or (_PAGE_TEXTS if wants_html() else _JSON_TEXTS)
    # By row and not by offset, since a text that is corrected leaves the list.
    numbers = rows.numbers[places]
    offset = int(numbers.searchsorted(query.start))
    shown, links = places[offset : offset + limit], {}
    if offset + limit < len(numbers):
        links["next"] = here(start=numbers[offset + limit])
    if offset:
        links["prev"] = here(start=numbers[max(offset - limit, 0)])
    context: dict[str, Any] = {
        "query": query,
        "base": _base(scope),
        "name": rows.name,
        "offset": offset,
        "total": len(numbers),
        "pages": links,
    }
    return linked(respond(list(read_texts(table, shown)), "result_texts.html", **context), links, len(places))


def _correct(classifier: Classifier, scope: "Scope", row: str) -> Response:
    from ...service.table.listing import correct
    from ...service.table.opening import open_rows

    rows = open_rows(classifier, job_queue(classifier), scope)
    given: Correction = inputs.body(Correction)
    if inputs.is_form() and not given.categories:
        raise Invalid("Name a category first, or choose “None of these”.")
    text = correct(
        classifier, rows, inputs.converted(row, RowNumber, strict=False), given.categories, given.shown
    )
    trainer(classifier).after_write()
    response = respond(text, "parts/counted_text.html", base=_base(scope))
    response.headers["HX-Trigger"] = "changed"
    return response


def _download(name: str, what: str, format: str, write: Callable[[IO[bytes]], None]) -> Response:
    def named(out: IO[bytes]) -> str:
        write(out)
        return f"{PurePosixPath(name).stem[:100] or 'results'}-{what}.{format}"

    return download(named)
