"""Classifiers: listing, creating, configuring and deleting them."""

from pathlib import PurePosixPath
from textwrap import shorten
from typing import Any, get_args

from flask import Blueprint, Response, current_app, request, url_for
from msgspec import Struct

from ...errors import Invalid
from ...records.finding import DEFAULT_NAME
from ...records.settings import Language, Settings
from ...repository.classifier import Classifier
from ...repository.lifecycle import delete_classifier
from ...service import classifiers
from ...service.categories import add_categories
from .. import inputs
from ..category_lists import descriptions_in
from ..home import has_rows, results_page, search_page
from ..links import href, path
from ..operations import C, installation, route, trainer
from ..paging import listed
from ..replies import ClassifierOut, Deleted, classifier_out, unopened_out
from ..requests import ImportFields, NewClassifier
from ..responder import done, from_htmx, respond, see, wants_html

blueprint = Blueprint("classifiers", __name__)

_REPLY_ONLY = set(ClassifierOut.__struct_fields__) - set(Settings.__struct_fields__)
_TYPED_LISTS = ("ngrams_words", "ngrams_chars", "stopwords")


@route(blueprint, "GET", "/classifiers", access="owner", xml=True, replies={200: list[ClassifierOut]})
def list_classifiers() -> Response:
    """List the classifiers."""
    found = [
        classifier_out(trainer(each), brief=True) if isinstance(each, Classifier) else unopened_out(each)
        for each in classifiers.list_classifiers(installation().catalog)
    ]
    return listed(respond(found, "home.html", xml="classifiers"), len(found))


@route(
    blueprint,
    "POST",
    "/classifiers",
    access="owner",
    xml=True,
    body=NewClassifier,
    form=ImportFields,
    replies={201: ClassifierOut},
)
def create() -> Response:
    """Create a classifier.

    With a file, the classifier is named after it and takes its examples.
    """
    settings, sources = _settings(NewClassifier), inputs.files()
    id = settings.pop("id", None)
    descriptions = descriptions_in(settings.pop("categories", None) or [])
    if sought := inputs.converted(settings.pop("find", None) or "", str).strip():
        descriptions[DEFAULT_NAME] = sought
        settings["name"] = settings.get("name") or shorten(sought, 60, placeholder="…")
    example = settings.pop("example", False)
    example = example if example == "results" else inputs.converted(example, bool, strict=False)
    previewing = bool(sources) and wants_html() and not example
    provisional = inputs.converted(settings.pop("provisional", previewing), bool, strict=False)
    if example:
        from ...service.example import EXAMPLE_NAME, example_source

        sources, settings = [example_source()], {"name": EXAMPLE_NAME, **settings}
    elif sources and not id and not settings.get("name"):
        names = {PurePosixPath(each.parts[0].removesuffix(".gz")).stem[:100] for each in sources}
        settings["name"] = (len(names) == 1 and names.pop()) or "Documents"
    elif descriptions and not id and not str(settings.get("name") or "").strip():
        settings["name"] = shorten(", ".join(descriptions), 60, placeholder="…")
    if id is not None:
        classifier = classifiers.create_classifier(
            installation().catalog, inputs.converted(id, str), settings, provisional=provisional
        )
    elif isinstance(settings.get("name"), str) and settings["name"].strip():
        classifier = classifiers.create_named(installation().catalog, settings, provisional=provisional)
    else:
        raise Invalid("Give the classifier a name or an id, or list its categories.")

    with classifiers.undone_on_failure(classifier):
        add_categories(classifier, descriptions)
    page = search_page(classifier.head, DEFAULT_NAME) if sought else path(classifier.head)
    if sources:
        from ...service.imports.importing import import_files
        from .imports import stage_readable

        fields = inputs.fields(ImportFields, request.form)
        with classifiers.undone_on_failure(classifier):
            if previewing:
                upload = stage_readable(classifier, sources, "teach")
                page = path(classifier.head, "uploads", upload)
            else:
                import_files(classifier, sources, fields.options(), fields.merges(), previewed=fields.guess)
    if example == "results":
        from ...service.example import add_checked_file

        add_checked_file(trainer(classifier))
    return done(
        classifier_out(trainer(classifier), brief=True),
        "Created.",
        201,
        location=href(classifier.head),
        go=page,
    )


@route(blueprint, "GET", C, access="teach", xml=True, replies={200: ClassifierOut})
def show(classifier: Classifier) -> Response:
    """A classifier's settings, counts and the state of its model.

    A browser is led to its results, if it has rows.
    """
    if wants_html() and not from_htmx() and has_rows(classifier.head):
        return see(results_page(classifier.head))
    return try_text(classifier)


@route(blueprint, "GET", f"{C}/try", access="teach", replies={200: ClassifierOut})
def try_text(classifier: Classifier) -> Response:
    """The same, and always the page on which a text is tried."""
    summary = classifier_out(trainer(classifier))
    return respond(summary, "try.html", summary=summary)


@route(blueprint, "GET", f"{C}/settings", access="manage", replies={200: Settings})
def settings(classifier: Classifier) -> Response:
    """A classifier's settings alone."""
    head = classifier.head
    return respond(
        head.settings,
        "settings.html",
        languages=[(name, name) for name in get_args(Language)],
    )


@route(blueprint, "PUT", C, access="manage", xml=True, body=Settings, replies={200: ClassifierOut})
def configure(classifier: Classifier) -> Response:
    """Change the settings that are given, and keep the others."""
    given = _settings(Settings)
    if str(given.get("id", classifier.head.id)).lower() != classifier.head.id.lower():
        raise Invalid("A classifier's id cannot change. Change its “name”, or export it into a new one.")
    classifiers.change_settings(classifier, {name: given[name] for name in given.keys() - _REPLY_ONLY})
    trainer(classifier).after_write()
    return done(classifier_out(trainer(classifier), brief=True), "Saved.")


@route(blueprint, "DELETE", C, access="manage", xml=True, even_damaged=True, replies={200: Deleted})
def delete(classifier: str) -> Response:
    """Delete a classifier with its documents, models and keys, also if it is damaged."""
    inputs.refuse_filters()
    delete_classifier(installation().catalog, classifier, erase=current_app.config["MAY_ERASE"])
    return done(Deleted(classifier), "Deleted.", go=url_for("site.home"))


def _settings(shape: type[Struct]) -> dict[str, Any]:
    """The fields that the body gives, unconverted, since only those are to change."""
    if not inputs.is_form():
        given: dict[str, Any] = inputs.converted(inputs.content(), dict[str, Any])
        return given
    # On a page, a blank field means “automatic”, and a list is typed into one field.
    blank = {name: None for name in request.form if name in Settings.__struct_fields__}
    given = blank | inputs.form_values(shape, request.form)
    if "categories" in given:
        given["categories"] = "\n".join(given["categories"])
    for name in given.keys() & _TYPED_LISTS:
        typed = " ".join(given[name]).replace(",", " ").split()
        given[name] = [] if typed == ["-"] else typed or None
    return given
