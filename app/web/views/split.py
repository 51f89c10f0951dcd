"""How the pile splits into the categories."""

from flask import Blueprint, Response

from ...errors import Unavailable
from ...records.split import Split
from ...repository.classifier import Classifier
from ..operations import C, job_queue, route, trainer
from ..requests import WaitQuery
from ..responder import encoded, respond, wants_html

blueprint = Blueprint("split", __name__)


@route(blueprint, "GET", f"{C}/split", access="teach", query=WaitQuery, replies={200: Split})
def split(classifier: Classifier, query: WaitQuery) -> Response:
    """How the model splits the uncategorised documents, with a few of each part. Nothing is labelled."""
    from ...service.table.split import split_pile

    if not wants_html():
        return encoded(split_pile(trainer(classifier), wait=query.wait))
    head, found, delay = classifier.head, None, None
    if head.trainable and head.uncategorised and (head.in_use or not job_queue(classifier).has_background):
        try:
            found = split_pile(trainer(classifier), wait=query.wait)
        except Unavailable as error:  # the page asks again
            delay = error.detail
    return respond(found, "split.html", delay=delay)
