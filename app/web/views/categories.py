"""A classifier's categories, and SortDC's way to classify."""

from flask import Blueprint, Response, request
from msgspec import UNSET
from msgspec.structs import replace

from ...errors import Invalid
from ...records.imports import ImportSummary
from ...repository.classifier import Classifier
from ...service import categories
from ...service.classifying import classify
from .. import inputs
from ..category_lists import descriptions_in
from ..guard import may
from ..links import href, path
from ..operations import C, route, trainer
from ..paging import listed
from ..replies import CategoryLikelihood, CategoryOut, Deleted, DocumentOut, JobOut, category_out
from ..requests import CategoryChange, DocumentIn, DocumentsQuery, ImportFields, NewCategory, WaitQuery
from ..responder import done, encoded, respond, wants_html
from . import documents, imports
from .changes import undoable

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
    found = [category_out(head, each) for each in head.taxonomy.categories.values()]
    found.sort(key=lambda each: each.id.casefold())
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


@route(
    blueprint,
    "POST",
    CATEGORIES,
    access="manage",
    xml=True,
    body=NewCategory,
    form=ImportFields,
    replies={201: (CategoryOut, list[CategoryOut], ImportSummary), 202: JobOut},
)
def add_category(classifier: Classifier) -> Response:
    """Add a category that has no documents yet.

    An array adds several at once, and gives its descriptions to those that are there already.
    A file is imported as a code frame.
    """
    if sources := inputs.files():
        return imports.import_files(classifier, sources, None, None, code_frame=True)
    content = request.form.get("categories") if inputs.is_form() else inputs.content()
    if isinstance(content, list | str):
        return _add_several(classifier, descriptions_in(content))
    given: NewCategory = inputs.body(NewCategory)
    categories.add_category(classifier, str(given.id), given.description)
    trainer(classifier).after_write()
    out = _category_out(classifier, str(given.id))
    return done(out, f"Added “{out.id}”.", 201, location=out.href)


def _add_several(classifier: Classifier, descriptions: dict[str, str]) -> Response:
    if not descriptions:
        raise Invalid("There is no category in the list. Give at least one name.")
    categories.add_categories(classifier, descriptions)
    trainer(classifier).after_write()
    page = path(classifier.head)
    return done([_category_out(classifier, name) for name in descriptions], "Added.", 201, go=page)


@route(blueprint, "DELETE", CATEGORIES, access="manage", xml=True, replies={200: Deleted})
def empty(classifier: Classifier) -> Response:
    """Delete every category and document."""
    return documents.empty(classifier)


@route(blueprint, "GET", CATEGORY, access="teach", xml=True, replies={200: CategoryOut})
def show_category(classifier: Classifier, category: str) -> Response:
    """One category, with its number of documents."""
    if wants_html():
        return list_its_documents(classifier, category, inputs.fields(DocumentsQuery, request.args))
    return encoded(_category_out(classifier, category))


@route(blueprint, "PUT", CATEGORY, access="manage", xml=True, body=CategoryChange, replies={200: CategoryOut})
def change_category(classifier: Classifier, category: str) -> Response:
    """Describe or rename a category, move it into a group, or merge it into the one that has the new name."""
    given: CategoryChange = inputs.body(CategoryChange)
    name = None if given.id is None else str(given.id)
    # A form's blank field clears the description.
    description = request.form.get("description") if given.description is UNSET else given.description
    group, action = request.form.get("group", given.group), given.action
    if group is not None:
        if name is not None:
            raise Invalid("A group is the front of a name. Send either “id” or “group”.")
        name, action = categories.name_in_group(classifier.head.taxonomy, category, group), "rename"
    if name is None and description is None:
        raise Invalid("There is nothing to change. Send a new name as “id”, a “group” or a “description”.")
    change = categories.change_category(classifier, category, name, description, action)
    head = classifier.head
    trainer(classifier).after_write()
    out = category_out(head, head.taxonomy.categories[head.taxonomy.find(name or category) or ""])
    return undoable(
        done(out, "Saved.", go=path(head, "categories", out.id) if change else None), head, change
    )


@route(blueprint, "DELETE", CATEGORY, access="manage", xml=True, replies={200: Deleted})
def delete_category(classifier: Classifier, category: str) -> Response:
    """Delete a category with its documents. Those that have other categories only lose this one."""
    inputs.refuse_filters()
    change, head = categories.delete_category(classifier, category), classifier.head
    trainer(classifier).after_write()
    return undoable(done(Deleted(category), "Deleted.", go=path(head, "categories")), head, change)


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
    taxonomy = classifier.head.taxonomy
    # A page that was open during a rename fetches its list again under the old name.
    identity = (taxonomy.find(category) if wants_html() else None) or categories.find_category(
        taxonomy, category
    )
    shown = taxonomy.categories[identity]
    return documents.page_of(
        classifier,
        replace(query, category=shown.name),
        "category.html",
        category=shown.name,
        description=shown.description,
    )


@route(blueprint, "POST", f"{CATEGORY}/documents", **documents.ADDING)
def add_to_category(classifier: Classifier, category: str) -> Response:
    """Add a document, an array or files to a category, which is created if need be."""
    return documents.add(classifier, category)


@route(blueprint, "DELETE", f"{CATEGORY}/documents", access="manage", xml=True, replies={200: Deleted})
def delete_its_documents(classifier: Classifier, category: str) -> Response:
    """Delete a category's documents and, as in SortDC, the category."""
    return delete_category(classifier, category)


def _category_out(classifier: Classifier, name: str) -> CategoryOut:
    taxonomy = classifier.head.taxonomy
    return category_out(classifier.head, taxonomy.categories[categories.find_category(taxonomy, name)])
