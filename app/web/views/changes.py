"""The recent changes, and undoing or redoing one."""

from collections.abc import Callable

from flask import Blueprint, Response

from ...repository.classifier import Classifier
from ...repository.head import ChangeRef, Head
from ...repository.receipts import find_change
from ...service.undo.stakes import Stakes
from ..links import href
from ..operations import C, route, trainer
from ..paging import listed
from ..presentation import kept
from ..replies import ChangeOut, Link, change_out
from ..responder import done, respond

blueprint = Blueprint("changes", __name__)


@route(blueprint, "GET", f"{C}/changes", access="teach", replies={200: list[ChangeOut]})
def list_changes(classifier: Classifier) -> Response:
    """The recent imports, renames, merges, moves and deletions, newest first."""
    head, stakes = classifier.head, Stakes(classifier)
    found = [change_out(head, ref, stakes) for ref in head.listed_changes]
    return listed(respond(found, "changes.html"), len(found))


@route(blueprint, "GET", f"{C}/changes/<id>", access="teach", replies={200: ChangeOut})
def show_change(classifier: Classifier, id: str) -> Response:
    """One change."""
    out = change_out(classifier.head, find_change(classifier.head, id), Stakes(classifier))
    return respond(out, "changes.html")


@route(blueprint, "DELETE", f"{C}/changes/<id>", access="manage", replies={200: ChangeOut})
def undo_change(classifier: Classifier, id: str) -> Response:
    """Undo a change, or an undo. Whatever was done to its documents since stays."""
    return undone(classifier, id, change_out)


def undone(classifier: Classifier, id: str, out: Callable[[Head, ChangeRef, Stakes], Link]) -> Response:
    from ...service.undo.changes import undo

    ref = undo(classifier, id)
    head, message = classifier.head, "Undone." if ref.undone else "Redone."
    shown, way_back = out(head, ref, Stakes(classifier)), head.undo_of(ref) or ref
    trainer(classifier).after_write()
    return undoable(done(shown, f"{message} {kept(ref.kept)}" if ref.kept else message), head, way_back)


def undoable(response: Response, head: Head, ref: ChangeRef | None) -> Response:
    """Tell a script where to undo the change that this reply confirms."""
    if ref:
        response.headers["Link"] = f'<{href(head, "changes", ref.id)}>; rel="undo"'
    return response
