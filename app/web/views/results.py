"""Results: the shares of the categories in the pile or in a sorted file, and the texts behind them."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from typing import IO, TYPE_CHECKING, Annotated, Any, Literal

from flask import Blueprint, Response
from msgspec import Meta, Struct
from msgspec.structs import replace

from ...errors import Invalid, Unreadable
from ...jobs.state import Job
from ...records.shares import CountedText, Grouping, Selection, Shares
from ...repository.classifier import Classifier
from .. import inputs
from ..guard import may
from ..links import here, path
from ..operations import FILE, C, job_queue, route, trainer
from ..paging import linked
from ..replies import JobOut
from ..requests import Count, Offset
from ..responder import done, download, respond, see, wants_html
from .jobs import JOB, job_out, patience

if TYPE_CHECKING:
    from ...service.results.census import Census

blueprint = Blueprint("results", __name__)

OF_PILE, OF_FILE = f"{C}/results", f"{JOB}/results"
_PAGE_TEXTS, _JSON_TEXTS = 25, 100

Examples = Annotated[
    bool, Meta(description="Of the pile: also count the documents that came with a category.")
]


class SharesQuery(Grouping, frozen=True, kw_only=True):
    examples: Examples = False
    only: Annotated[str, Meta(description="The one category that a breakdown's chart shows.")] | None = None
    format: Literal["csv", "xlsx", "svg"] | None = None


class TextsQuery(Selection, frozen=True, kw_only=True):
    examples: Examples = False
    start: Annotated[Offset, Meta(description="The row at which the page begins.")] = 0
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
_TEXTS: dict[str, Any] = {"query": TextsQuery, "replies": {200: (list[CountedText], FILE)}}
_CORRECTING: dict[str, Any] = {"access": "teach", "body": Correction, "replies": {200: CountedText}}


@route(blueprint, "GET", OF_PILE, access="teach", **_SHARES)
def pile_shares(classifier: Classifier, query: SharesQuery) -> Response:
    """The share of each category in the pile, corrected if it has a spot check. `format` gives a file."""
    from ...service.results import estimates, pile

    if wants_html() and not classifier.head.trainable:
        return respond(None, "results.html", query=query)
    queue, seconds = job_queue(classifier), patience(download=query.format is not None)
    running = pile.recount(trainer(classifier), seconds) or estimates.baseline_job(
        classifier, queue, seconds / 4
    )
    census = pile.pile_census(classifier, queue, examples=query.examples)
    if census and (not running or wants_html()):
        return _shares(classifier, census, query, ("results",), running)
    out = job_out(classifier, running or queue.poll(pile.JOB))
    if wants_html():
        return respond(None, "results.html", query=query, running=out)
    return done(out, "Counting.", 202, location=out.href)


@route(blueprint, "GET", OF_FILE, access="classify", **_SHARES)
def file_shares(classifier: Classifier, job: str, query: SharesQuery) -> Response:
    """The same for a sorted file, with the corrections that have been made since."""
    from ...service.results.estimates import baseline_job

    if wants_html() and job_queue(classifier).find(job).state != "done":
        return see(path(classifier.head, "jobs", job))
    running = baseline_job(classifier, job_queue(classifier), patience()) if may("teach") else None
    return _shares(classifier, _of_file(classifier, job), query, ("jobs", job, "results"), running)


@route(blueprint, "GET", f"{OF_PILE}/texts", access="teach", **_TEXTS)
def pile_texts(classifier: Classifier, query: TextsQuery) -> Response:
    """The texts behind a share of the pile, as it was last counted. The Link header leads on."""
    return _texts(classifier, _of_pile(classifier, query.examples), query, ("results",))


@route(blueprint, "GET", f"{OF_FILE}/texts", access="classify", **_TEXTS)
def file_texts(classifier: Classifier, job: str, query: TextsQuery) -> Response:
    """The texts behind a share of a sorted file."""
    return _texts(classifier, _of_file(classifier, job), query, ("jobs", job, "results"))


@route(blueprint, "PUT", f"{OF_PILE}/texts/<row>", **_CORRECTING)
def correct_in_pile(classifier: Classifier, row: str) -> Response:
    """Label one of the pile's texts."""
    return _correct(classifier, _of_pile(classifier, examples=True), row, ("results",))


@route(blueprint, "PUT", f"{OF_FILE}/texts/<row>", **_CORRECTING)
def correct_in_file(classifier: Classifier, job: str, row: str) -> Response:
    """Correct a row of a sorted file. It becomes an example, and the file's download has the correction."""
    return _correct(classifier, _of_file(classifier, job), row, ("jobs", job, "results"))


def _of_file(classifier: Classifier, job: str) -> "Census":
    from ...service.results.files import file_census

    return file_census(classifier, job_queue(classifier).find(job), corrected=may("teach"))


def _of_pile(classifier: Classifier, examples: bool) -> "Census":
    from ...service.results import pile

    latest = pile.pile_census(classifier, job_queue(classifier), examples=examples)
    return latest or pile.counted_pile(trainer(classifier), patience(download=True), examples=examples)


def _shares(
    classifier: Classifier,
    census: "Census",
    query: SharesQuery,
    base: tuple[str, ...],
    running: Job | None = None,
) -> Response:
    from ...export import charts
    from ...export.shares import write_results_file
    from ...service.results.shares import shares_of

    if wants_html() and not (query.by or query.format) and (columns := census.tally.columns):
        # A page opens on the course over time, or else on the column with the fewest values.
        query = replace(
            query,
            by=min(columns, key=lambda it: (it.kind != "date", len(it.values) < 3, len(it.values))).name,
        )
    count, doubt = partial(shares_of, classifier, census, checks=may("teach")), None
    try:
        shares = count(query)
    except (Invalid, Unreadable) as error:
        if query.format or not wants_html():
            raise
        shares, doubt = count(replace(query, by=None)), error  # the page asks, beside the other figures
    if format := query.format:
        return _download(
            census, "shares", format, lambda out: write_results_file(out, format, shares, query.only)
        )
    context: dict[str, Any] = {
        "query": query,
        "base": base,
        "charts": charts,
        "doubt": doubt,
        "running": running,
    }
    return respond(shares, "results.html", **context)


def _texts(classifier: Classifier, census: "Census", query: TextsQuery, base: tuple[str, ...]) -> Response:
    from ...export.shares import write_texts
    from ...service.results.texts import read_texts, select

    places = select(census, classifier.head.taxonomy, query)
    if format := query.format:
        fields = [each.name for each in census.tally.columns] if census.is_stored else []
        return _download(
            census, "texts", format, lambda out: write_texts(out, format, read_texts(census, places), fields)
        )
    limit = query.limit or (_PAGE_TEXTS if wants_html() else _JSON_TEXTS)
    # By row and not by offset, since a text that is corrected leaves the list.
    rows = census.rows["row"][places]
    offset = int(rows.searchsorted(query.start))
    shown, links = places[offset : offset + limit], {}
    if offset + limit < len(rows):
        links["next"] = here(start=rows[offset + limit])
    if offset:
        links["prev"] = here(start=rows[max(offset - limit, 0)])
    context: dict[str, Any] = {
        "query": query,
        "base": base,
        "name": census.name,
        "offset": offset,
        "total": len(rows),
        "pages": links,
    }
    return linked(
        respond(list(read_texts(census, shown)), "result_texts.html", **context), links, len(places)
    )


def _correct(classifier: Classifier, census: "Census", row: str, base: tuple[str, ...]) -> Response:
    from ...service.results.texts import correct

    given: Correction = inputs.body(Correction)
    if inputs.is_form() and not given.categories:
        raise Invalid("Name a category first, or choose “None of these”.")
    text = correct(
        classifier, census, inputs.converted(row, Offset, strict=False), given.categories, given.shown
    )
    trainer(classifier).after_write()
    response = respond(text, "parts/counted_text.html", base=base)
    response.headers["HX-Trigger"] = "changed"
    return response


def _download(census: "Census", what: str, format: str, write: Callable[[IO[bytes]], None]) -> Response:
    def named(out: IO[bytes]) -> str:
        write(out)
        return f"{PurePosixPath(census.name).stem[:100] or 'results'}-{what}.{format}"

    return download(named)
