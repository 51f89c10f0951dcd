"""The recent changes of many documents, and undoing one."""

from flask import Blueprint, Response

from ...repository.classifier import Classifier
from ...repository.head import ChangeRef, Head
from ...repository.receipts import find_change
from ..links import href
from ..operations import C, route, trainer
from ..paging import listed
from ..presentation import kept
from ..replies import ChangeOut, change_out
from ..responder import done, respond

blueprint = Blueprint("changes", __name__)


@route(blueprint, "GET", f"{C}/changes", access="teach", replies={200: list[ChangeOut]})
def list_changes(classifier: Classifier) -> Response:
    """The recent imports, renames, merges, moves and deletions, newest first."""
    found = [change_out(classifier.head, ref) for ref in reversed(classifier.head.journal)]
    return listed(respond(found, "changes.html"), len(found))


@route(blueprint, "GET", f"{C}/changes/<id>", access="teach", replies={200: ChangeOut})
def show_change(classifier: Classifier, id: str) -> Response:
    """One change."""
    return respond(change_out(classifier.head, find_change(classifier.head, id)), "changes.html")


@route(blueprint, "DELETE", f"{C}/changes/<id>", access="manage", replies={200: ChangeOut})
def undo_change(classifier: Classifier, id: str) -> Response:
    """Undo a change. Whatever was done to its documents since stays."""
    ref, message = undone(classifier, id)
    return done(change_out(classifier.head, ref), message)


def undone(classifier: Classifier, id: str) -> tuple[ChangeRef, str]:
    from ...service.undo.changes import undo

    ref = undo(classifier, id)
    trainer(classifier).after_write()
    return ref, f"Undone. {kept(ref.kept)}" if ref.kept else "Undone."


def undoable(response: Response, head: Head, ref: ChangeRef | None) -> Response:
    """Tell a script where to undo the change that this reply confirms."""
    if ref:
        response.headers["Link"] = f'<{href(head, "changes", ref.id)}>; rel="undo"'
    return response
