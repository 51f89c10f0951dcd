"""A classifier's documents: one at a time, by page, by selection and in bulk."""

from collections import Counter
from difflib import get_close_matches
from typing import Any

from flask import Blueprint, Response, request
from msgspec import UNSET
from msgspec.structs import replace

from ...errors import Invalid, Stale
from ...records.documents import Document
from ...records.fields import fields_of
from ...records.imports import ImportSummary
from ...repository.classifier import Classifier
from ...repository.head import Head
from ...repository.segments import Stored
from ...service import documents
from ...service.versions import Version, parse_version, version_of
from ...stores.reserve import making_room
from .. import inputs
from ..links import path
from ..operations import C, route, trainer
from ..paging import paged
from ..picking import CREATE, refuse_unpicked
from ..presentation import count
from ..replies import Changed, Deleted, DocumentOut, JobOut, document_out
from ..requests import DocumentIn, Documents, DocumentsQuery, ImportFields, Selection, as_document
from ..responder import done, respond, wants_html
from . import imports
from .changes import undoable

blueprint = Blueprint("documents", __name__)

DOCUMENTS = f"{C}/documents"
DOCUMENT = f"{C}/documents/<id:document>"
ADDING: dict[str, Any] = {
    "access": "teach",
    "xml": True,
    "text": True,
    "body": Documents,
    "form": ImportFields,
    "replies": {200: DocumentOut, 201: (DocumentOut, ImportSummary), 202: JobOut},
}


@route(
    blueprint,
    "GET",
    DOCUMENTS,
    access="teach",
    xml=True,
    query=DocumentsQuery,
    replies={200: list[DocumentOut]},
)
def list_documents(classifier: Classifier, query: DocumentsQuery) -> Response:
    """List, filter or search the documents. The Link header leads to the next page."""
    return page_of(classifier, query, "examples.html")


def page_of(classifier: Classifier, query: DocumentsQuery, template: str, **context: Any) -> Response:
    def read(start: int, count: int) -> documents.Page:
        return documents.list_documents(
            classifier,
            start=start,
            count=count,
            category=query.category,
            uncategorised=query.uncategorised,
            labelled=wants_html() and not query.q,  # the page is called Examples, but a search finds any text
            none=query.none,
            search=query.q,
            newest_first=query.order == "newest" if query.order else wants_html(),
        )

    return paged(classifier.head, query, read, template, **context)


@route(blueprint, "POST", DOCUMENTS, **ADDING)
def add_documents(classifier: Classifier) -> Response:
    """Add one document, an array of them, or files.

    One document whose text is already stored is a correction (200). Arrays and files give an import summary.
    """
    return add(classifier, None)


def add(classifier: Classifier, category: str | None) -> Response:
    sources = inputs.files()
    content = None if sources or inputs.is_form() else inputs.content()
    if sources or imports.names_upload(content):
        return imports.import_files(classifier, sources, content, category)
    given = inputs.body(DocumentIn) if content is None else inputs.converted(content, Documents)
    if isinstance(given, list):
        from ...service.imports.importing import import_documents

        rows = [
            _document(as_document(each), {} if isinstance(raw, str) else raw, category, lenient=True)
            for each, raw in zip(given, content or [], strict=True)
        ]
        return imports.imported(classifier, import_documents(classifier, rows))
    document = _document(given, content or request.form, category)
    refuse_unpicked(classifier.head.taxonomy, given.names())
    stored, created = documents.add_document(classifier, document)
    trainer(classifier).after_write()
    out = _with_tokens(classifier, stored)
    message = (
        f"Learnt as {_names(classifier.head, stored)}." if stored.label else "Added, with no category yet."
    )
    return done(out, message, 201 if created else 200, location=out.href)


@route(blueprint, "DELETE", DOCUMENTS, access="manage", xml=True, replies={200: Deleted})
def empty(classifier: Classifier) -> Response:
    """Delete every document and category."""
    inputs.refuse_filters()
    change, head = documents.empty_classifier(classifier), classifier.head
    return undoable(
        done(Deleted("everything"), "Deleted every example.", go=path(head, "documents")), head, change
    )


@route(blueprint, "GET", DOCUMENT, access="teach", xml=True, replies={200: DocumentOut})
def show_document(classifier: Classifier, document: str) -> Response:
    """One document, with its tokens."""
    stored = documents.get_document(classifier, document)
    return _versioned(respond(_with_tokens(classifier, stored), "document.html"), stored)


@route(
    blueprint,
    "PUT",
    DOCUMENT,
    access="teach",
    xml=True,
    text=True,
    body=DocumentIn,
    replies={200: DocumentOut},
)
def change_document(classifier: Classifier, document: str) -> Response:
    """Change a document's text, its categories or both.

    With If-Match and the ETag of an earlier reply, it is 412 if the document has changed since.
    """
    given: DocumentIn = inputs.body(DocumentIn)
    given = _as_edited(classifier, document, given)
    raw = request.form if inputs.is_form() else inputs.content()
    _refuse_misspelling(given, raw)
    names = given.names()
    refuse_unpicked(classifier.head.taxonomy, names)
    if names is None and "none" in raw:  # it is false, and takes back an earlier “none”
        stored = documents.get_document(classifier, document)
        names = classifier.head.taxonomy.names(stored.category_ids)
    if not given.has_content and names is None and given.fields is None and given.tones is None:
        raise Invalid("There is nothing to change. Send “text”, “category”, “categories”, “none” or “tones”.")
    if given.id is not None and str(given.id) != document:
        raise Invalid("A document's id cannot change. Leave “id” out, or add the document anew.")
    stored = documents.change_document(
        classifier,
        document,
        given.document() if given.has_content else None,
        names,
        _shown_version(classifier, document),
        None if given.fields is None else fields_of(given.fields) or {},
        given.own_tones(),
    )
    trainer(classifier).after_write()
    message = f"Saved as {_names(classifier.head, stored)}." if stored.label else "Saved."
    return _versioned(done(_with_tokens(classifier, stored), message), stored)


@route(blueprint, "DELETE", DOCUMENT, access="manage", xml=True, replies={200: Deleted})
def delete_document(classifier: Classifier, document: str) -> Response:
    """Delete one document."""
    change, head = documents.delete_documents(classifier, [document]), classifier.head
    trainer(classifier).after_write()
    on_its_page = request.headers.get("HX-Current-URL", "").endswith(path(head, "documents", document))
    page = path(head, "documents") if on_its_page else None
    undo = path(head, "changes", change.id) if change else None
    return undoable(done(Deleted(document), "Deleted.", go=page, undo=undo), head, change)


@route(blueprint, "POST", f"{C}/selection", access="manage", body=Selection, replies={200: Changed})
def act_on_selection(classifier: Classifier) -> Response:
    """Delete several documents, or give them all the same categories."""
    if inputs.is_form() and "ids" not in request.form:
        raise Invalid("Tick at least one example first.")
    selection: Selection = inputs.body(Selection)
    changed = len(set(selection.ids))
    if selection.action == "delete":
        with making_room():
            change = documents.delete_documents(classifier, selection.ids)
        message = f"Deleted {count(changed, 'example')}."
    elif names := selection.names():
        refuse_unpicked(classifier.head.taxonomy, names)
        if wants_html():
            documents.refuse_idle_move(classifier, selection.ids, names)
        change = documents.recategorise_documents(classifier, selection.ids, names)
        moved = documents.get_document(classifier, selection.ids[0])
        message = f"Moved {count(changed, 'example')} to {_names(classifier.head, moved)}."
    else:
        raise Invalid("Name the category to move them to.")
    trainer(classifier).after_write()
    head = classifier.head
    undo = path(head, "changes", change.id) if change else None
    return undoable(done(Changed(changed), message, undo=undo), head, change)


def _as_edited(classifier: Classifier, id: str, given: DocumentIn) -> DocumentIn:
    """A document that was fetched has “category”, “categories” and “none”. The one that was edited counts."""
    if given.none and given.href and (given.category or given.categories):
        if not documents.get_document(classifier, id).none:
            return replace(given, category=UNSET, categories=UNSET)
        given = replace(given, none=False)
    if given.category is not UNSET and given.categories:
        stored_names = classifier.head.taxonomy.names(documents.get_document(classifier, id).category_ids)
        single, listed = replace(given, categories=UNSET), replace(given, category=UNSET)
        if single.names() == stored_names[:1]:
            return listed
        if listed.names() == stored_names:
            return single
    return given


def _shown_version(classifier: Classifier, id: str) -> Version | None:
    """A page's write stands beside what others have changed. A script's If-Match allows no change at all."""
    if request.if_match and not request.if_match.star_tag:
        stored = documents.get_document(classifier, id)
        version = version_of(stored.text, stored.label, stored.fields, stored.tones)
        if not request.if_match.contains_weak(str(version)):
            raise Stale(
                "The document has changed since you fetched it. Make your change to the new version.",
                stored=document_out(classifier.head, stored),
                version=str(version),
            )
        return version
    return parse_version(request.form["version"]) if request.form.get("version") else None


def _versioned(response: Response, document: Stored) -> Response:
    response.set_etag(str(version_of(document.text, document.label, document.fields, document.tones)))
    return response


def _document(given: DocumentIn, raw: Any, category: str | None, *, lenient: bool = False) -> Document:
    """A row of an array that has no text is skipped later, with its number."""
    document = given.document() if given.has_content or not lenient else Document("", given.names() or ())
    if category is not None:
        others = document.categories if given.categories else ()
        return replace(document, categories=(category, *others))
    _refuse_misspelling(given, raw)
    return document


def _refuse_misspelling(given: DocumentIn, raw: Any) -> None:
    """A misspelt field would otherwise leave the document without its category, unnoticed."""
    if given.names() is not None:
        return
    sent = {name for name in raw if not name.startswith(inputs.FIELD_PREFIX)}
    if unknown := sorted(sent - {*DocumentIn.__struct_fields__, "version", "repeats", CREATE}):
        meant = get_close_matches(unknown[0], ["text", "category", "categories"], 1) or ["category"]
        raise Invalid(f"A document has no field “{unknown[0][:50]}”. Did you mean “{meant[0]}”?")


def _with_tokens(classifier: Classifier, document: Stored) -> DocumentOut:
    out = document_out(classifier.head, document)
    if not wants_html():
        from ...engine.token_counts import count_tokens

        out.tokens = dict(
            Counter(count_tokens(document.text, classifier.head.settings)) + Counter(document.tokens)
        )
    return out


def _names(head: Head, document: Stored) -> str:
    return " and ".join(
        f"“{name}”" for name in head.taxonomy.names(document.category_ids) or ["none of these"]
    )
