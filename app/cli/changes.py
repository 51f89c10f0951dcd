"""`sortwell changes` and `sortwell undo`."""

import time
from typing import TYPE_CHECKING

import click

from ..errors import NotFound
from .options import json_option, with_installation
from .terminal import print_json, say

if TYPE_CHECKING:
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

    for ref in reversed(open_classifier(installation.catalog, name).head.journal):
        if as_json:
            print_json({field: getattr(ref, field) for field in _SHOWN})
        else:
            when = time.strftime("%Y-%m-%d %H:%M", time.localtime(ref.created))
            say(f"{ref.id}  {when}  {_described(ref)}{', undone' if ref.undone else ''}")


@click.command()
@click.argument("name")
@click.argument("change", required=False)
@with_installation
def undo(installation: "Installation", name: str, change: str | None) -> None:
    """Undo the change that has this id, or else the latest. Later work on its documents stays."""
    from ..service.classifiers import open_classifier
    from ..service.undo import changes

    classifier = open_classifier(installation.catalog, name)
    change = change or next((ref.id for ref in reversed(classifier.head.journal) if not ref.undone), None)
    if change is None:
        raise NotFound("There is nothing to undo from the last week.")
    ref = changes.undo(classifier, change)
    say(f"Undone: {_described(ref)}.")
    if ref.kept:
        say(f"Documents that were kept, as a later change or import needs them: {ref.kept:,}.")


def _described(ref: "ChangeRef") -> str:
    return f"{'Imported ' if ref.kind == 'import' else ''}{ref.name} (documents: {ref.documents:,})"
