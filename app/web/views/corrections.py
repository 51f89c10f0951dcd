"""Correcting the answer to one text, and undoing a correction."""

from flask import Blueprint, Response

from ...errors import Invalid
from ...repository.classifier import Classifier
from ...repository.head import ChangeRef, Head
from ...service import classifying
from ...service.corrections import correct_text, undo_correction
from .. import inputs
from ..links import href
from ..operations import C, route, trainer
from ..picking import refuse_unpicked
from ..replies import Deleted, DocumentOut, document_out
from ..requests import DocumentIn
from ..responder import done, encoded, respond, wants_html

blueprint = Blueprint("corrections", __name__)

CORRECTIONS = f"{C}/corrections"


@route(blueprint, "POST", CORRECTIONS, access="teach", body=DocumentIn, replies={200: DocumentOut})
def correct_answer(classifier: Classifier) -> Response:
    """Give a text its right categories, so that this can be undone. The Link header says where."""
    document = inputs.body(DocumentIn).document()
    if not document.label:
        raise Invalid("Name the text's category, or say that it fits none.")
    refuse_unpicked(classifier.head.taxonomy, document.categories)
    saved, change = correct_text(classifier, document)
    trainer(classifier).after_write()
    if not wants_html():
        return corrected(encoded(document_out(classifier.head, saved)), classifier.head, change)
    [result] = classifying.classify(trainer(classifier), [document], wait=False, people=True)
    page = respond(result, "answer.html", answers=[(document, result)], undo=change.id)
    return corrected(page, classifier.head, change)


@route(blueprint, "DELETE", f"{CORRECTIONS}/<id>", access="teach", replies={200: Deleted})
def undo(classifier: Classifier, id: str) -> Response:
    """Undo a correction. Whatever was done to its text since stays."""
    is_whole = undo_correction(classifier, id)
    trainer(classifier).after_write()
    response = done(
        Deleted(id), "Undone." if is_whole else "The text has been changed since, and keeps that."
    )
    if wants_html():
        response.headers["HX-Trigger"] = "changed, undone"
    return response


def corrected(response: Response, head: Head, change: ChangeRef) -> Response:
    """Tells a script where to undo the correction, and a page to refresh its live parts."""
    response.headers["Link"] = f'<{href(head, "corrections", change.id)}>; rel="undo"'
    response.headers["HX-Trigger"] = "changed"
    return response
