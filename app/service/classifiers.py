"""Creating, finding, configuring and deleting classifiers."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from itertools import count
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import asdict, replace

from ..config import Declared
from ..errors import Conflict, Damaged, Invalid, NotFound, SortwellError
from ..records.settings import CLASSIFIER_ID, UNLEARNT_SETTINGS, Settings
from ..records.unicode import normalise
from ..records.validation import explained
from ..repository.catalog import Catalog
from ..repository.classifier import Classifier, no_classifier
from ..repository.head import Head
from ..repository.lifecycle import create_head, marker
from ..repository.ownership import COPIES, HEADS, new_incarnation, possible_ids


class Unopened(NamedTuple):
    """A classifier whose head is damaged, lost, or from a later version."""

    id: str
    error: str


def open_classifier(catalog: Catalog, id: str) -> Classifier:
    if not CLASSIFIER_ID.fullmatch(id):
        raise no_classifier(id)
    if declared := catalog.declared.get(id.lower()):
        return _open_declared(catalog, declared)
    return _open(catalog, id)


def list_classifiers(catalog: Catalog) -> list[Classifier | Unopened]:
    ids = possible_ids(catalog.store, HEADS) | possible_ids(catalog.store, COPIES)
    found: list[Classifier | Unopened] = []
    for id in sorted(ids | catalog.declared.keys()):
        try:
            classifier = open_classifier(catalog, id)
        except NotFound:
            continue
        except SortwellError as error:
            if "object" not in error.facts:
                raise
            found.append(Unopened(id, error.detail))
        else:
            found += [] if classifier.head.provisional else [classifier]
    return found


def create_classifier(
    catalog: Catalog, id: str, settings: Mapping[str, Any], *, provisional: bool = False
) -> Classifier:
    if not CLASSIFIER_ID.fullmatch(id):
        raise Invalid(f"“{id[:80]}” cannot be an id. Use 1 to 64 letters (a to z), digits, - and _.")
    if id.lower() in catalog.declared:
        raise _taken(id)
    return _create(catalog, id, merged_settings(Settings(), settings), provisional=provisional)


def create_named(catalog: Catalog, settings: Mapping[str, Any], *, provisional: bool = False) -> Classifier:
    """Create a classifier with a free id made from its name."""
    letters = normalise("NFKD", settings["name"]).encode("ascii", "ignore").decode().lower()
    stem = "-".join(re.findall(r"[a-z0-9]+", letters))[:50].strip("-") or "classifier"
    ids = (stem if attempt == 1 else f"{stem}-{attempt}" for attempt in count(1))
    while True:
        with suppress(Conflict):
            if not _previews_another(catalog, id := next(ids), settings["name"]):
                return create_classifier(catalog, id, settings, provisional=provisional)


@contextmanager
def undone_on_failure(classifier: Classifier) -> Iterator[Classifier]:
    """For a classifier that was created to take a file: if the file is refused, it goes again."""
    try:
        yield classifier
    except SortwellError:
        classifier.update(lambda head: head if head.documents or head.provisional else marker(head))
        raise


def opened_or_created(
    catalog: Catalog, id: str, settings: Mapping[str, Any]
) -> AbstractContextManager[Classifier]:
    with suppress(NotFound):
        return nullcontext(open_classifier(catalog, id))
    try:
        return undone_on_failure(create_classifier(catalog, id, settings))
    except Conflict:
        with suppress(NotFound):
            return nullcontext(open_classifier(catalog, id))
        raise


def change_settings(classifier: Classifier, changes: Mapping[str, Any]) -> None:
    def change(head: Head) -> Head:
        settings = merged_settings(head.settings, changes)
        for name in head.declared:
            if getattr(settings, name) != getattr(head.settings, name):
                raise Conflict(f"The configuration file sets “{name}” for this classifier. Change it there.")
        if settings.multi_label is False and head.with_several:
            raise Conflict(
                f"{head.with_several:,} documents have several categories. Give each of them one category "
                "first, or leave several categories allowed."
            )
        return with_settings(head, settings)

    classifier.update(change)


def with_settings(head: Head, settings: Settings) -> Head:
    changed = {name for name, value in asdict(settings).items() if value != getattr(head.settings, name)}
    return replace(head, settings=settings, changes=head.changes + bool(changed - UNLEARNT_SETTINGS))


def merged_settings(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    if unknown := sorted(changes.keys() - set(Settings.__struct_fields__)):
        allowed = ", ".join(Settings.__struct_fields__)
        raise Invalid(f"There is no setting “{unknown[0]}”. The settings are: {allowed}.")
    try:
        merged = msgspec.convert({**asdict(settings), **changes}, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise explained(error, Settings) from None
    if not (merged.words or merged.ngrams_words or merged.ngrams_chars):
        raise Invalid(
            "With “words” off there is nothing to learn from. Set “ngrams_chars” or “ngrams_words” too."
        )
    return merged


def _open(catalog: Catalog, id: str) -> Classifier:
    classifier = catalog.read(id)
    if classifier.head.deleted:
        raise no_classifier(id)
    return classifier


def _create(catalog: Catalog, id: str, settings: Settings, *, provisional: bool = False) -> Classifier:
    """Previews of files with the same name share one provisional classifier."""
    now = time.time()
    head = Head(
        id=id,
        incarnation=new_incarnation(id),
        created=now,
        updated=now,
        settings=settings,
        provisional=provisional,
    )
    try:
        present = create_head(catalog, head)
    except Damaged as error:
        raise Conflict(f"There is a damaged classifier “{id}”. Repair or delete it first. {error}") from None
    if present.head.incarnation != head.incarnation and not present.head.provisional:
        raise _taken(present.head.id)
    return present


def _previews_another(catalog: Catalog, id: str, name: str) -> bool:
    with suppress(NotFound, Damaged):
        head = catalog.read(id).head
        return head.provisional and head.settings.name != name
    return False


def _taken(id: str) -> Conflict:
    return Conflict(f"There is already a classifier “{id}”. Choose another id.")


def _open_declared(catalog: Catalog, declared: Declared) -> Classifier:
    """Open a classifier of the configuration file, creating it or bringing its settings into line."""
    defaults = Settings(algorithm="sortdc")
    try:
        classifier = _open(catalog, declared.id)
    except NotFound:
        with suppress(Conflict):
            _create(catalog, declared.id, defaults)
        classifier = _open(catalog, declared.id)

    def align(head: Head) -> Head:
        withdrawn = {name: getattr(defaults, name) for name in head.declared}
        settings = merged_settings(head.settings, {**withdrawn, **declared.settings})
        return replace(with_settings(head, settings), declared=tuple(declared.settings))

    head = classifier.head
    if catalog.objects.peek(("aligned", head.incarnation), head.revision) is None:
        classifier.update(align)
        catalog.objects.keep(("aligned", head.incarnation), classifier.head.revision, True, 100)
    return classifier
