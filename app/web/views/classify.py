"""Classifying texts, arrays and files."""

from typing import TYPE_CHECKING, Any, cast, get_args

from flask import Blueprint, Response, request

from ...errors import TooLarge
from ...jobs import state as jobs
from ...records.documents import Document
from ...records.results import Result
from ...repository.classifier import Classifier
from ...service import classifying
from ...service.sorting.files import sort_batches
from ...service.sorting.outputs import write_sorted
from ...service.sorting.unsorted import open_unsorted
from .. import inputs
from ..guard import may
from ..operations import C, route, trainer
from ..replies import JobOut, TextOut
from ..requests import ClassifyQuery, DocumentIn, Documents, FileFields, SortFields, as_document, is_foreign
from ..responder import CONTENT_TYPES, respond, wants_html
from . import imports
from .jobs import sorted_file, started, written_file

if TYPE_CHECKING:
    from ...ingest.sources import Source

blueprint = Blueprint("classify", __name__)

_RANKED_IN_ONE_REPLY = 20_000_000
_EXPLAINED_IN_ONE_REPLY = 1000


@route(
    blueprint,
    "POST",
    f"{C}/classify",
    access="classify",
    query=ClassifyQuery,
    body=Documents,
    form=SortFields,
    text=True,
    replies={200: (Result, list[Result]), 202: JobOut},
)
def classify(classifier: Classifier, query: ClassifyQuery) -> Response:
    """Classify a document, an array of them, or every row of a file. Nothing is stored.

    A record of another shape, such as a helpdesk's webhook body, is read as a row of a JSON file is.
    A file comes back as an array of results or, with `format`, as the same sheet with new columns.
    """
    sources = inputs.files()
    content = None if sources or inputs.is_form() else inputs.content()
    if sources or imports.names_upload(content):
        return _sort_files(classifier, sources, content, query)
    many, documents = isinstance(content, list), _documents(classifier, content)
    if len(documents) * min(query.top or 10**6, len(classifier.head.categories)) > _RANKED_IN_ONE_REPLY:
        raise TooLarge("The reply would be too large. Send fewer documents at once, or lower ?top=.")
    if query.explain and len(documents) > _EXPLAINED_IN_ONE_REPLY:
        raise TooLarge(f"At most {_EXPLAINED_IN_ONE_REPLY:,} documents can be explained at once.")
    results = classifying.classify(
        trainer(classifier),
        documents,
        top=query.top,
        wait=query.wait,
        explain=query.explain,
        people=may("teach"),
        examples=may("teach"),
    )
    return respond(
        results if many else results[0], "answer.html", answers=zip(documents, results, strict=True)
    )


@route(blueprint, "POST", f"{C}/text", access="classify", form=FileFields, replies={200: TextOut})
def extract_text(classifier: Classifier) -> Response:
    """The text of one document, such as a PDF, as it would be classified."""
    from ...service.imports.readings import single_text

    with imports.sources_for(classifier, inputs.files(), imports.fields_of(FileFields, None)) as sources:
        return respond(TextOut(single_text(classifier, sources)), "parts/extracted.html")


def _documents(classifier: Classifier, content: Any) -> list[Document]:
    if content is None:
        given = inputs.body(DocumentIn)
        is_cleared = request.form.get("text") == ""
        return [(DocumentIn(text="") if is_cleared else given).document()]
    records = content if isinstance(content, list) else [content]
    if records and all(map(is_foreign, records)):
        from ...service.imports.readings import documents_of_records

        fields = inputs.fields(FileFields, request.args)
        return documents_of_records(classifier, records, fields.options(), guess=fields.guess)
    given = inputs.converted(content, Documents)
    return [as_document(each).document() for each in (given if isinstance(given, list) else [given])]


def _sort_files(
    classifier: Classifier, sources: list["Source"], content: Any, query: ClassifyQuery
) -> Response:
    from ...service.training.requirements import require_model

    fields = imports.fields_of(SortFields, content)
    format = fields.format or query.format or _accepted_format()
    indicators = fields.indicators or query.indicators
    require_model(classifier.head)
    if imports.is_small(sources) and not wants_html():
        sorter = classifying.open_sorter(trainer(classifier), wait=query.wait)
        if sorter.model.encoder is None or imports.is_small(sources, encoded=True):
            unsorted = open_unsorted(
                classifier, sources, fields.options(), format, guess=fields.guess, indicators=indicators
            )
            batches = sort_batches(sorter, unsorted, query.top, people=may("teach"))
            return sorted_file(lambda out: write_sorted(out, unsorted, batches))
    upload = imports.staged(classifier, sources, fields)
    if not sources:
        imports.showable(classifier, upload)
    task = jobs.Sort(
        upload,
        fields.options(),
        format,
        query.top,
        people=may("teach"),
        previewed=fields.guess,
        indicators=indicators,
    )
    return started(classifier, task, lambda job: written_file(classifier, job))


def _accepted_format() -> jobs.Output:
    if wants_html():
        return "same"
    formats = {CONTENT_TYPES[format]: format for format in get_args(jobs.Output) if format != "same"}
    return cast("jobs.Output", formats[request.accept_mimetypes.best_match(formats) or "application/json"])
