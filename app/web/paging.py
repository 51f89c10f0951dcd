"""Lists: their total, and the links between pages of documents."""

from collections.abc import Callable
from itertools import accumulate
from typing import Any

from flask import Response, request

from ..repository.head import Head
from ..service.documents import Page
from .links import here
from .replies import document_out
from .requests import PageQuery
from .responder import respond, wants_html

_PAGE_DOCUMENTS, _JSON_DOCUMENTS = 25, 100
_PAGE_CHARACTERS = 1_000_000  # a page of long documents ends early


def listed(response: Response, total: int) -> Response:
    response.headers["X-Total-Count"] = str(total)
    return response


def paged(
    head: Head, query: PageQuery, read: Callable[[int, int], Page], template: str, **context: Any
) -> Response:
    """`read` takes an offset and a number of documents."""
    html = wants_html()
    limit = query.limit or (_PAGE_DOCUMENTS if html else _JSON_DOCUMENTS)
    documents, total = read(query.offset, limit)
    if not html:
        fitting = sum(size <= _PAGE_CHARACTERS for size in accumulate(len(each.text) for each in documents))
        documents = documents[: max(fitting, 1)]
    links = {}
    if query.offset + len(documents) < total:
        links["next"] = here(offset=query.offset + len(documents))
    if query.offset:
        links["prev"] = here(offset=max(min(query.offset, total) - limit, 0))
    shown = [document_out(head, document) for document in documents]
    response = respond(shown, template, xml="documents", total=total, pages=links, query=query, **context)
    return linked(response, links, total)


def linked(response: Response, links: dict[str, str], total: int) -> Response:
    if links:
        root = f"{request.scheme}://{request.host}"
        response.headers["Link"] = ", ".join(f'<{root}{url}>; rel="{rel}"' for rel, url in links.items())
    return listed(response, total)
