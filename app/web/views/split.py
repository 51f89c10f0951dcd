"""How the pile splits into the categories."""

from flask import Blueprint, Response

from ...records.split import Split
from ...repository.classifier import Classifier
from ..home import results_page
from ..operations import C, route, trainer
from ..requests import WaitQuery
from ..responder import encoded, see, wants_html

blueprint = Blueprint("split", __name__)


@route(blueprint, "GET", f"{C}/split", access="teach", query=WaitQuery, replies={200: Split})
def split(classifier: Classifier, query: WaitQuery) -> Response:
    """How the model splits the uncategorised documents, with a few of each part. Nothing is labelled."""
    from ...service.table.split import split_pile

    if wants_html():
        return see(results_page(classifier.head))
    return encoded(split_pile(trainer(classifier), wait=query.wait))
