"""The review queues, and the answers that come from them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby

from flask import Blueprint, Response
from msgspec import UNSET
from msgspec.structs import asdict, replace

from ...errors import Damaged, Unavailable
from ...records.finding import SearchProgress
from ...repository.classifier import Classifier
from ...repository.files import find_file
from ...repository.segments import Stored
from ...service import labelling, review
from ...service.pile import unlabelled_numbers
from ...service.team import share_out
from .. import inputs
from ..links import href, path
from ..operations import C, route, trainer
from ..paging import listed
from ..presentation import brief
from ..replies import (
    Contradiction,
    DocumentOut,
    Labelled,
    ReviewGroup,
    ReviewItem,
    ReviewOut,
    ReviewProgress,
    document_out,
)
from ..requests import AnswersBody, FindQuery, ProgressQuery, ReviewQuery, RowsQuery, WaitQuery
from ..responder import encoded, respond, see, wants_html
from . import finding

blueprint = Blueprint("review", __name__)

_JSON_ITEMS, _PAGE_ITEMS = 100, 60

_queue_route = partial(route, blueprint, "GET", access="teach", query=ReviewQuery)


@route(blueprint, "GET", f"{C}/review", access="teach", query=RowsQuery, replies={200: ReviewOut})
def queues(classifier: Classifier, query: RowsQuery) -> Response:
    """Where the queues are."""
    head = classifier.head
    if wants_html():
        has_pile = head.documents > head.categorised or not head.trainable
        return see(path(head, "review", "uncategorised" if has_pile else "suspects", file=query.file))
    return encoded(
        ReviewOut(*(href(head, "review", name, file=query.file) for name in ReviewOut.__struct_fields__))
    )


@route(blueprint, "PUT", f"{C}/review", access="teach", body=AnswersBody, replies={200: Labelled})
def answer(classifier: Classifier) -> Response:
    """Label many documents, each in its own way. An answer that is refused does not hold up the others."""
    answers = inputs.converted(inputs.content(), AnswersBody).answers
    refused = labelling.store_answers(classifier, answers)
    trainer(classifier).after_write()
    return encoded(Labelled(len({each.id for each in answers}) - len(refused), refused))


@_queue_route(f"{C}/review/uncategorised", query=FindQuery, replies={200: list[ReviewItem]})
def uncategorised(classifier: Classifier, query: FindQuery) -> Response:
    """Uncategorised documents, those first whose category would teach the most. Every fifth is random.

    With `find`, those first that are likeliest to be of that category.
    """
    if query.find is not None:
        return finding.likeliest(classifier, query.find, query)
    waiting = _unlabelled(classifier, query)
    find = partial(review.worth_labelling, trainer(classifier), file=query.file, wait=_waits(query))
    items = _offered(classifier, query, "uncategorised", find, waiting)
    shown = [_item_out(classifier, each, query) for each in items]
    return listed(_page(classifier, query, shown, "uncategorised"), waiting)


@_queue_route(f"{C}/review/groups", replies={200: list[ReviewGroup]})
def groups(classifier: Classifier, query: ReviewQuery) -> Response:
    """Similar uncategorised documents, up to a dozen with one suggestion. `limit` counts documents."""
    find = partial(
        review.alike,
        trainer(classifier),
        skip={*query.skip, *query.showing},
        file=query.file,
        wait=_waits(query),
    )
    items = _offered(classifier, query, "uncategorised", find)
    found = [list(group) for _, group in groupby(items, lambda item: item.group)]
    shown = [
        ReviewGroup(group[0].suggested, [_shown(classifier, each.document, query) for each in group])
        for group in found
    ]
    return _page(classifier, query, shown, "groups")


@_queue_route(f"{C}/review/suspects", replies={200: list[ReviewItem]})
def suspects(classifier: Classifier, query: ReviewQuery) -> Response:
    """Documents whose category is probably wrong. Sending that category again confirms it for good."""
    find = partial(review.suspects, trainer(classifier), file=query.file, wait=query.wait)
    items = _offered(classifier, query, "suspects", find)
    return _page(classifier, query, [_item_out(classifier, each, query) for each in items], "suspects")


@_queue_route(f"{C}/review/contradictions", replies={200: list[Contradiction]})
def contradictions(classifier: Classifier, query: ReviewQuery) -> Response:
    """Texts that stand under two categories."""
    found = review.contradictions(classifier, _limit(query) + len(query.skip), query.file)
    copies = [[_shown(classifier, each, query) for each in group] for group in found]
    shown = [Contradiction(group[0].text, group) for group in copies if group[0].id not in query.skip]
    return _page(classifier, query, shown[: _limit(query)], "contradictions")


@_queue_route(f"{C}/review/progress", query=ProgressQuery, replies={200: (ReviewProgress, SearchProgress)})
def progress(classifier: Classifier, query: ProgressQuery) -> Response:
    """The share of the unlabelled rows that the classifier is sure of. Of very many, it takes a sample.

    With `find`, how many of that category are found, and how many may be missed.
    """
    if query.find is not None:
        return finding.progress(classifier, query.find, query)
    from ...service.table.opening import Scope
    from ...service.table.split import sure_share

    head, waiting, share = classifier.head, _unlabelled(classifier, query), None
    if waiting and head.trainable and (_waits(query) or head.in_use):
        with suppress(Unavailable, Damaged):  # labelling goes on without a model
            share = sure_share(trainer(classifier), Scope(query.file), wait=_waits(query))
    return respond(ReviewProgress(waiting, share), "review_progress.html")


def _unlabelled(classifier: Classifier, query: RowsQuery) -> int:
    if query.file is None:
        return classifier.head.uncategorised
    return len(classifier.reading(partial(unlabelled_numbers, classifier, query.file)))


def _offered(
    classifier: Classifier,
    query: ReviewQuery,
    queue: str,
    find: Callable[[int], list[review.Item]],
    waiting: int | None = None,
) -> list[review.Item]:
    passed = {*query.skip, *query.showing}

    def best(count: int) -> list[review.Item]:
        return [item for item in find(count + len(passed)) if item.id not in passed][:count]

    return share_out(classifier, queue, best, _limit(query), waiting, query.showing)


def _item_out(classifier: Classifier, item: review.Item, query: ReviewQuery) -> ReviewItem:
    document = asdict(_shown(classifier, item.document, query))
    return ReviewItem(
        **document,
        suggestions=item.suggestions,
        suggested=item.suggested,
        suggested_tones=item.tones or UNSET,
    )


def _page(classifier: Classifier, query: ReviewQuery, items: Sequence[object], queue: str) -> Response:
    if not wants_html():
        return listed(encoded(items), len(items))
    name = query.file and find_file(classifier.head, query.file).name
    waiting = _unlabelled(classifier, query)
    return respond(items, "review.html", queue=queue, query=query, file_name=name, waiting=waiting)


def _shown(classifier: Classifier, document: Stored, query: ReviewQuery) -> DocumentOut:
    if query.brief or wants_html():
        document = replace(document, text=brief(document.text))
    return document_out(classifier.head, document)


def _limit(query: ReviewQuery) -> int:
    return query.limit or (_PAGE_ITEMS if wants_html() else _JSON_ITEMS)


def _waits(query: WaitQuery) -> bool:
    """A page opens at once, and asks again when there is a newer model."""
    return query.wait and not wants_html()
