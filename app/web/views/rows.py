"""The rows behind the shares: listing, searching and correcting them."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal
from urllib.parse import urlsplit

from flask import Blueprint, Response, request
from msgspec import Meta, Struct
from msgspec.structs import replace

from ...errors import Invalid, Unreadable
from ...records.documents import Document
from ...records.fields import commonest_fields
from ...records.shares import CountedText, Selection
from ...records.tones import Tones
from ...repository.classifier import Classifier
from ...service.classifying import classify
from .. import inputs
from ..links import here
from ..operations import FILE, job_queue, route, trainer
from ..paging import linked
from ..picking import refuse_unpicked
from ..replies import JobOut
from ..requests import Count, RowNumber, Wait
from ..responder import respond, wants_html
from .corrections import corrected
from .handouts import rows_file
from .results import (
    OF_ALL,
    OF_FILE,
    OF_JOB,
    Examples,
    base_of,
    open_scope,
    scope_of,
    still_counting,
)

if TYPE_CHECKING:
    from ...service.table.opening import Scope

blueprint = Blueprint("rows", __name__)

_PAGE_TEXTS, _JSON_TEXTS = 25, 100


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
    tones: Annotated[Tones | None, Meta(description="Those that it does not name stay.")] = None


_TEXTS: dict[str, Any] = {"query": TextsQuery, "replies": {200: (list[CountedText], FILE), 202: JobOut}}
_CORRECTING: dict[str, Any] = {"access": "teach", "body": Correction, "replies": {200: CountedText}}


@route(blueprint, "GET", f"{OF_ALL}/texts", access="teach", **_TEXTS)
def all_texts(classifier: Classifier, query: TextsQuery) -> Response:
    """The rows behind a share. The Link header leads on."""
    return _texts(classifier, scope_of(examples=query.examples), query)


@route(blueprint, "GET", f"{OF_FILE}/texts", access="teach", **_TEXTS)
def file_texts(classifier: Classifier, file: str, query: TextsQuery) -> Response:
    """The rows behind a share of a kept file."""
    return _texts(classifier, scope_of(file=file), query)


@route(blueprint, "GET", f"{OF_JOB}/texts", access="classify", **_TEXTS)
def job_texts(classifier: Classifier, job: str, query: TextsQuery) -> Response:
    """The rows behind a share of a sorted file."""
    return _texts(classifier, scope_of(job=job), query)


@route(blueprint, "PUT", f"{OF_ALL}/texts/<row>", **_CORRECTING)
def correct_in_all(classifier: Classifier, row: str) -> Response:
    """Label a row's text. The label holds for every row that has this text."""
    return _correct(classifier, scope_of(examples=True), row)


@route(blueprint, "PUT", f"{OF_FILE}/texts/<row>", **_CORRECTING)
def correct_in_file(classifier: Classifier, file: str, row: str) -> Response:
    """The same for a row of a kept file."""
    return _correct(classifier, scope_of(file=file), row)


@route(blueprint, "PUT", f"{OF_JOB}/texts/<row>", **_CORRECTING)
def correct_in_job(classifier: Classifier, job: str, row: str) -> Response:
    """The same for a row of a sorted file, whose text becomes an example."""
    return _correct(classifier, scope_of(job=job), row)


def _texts(classifier: Classifier, scope: "Scope", query: TextsQuery) -> Response:
    from ...export.shares import write_texts
    from ...service.table.listing import add_mentions, read_texts, select
    from ...service.table.subgroups import subgroups_of

    opened = open_scope(classifier, scope, query)
    if waiting := still_counting(classifier, opened, query):
        return waiting
    table, rows = opened.table, opened.table.rows
    taxonomy, subgroups, doubt = classifier.head.taxonomy, None, None
    if query.by and wants_html() and not query.format:
        try:
            subgroups = subgroups_of(table, query)
        except (Invalid, Unreadable) as error:
            query, doubt = replace(query, subgroup=None), error  # the page asks, above the other rows
    places = select(table, taxonomy, query)
    if format := query.format:
        fields = commonest_fields(each.fields for each in rows.documents(rows.texts_with_fields) if each)
        write = partial(
            write_texts, format=format, texts=read_texts(table, places), fields=fields, tones=table.has_tones
        )
        return rows_file(classifier, rows, query, format, write, examples=query.examples)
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
        "base": base_of(scope),
        "name": rows.name,
        "offset": offset,
        "total": len(numbers),
        "pages": links,
        "columns": [each.name for each in rows.columns],
        "subgroups": subgroups,
        "doubt": doubt,
        "has_tones": table.has_tones,
        "category": taxonomy.categories[known].name
        if (known := taxonomy.find(query.category or ""))
        else query.category,
        "embedded": not urlsplit(request.headers.get("HX-Current-URL", request.path)).path.endswith("/texts"),
    }
    texts = list(read_texts(table, shown))
    if known and table.multi_label:
        add_mentions(opened.sorter, texts, context["category"])
    return linked(respond(texts, "result_texts.html", **context), links, len(places))


def _correct(classifier: Classifier, scope: "Scope", row: str) -> Response:
    from ...service.table.listing import correct
    from ...service.table.opening import open_rows

    rows = open_rows(classifier, job_queue(classifier), scope)
    given: Correction = inputs.body(Correction)
    if inputs.is_form() and not given.categories:
        raise Invalid("Name a category first, or choose “None of these”.")
    refuse_unpicked(classifier.head.taxonomy, given.categories)
    text, change = correct(
        classifier,
        rows,
        inputs.converted(row, RowNumber, strict=False),
        given.categories,
        given.shown,
        given.tones,
    )
    trainer(classifier).after_write()
    if classifier.head.settings.tone:  # the model gives those that the person has not
        document = Document(text.text, fields=text.fields or None)
        text.tones = classify(trainer(classifier), [document], wait=False)[0].tones
    row_again = respond(text, "parts/counted_text.html", base=base_of(scope), undo=change.id)
    return corrected(row_again, classifier.head, change)
