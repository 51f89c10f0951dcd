"""Creating, finding, configuring and deleting classifiers."""

import re
import time
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from itertools import count
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from ..config import Declared
from ..errors import Conflict, Invalid, NotFound, SortwellError
from ..records.settings import CLASSIFIER_ID, UNLEARNT_SETTINGS, Settings
from ..records.validation import explained
from ..stores.protocol import Changed
from .classifier import HEADS, Classifier, new_id, no_classifier
from .head import Head
from .installation import Installation


def open_classifier(installation: Installation, id: str) -> Classifier:
    if not CLASSIFIER_ID.fullmatch(id):
        raise no_classifier(id)
    if declared := installation.declared.get(id.lower()):
        return _open_declared(installation, declared)
    return _open(installation, id)


def list_classifiers(installation: Installation) -> list[Classifier]:
    ids = {entry.key.removeprefix(HEADS) for entry in installation.store.list(HEADS)}
    found = []
    for id in sorted(ids | installation.declared.keys()):
        with suppress(NotFound):
            found.append(open_classifier(installation, id))
    return found


def create_classifier(installation: Installation, id: str, settings: Mapping[str, Any]) -> Classifier:
    if not CLASSIFIER_ID.fullmatch(id):
        raise Invalid(f"“{id[:80]}” cannot be an id. Use 1 to 64 letters (a to z), digits, - and _.")
    if id.lower() in installation.declared:
        raise _taken(id)
    return _create(installation, id, merged_settings(Settings(), settings))


def create_named(installation: Installation, settings: Mapping[str, Any]) -> Classifier:
    """Create a classifier with a free id made from its name."""
    letters = unicodedata.normalize("NFKD", settings["name"]).encode("ascii", "ignore").decode().lower()
    stem = "-".join(re.findall(r"[a-z0-9]+", letters))[:50].strip("-") or "classifier"
    ids = (stem if attempt == 1 else f"{stem}-{attempt}" for attempt in count(1))
    while True:
        with suppress(Conflict):
            return create_classifier(installation, next(ids), settings)


@contextmanager
def undone_on_failure(classifier: Classifier) -> Iterator[Classifier]:
    """For a classifier that was created to take a file: if the file is refused, it goes again."""
    try:
        yield classifier
    except SortwellError:
        classifier.update(lambda head: head if head.documents else _marker(head))
        raise


def opened_or_created(
    installation: Installation, id: str, settings: Mapping[str, Any]
) -> AbstractContextManager[Classifier]:
    with suppress(NotFound):
        return nullcontext(open_classifier(installation, id))
    try:
        return undone_on_failure(create_classifier(installation, id, settings))
    except Conflict:
        return nullcontext(open_classifier(installation, id))


def change_settings(classifier: Classifier, changes: Mapping[str, Any]) -> None:
    def change(head: Head) -> Head:
        settings = merged_settings(head.settings, changes)
        for name in _given(classifier):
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


def delete_classifier(classifier: Classifier) -> None:
    classifier.update(_marker)


def _marker(head: Head) -> Head:
    """What stands in a deleted head's place and makes a late writer fail, until the clean-up removes it."""
    return Head(id=head.id, incarnation=head.incarnation, deleted=True, created=0, updated=0)


def _given(classifier: Classifier) -> Mapping[str, Any]:
    declared = classifier.installation.declared.get(classifier.head.id.lower())
    return declared.settings if declared else {}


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


def _open(installation: Installation, id: str) -> Classifier:
    classifier = Classifier(installation, id)
    if classifier.head.deleted:
        raise no_classifier(id)
    return classifier


def _create(installation: Installation, id: str, settings: Settings) -> Classifier:
    head = Head(id=id, incarnation=new_id(), created=time.time(), updated=time.time(), settings=settings)
    while True:
        try:
            present = Classifier(installation, id)
        except NotFound:
            version = None
        else:
            if present.head.incarnation == head.incarnation:
                return present
            if not present.head.deleted:
                raise _taken(present.head.id)
            version = present.stored.version
        with suppress(Changed):
            installation.store_for(id).swap(HEADS + id.lower(), msgspec.json.encode(head), version)


def _taken(id: str) -> Conflict:
    return Conflict(f"There is already a classifier “{id}”. Choose another id.")


def _open_declared(installation: Installation, declared: Declared) -> Classifier:
    """Open a classifier of the configuration file, creating it or bringing its settings into line."""
    defaults = Settings(algorithm="sortdc")
    try:
        classifier = _open(installation, declared.id)
    except NotFound:
        with suppress(Conflict):
            _create(installation, declared.id, defaults)
        classifier = _open(installation, declared.id)

    def align(head: Head) -> Head:
        withdrawn = {name: getattr(defaults, name) for name in head.declared}
        settings = merged_settings(head.settings, {**withdrawn, **declared.settings})
        return replace(with_settings(head, settings), declared=tuple(declared.settings))

    head = classifier.head
    if installation.objects.peek(("aligned", head.incarnation), head.revision) is None:
        classifier.update(align)
        installation.objects.keep(("aligned", head.incarnation), classifier.head.revision, True, 100)
    return classifier
