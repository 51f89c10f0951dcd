"""The review queues."""

from collections.abc import Callable

from flask import Blueprint, Response
from msgspec.structs import asdict

from ...repository.classifier import Classifier
from ...service import review
from ...service.team import share_out
from ..links import href, path
from ..operations import C, route, trainer
from ..paging import listed
from ..replies import Contradiction, ReviewItem, ReviewOut, document_out
from ..requests import ReviewQuery
from ..responder import encoded, respond, see, wants_html

blueprint = Blueprint("review", __name__)

_JSON_ITEMS = 100
_ROUND = 5  # cards between two retrainings, the last of them a random one


@route(blueprint, "GET", f"{C}/review", access="teach", replies={200: ReviewOut})
def queues(classifier: Classifier) -> Response:
    """Where the three queues are."""
    head = classifier.head
    if wants_html():
        labelling = head.documents > head.categorised or not head.trainable
        return see(path(head, "review", "uncategorised" if labelling else "suspects"))
    return encoded(ReviewOut(*(href(head, "review", name) for name in ReviewOut.__struct_fields__)))


@route(
    blueprint,
    "GET",
    f"{C}/review/uncategorised",
    access="teach",
    query=ReviewQuery,
    replies={200: list[ReviewItem]},
)
def uncategorised(classifier: Classifier, query: ReviewQuery) -> Response:
    """Uncategorised documents, those first whose category would teach the most. Every fifth is random."""
    head = classifier.head
    response = _queue(
        classifier, query, review.worth_labelling, "uncategorised", _ROUND if head.trainable else 1
    )
    return listed(response, head.documents - head.categorised)


@route(
    blueprint,
    "GET",
    f"{C}/review/suspects",
    access="teach",
    query=ReviewQuery,
    replies={200: list[ReviewItem]},
)
def suspects(classifier: Classifier, query: ReviewQuery) -> Response:
    """Documents whose category is probably wrong. One leaves the list when its category is set again."""
    return _queue(classifier, query, review.suspects, "suspects", 2 * _ROUND)


@route(
    blueprint,
    "GET",
    f"{C}/review/contradictions",
    access="teach",
    query=ReviewQuery,
    replies={200: list[Contradiction]},
)
def contradictions(classifier: Classifier, query: ReviewQuery) -> Response:
    """Texts that stand under two categories."""
    limit = query.limit or (2 * _ROUND if wants_html() else _JSON_ITEMS)
    found = [
        Contradiction(group[0].text, [document_out(classifier.head, each) for each in group])
        for group in review.contradictions(classifier, limit + len(query.skip))
        if group[0].id not in query.skip
    ][:limit]
    return listed(respond(found, "review.html", queue="contradictions", query=query), len(found))


def _queue(
    classifier: Classifier, query: ReviewQuery, find: Callable[..., list[review.Item]], name: str, cards: int
) -> Response:
    limit = query.limit or (cards if wants_html() else _JSON_ITEMS)

    def best(count: int) -> list[ReviewItem]:
        return [
            ReviewItem(**asdict(document_out(classifier.head, document)), suggestions=suggestions)
            for document, suggestions in find(trainer(classifier), count + len(query.skip), wait=query.wait)
            if document.id not in query.skip
        ][:count]

    waiting = classifier.head.documents - classifier.head.categorised if name == "uncategorised" else None
    found = share_out(classifier, name, best, limit, waiting)
    return listed(respond(found, "review.html", queue=name, query=query), len(found))
