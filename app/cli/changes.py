"""`sortwell changes`, `sortwell undo` and `sortwell redo`."""

import time
from typing import TYPE_CHECKING

import click

from ..errors import NotFound
from .options import json_option, with_installation
from .terminal import print_json, say

if TYPE_CHECKING:
    from ..repository.classifier import Classifier
    from ..repository.head import ChangeRef
    from ..service.installation import Installation

_SHOWN = ("id", "kind", "name", "created", "documents", "undone", "kept")


@click.command()
@click.argument("name")
@json_option
@with_installation
def changes(installation: "Installation", name: str, as_json: bool) -> None:
    """List a classifier's recent imports, renames, merges, moves and deletions, newest first."""
    from ..service.classifiers import open_classifier
    from ..service.undo.stakes import Stakes

    classifier = open_classifier(installation.catalog, name)
    stakes = Stakes(classifier)
    for ref in classifier.head.listed_changes:
        if as_json:
            print_json({field: getattr(ref, field) for field in _SHOWN} | stakes.of(ref)._asdict())
        else:
            when = time.strftime("%Y-%m-%d %H:%M", time.localtime(ref.created))
            say(f"{ref.id}  {when}  {_described(ref)}{', undone' if ref.undone else f'. {stakes.of(ref)}'}")


@click.command()
@click.argument("name")
@click.argument("change", required=False)
@with_installation
def undo(installation: "Installation", name: str, change: str | None) -> None:
    """Undo the change that has this id, or else the latest. Later work on its documents stays."""
    from ..service.classifiers import open_classifier

    classifier = open_classifier(installation.catalog, name)
    change = change or next((ref.id for ref in classifier.head.listed_changes if not ref.undone), None)
    if change is None:
        raise NotFound("There is nothing to undo from the last week.")
    _undo(classifier, change)


@click.command()
@click.argument("name")
@click.argument("change", required=False)
@with_installation
def redo(installation: "Installation", name: str, change: str | None) -> None:
    """Take back the undo of the change that has this id, or else the latest undo."""
    from ..service.classifiers import open_classifier

    classifier = open_classifier(installation.catalog, name)
    undos = [ref for ref in classifier.head.journal if ref.kind == "undo" and not ref.undone]
    if not (wanted := [ref for ref in undos if change in (None, ref.undoes)]):
        raise NotFound("There is no such undo from the last week. “sortwell changes” lists what is undone.")
    _undo(classifier, wanted[-1].id)


def _undo(classifier: "Classifier", id: str) -> None:
    from ..service.undo import changes

    before = classifier.head.documents
    ref = changes.undo(classifier, id)
    say(f"{'Undone' if ref.undone else 'Redone'}: {_described(ref)}.")
    if (removed := before - classifier.head.documents) > 0:
        back = f"sortwell {'redo' if ref.undone else 'undo'} {classifier.head.id} {ref.id}"
        say(f"Documents that were removed: {removed:,}. “{back}” brings them back.")
    if ref.kept:
        say(f"Documents that were kept, as a later change or import needs them: {ref.kept:,}.")


def _described(ref: "ChangeRef") -> str:
    return f"{ref.title} (documents: {ref.documents:,})"
