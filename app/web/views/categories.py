"""A classifier's categories, and SortDC's way to classify."""

from flask import Blueprint, Response, request
from msgspec.structs import replace

from ...errors import Invalid
from ...repository.classifier import Classifier
from ...service import categories
from ...service.classifying import classify
from .. import inputs
from ..guard import may
from ..links import href, path
from ..operations import C, route, trainer
from ..paging import listed
from ..replies import CategoryLikelihood, CategoryOut, Deleted, DocumentOut, category_out
from ..requests import CategoryIn, DocumentIn, DocumentsQuery, WaitQuery
from ..responder import done, encoded, respond, wants_html
from . import documents

blueprint = Blueprint("categories", __name__)

CATEGORIES = f"{C}/categories"
CATEGORY = f"{C}/categories/<id:category>"


@route(
    blueprint,
    "GET",
    CATEGORIES,
    access="classify",
    xml=True,
    query=WaitQuery,
    replies={200: list[CategoryOut]},
)
def list_categories(classifier: Classifier, query: WaitQuery) -> Response:
    """List the categories.

    With a document as its body, it gives each category's `likelihood` instead, as in SortDC.
    """
    if inputs.has_body():
        return _likelihoods(classifier, query)
    if request.content_type:
        raise Invalid(
            "This request has a Content-Type but no body; a proxy may have dropped it. To classify, "
            "POST the document to the classifier's /classify. To list categories, send no Content-Type."
        )
    head = classifier.head
    found = [category_out(head, name) for name in sorted(head.categories, key=str.casefold)]
    reply = (
        respond(found, "categories.html", xml="categories")
        if may("teach")
        else encoded(found, xml="categories")
    )
    return listed(reply, len(found))


def _likelihoods(classifier: Classifier, query: WaitQuery) -> Response:
    [result] = classify(trainer(classifier), [inputs.body(DocumentIn).document()], top=0, wait=query.wait)
    head = classifier.head
    known = {ranked.id: ranked.likelihood for ranked in result.ranking}
    known |= {name: 0.0 for name in head.categories if name not in known}
    found = [CategoryLikelihood(name, href(head, "categories", name), share) for name, share in known.items()]
    return listed(encoded(found, xml="categories"), len(found))


@route(blueprint, "POST", CATEGORIES, access="manage", xml=True, body=CategoryIn, replies={201: CategoryOut})
def add_category(classifier: Classifier) -> Response:
    """Add a category that has no documents yet."""
    name = categories.add_category(classifier, _name())
    out = category_out(classifier.head, name)
    return done(out, f"Added “{name}”.", 201, location=out.href)


@route(blueprint, "DELETE", CATEGORIES, access="manage", xml=True, replies={200: Deleted})
def empty(classifier: Classifier) -> Response:
    """Delete every category and document."""
    return documents.empty(classifier)


@route(blueprint, "GET", CATEGORY, access="teach", xml=True, replies={200: CategoryOut})
def show_category(classifier: Classifier, category: str) -> Response:
    """One category, with its number of documents."""
    if wants_html():
        return list_its_documents(classifier, category, inputs.fields(DocumentsQuery, request.args))
    return encoded(category_out(classifier.head, categories.find_category(classifier.head, category)))


@route(blueprint, "PUT", CATEGORY, access="manage", xml=True, body=CategoryIn, replies={200: CategoryOut})
def rename_category(classifier: Classifier, category: str) -> Response:
    """Rename a category, or merge it into the one that has the new name."""
    name = categories.rename_category(classifier, category, _name())
    trainer(classifier).after_write()
    head = classifier.head
    return done(category_out(head, name), "Renamed.", go=path(head, "categories", name))


@route(blueprint, "DELETE", CATEGORY, access="manage", xml=True, replies={200: Deleted})
def delete_category(classifier: Classifier, category: str) -> Response:
    """Delete a category with its documents. Those that have other categories only lose this one."""
    inputs.refuse_filters()
    categories.delete_category(classifier, category)
    trainer(classifier).after_write()
    return done(Deleted(category), "Deleted.", go=path(classifier.head, "categories"))


@route(
    blueprint,
    "GET",
    f"{CATEGORY}/documents",
    access="teach",
    xml=True,
    query=DocumentsQuery,
    replies={200: list[DocumentOut]},
)
def list_its_documents(classifier: Classifier, category: str, query: DocumentsQuery) -> Response:
    """List or search a category's documents."""
    name = categories.find_category(classifier.head, category)
    return documents.page_of(classifier, replace(query, category=name), "category.html", category=name)


@route(blueprint, "POST", f"{CATEGORY}/documents", **documents.ADDING)
def add_to_category(classifier: Classifier, category: str) -> Response:
    """Add a document, an array or files to a category, which is created if need be."""
    return documents.add(classifier, category)


@route(blueprint, "DELETE", f"{CATEGORY}/documents", access="manage", xml=True, replies={200: Deleted})
def delete_its_documents(classifier: Classifier, category: str) -> Response:
    """Delete a category's documents and, as in SortDC, the category."""
    return delete_category(classifier, category)


def _name() -> str:
    return str(inputs.body(CategoryIn).id)
