"""Finding one category. Its texts and its progress are served under Review's URLs, with `find`."""

from flask import Blueprint, Response
from msgspec.structs import asdict, replace

from ...repository.classifier import Classifier
from ...repository.files import find_file
from ...repository.head import Head
from ...service.labelling import question_about
from .. import inputs
from ..home import search_page
from ..links import href
from ..operations import C, installation, route
from ..paging import listed
from ..presentation import brief
from ..replies import ReviewItem, SearchOut, document_out
from ..requests import FindQuery, NewSearch, ProgressQuery, RowsQuery
from ..responder import done, encoded, respond, wants_html

blueprint = Blueprint("finding", __name__)

_JSON_ITEMS, _PAGE_ITEMS = 100, 20
# Of encoding in one request. The next gets further, and the order is by words alone until then.
_WAITING_SECONDS, _HURRIED_SECONDS = 20.0, 0.5


@route(blueprint, "GET", f"{C}/review/find", access="teach", query=RowsQuery, replies={200: list[SearchOut]})
def searches(classifier: Classifier, query: RowsQuery) -> Response:
    """Where each category can be searched for."""
    head = classifier.head
    if query.file:
        find_file(head, query.file)
    found = [_search_out(head, name, query.file) for name in sorted(head.categories, key=str.casefold)]
    return listed(respond(found, "find_start.html", query=query), len(found))


@route(blueprint, "POST", f"{C}/review/find", access="manage", body=NewSearch, replies={201: SearchOut})
def start(classifier: Classifier) -> Response:
    """Say what to search for: by a description, by one example, or by both."""
    from ...service.finding.search import start_search

    given = inputs.body(NewSearch)
    if given.file:
        find_file(classifier.head, given.file)
    name = start_search(classifier, given.category, given.description, given.example)
    out = _search_out(classifier.head, name, given.file)
    return done(out, "Started.", 201, location=out.href, go=search_page(classifier.head, name, given.file))


def likeliest(classifier: Classifier, category: str, query: FindQuery) -> Response:
    from ...service.finding.offering import next_texts
    from ...service.finding.progress import search_progress
    from ...service.finding.search import open_search

    search, is_page = open_search(classifier, category, query.file), wants_html()
    if is_page and not search.can_rank:
        return respond([], "find_start.html", query=query, lacking=search.category.name)
    documents = next_texts(
        search,
        installation().encoders,
        query.limit or (_PAGE_ITEMS if is_page else _JSON_ITEMS),
        skip=query.skip,
        showing=query.showing,
        seconds=_WAITING_SECONDS if query.wait and not is_page else _HURRIED_SECONDS,
    )
    head = classifier.head
    shown = (replace(each, text=brief(each.text)) if query.brief or is_page else each for each in documents)
    items = [ReviewItem(**asdict(document_out(head, each)), suggestions=[], suggested=[]) for each in shown]
    if not is_page:
        return listed(encoded(items), int(search.unread.sum()))
    opposite = question_about(head, search.identity).opposite
    return respond(
        items,
        "find.html",
        query=query,
        category=search.category,
        opposite=opposite and head.taxonomy.categories[opposite].name,
        progress=search_progress(search, query.target),
    )


def progress(classifier: Classifier, category: str, query: ProgressQuery) -> Response:
    from ...service.finding.progress import search_progress
    from ...service.finding.search import open_search

    found = search_progress(open_search(classifier, category, query.file), query.target)
    return respond(found, "find_progress.html", query=query, progress=found)


def _search_out(head: Head, name: str, file: str | None) -> SearchOut:
    links = (href(head, "review", part, find=name, file=file) for part in ("uncategorised", "progress"))
    return SearchOut(name, *links)
