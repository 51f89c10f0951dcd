"""How good the model is: training, reports, tests on other files, and the history of models."""

from flask import Blueprint, Response

from ...errors import Invalid
from ...jobs import state as jobs
from ...records.reports import Report
from ...repository import pins
from ...repository.classifier import Classifier
from ...service import reports, review
from ...service.categories import find_category
from ...service.model_history import latest_fall
from .. import inputs
from ..links import path
from ..operations import C, job_queue, route, trainer
from ..paging import listed, paged
from ..replies import DocumentOut, JobOut, ModelOut, model_out
from ..requests import ConfusionQuery, DocumentIn, ImportFields, Pin, WaitQuery
from ..responder import done, respond, wants_html
from . import imports
from .jobs import job_out

blueprint = Blueprint("quality", __name__)


@route(blueprint, "POST", f"{C}/train", access="teach", replies={200: Report, 202: JobOut})
def train(classifier: Classifier) -> Response:
    """Wait until the final model covers every change, and get its report. After 202, call again."""
    page = path(classifier.head, "report")
    if report := reports.final_report(trainer(classifier)):
        return done(report, "Trained.", go=page)
    out = job_out(classifier, job_queue(classifier).poll(jobs.TRAINING))
    return done(out, "Training.", 202, location=out.href, go=page)


@route(blueprint, "GET", f"{C}/report", access="teach", query=WaitQuery, replies={200: Report})
def report(classifier: Classifier, query: WaitQuery) -> Response:
    """How good the model in use is, on examples that it had not seen, and in the latest spot check."""
    head = classifier.head
    if wants_html() and not (head.trainable and (head.latest or not job_queue(classifier).has_background)):
        return respond(None, "quality.html")
    found = reports.current_report(trainer(classifier), wait=query.wait)
    return respond(found, "quality.html", fall=latest_fall(classifier.head))


@route(
    blueprint,
    "POST",
    f"{C}/evaluate",
    access="teach",
    body=list[DocumentIn],
    form=ImportFields,
    replies={200: Report},
)
def evaluate(classifier: Classifier) -> Response:
    """The same report on a separate test file or array. Nothing is stored."""
    from ...service.imports.readings import documents_to_test

    sources = inputs.files()
    content = None if sources or inputs.is_form() else inputs.content()
    if sources or imports.names_upload(content):
        fields = imports.fields_of(ImportFields, content)
        with imports.sources_for(classifier, sources, fields) as opened:
            tests, skipped = documents_to_test(
                classifier, opened, fields.options(), fields.merges(), previewed=fields.guess
            )
    elif content is None:
        raise Invalid("Send a test file as the form field “file”, or an array of documents as JSON.")
    else:
        tests, skipped = [each.document() for each in inputs.converted(content, list[DocumentIn])], []
    return respond(reports.evaluate(trainer(classifier), tests, skipped), "evaluation.html")


@route(
    blueprint,
    "GET",
    f"{C}/report/confused",
    access="teach",
    query=ConfusionQuery,
    replies={200: list[DocumentOut]},
)
def confused(classifier: Classifier, query: ConfusionQuery) -> Response:
    """The examples of one category that the model took for another."""
    taxonomy = classifier.head.taxonomy
    actual, predicted = (
        name if taxonomy.means_none(name) else find_category(taxonomy, name)
        for name in (query.actual, query.predicted)
    )
    return paged(
        classifier.head,
        query,
        lambda start, count: review.confused(trainer(classifier), actual, predicted, start, count),
        "confused.html",
    )


@route(blueprint, "GET", f"{C}/models", access="teach", replies={200: list[ModelOut]})
def history(classifier: Classifier) -> Response:
    """The recent models, newest first."""
    found = _history(classifier)
    return listed(respond(found, "models.html"), len(found))


@route(blueprint, "PUT", f"{C}/pin", access="manage", body=Pin, replies={200: list[ModelOut]})
def pin(classifier: Classifier) -> Response:
    """Answer with this model of the history until it is unpinned."""
    number = inputs.body(Pin).model
    pins.pin(classifier, number)
    return done(_history(classifier), f"Model {number} answers from now on.")


@route(blueprint, "DELETE", f"{C}/pin", access="manage", replies={200: list[ModelOut]})
def unpin(classifier: Classifier) -> Response:
    """Answer with the latest model again."""
    pins.unpin(classifier)
    return done(_history(classifier), "The latest model answers again.")


def _history(classifier: Classifier) -> list[ModelOut]:
    return [model_out(classifier.head, ref) for ref in reversed(classifier.head.models)]
