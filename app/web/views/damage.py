"""Checking a classifier's stored objects, and repairing them."""

from flask import Blueprint, Response, url_for

from ...repository.integrity import Finding, verify_classifier
from ..operations import C, installation, route
from ..responder import done, respond

blueprint = Blueprint("damage", __name__)


@route(blueprint, "GET", f"{C}/damage", access="owner", even_damaged=True, replies={200: list[Finding]})
def check(classifier: str) -> Response:
    """Check every stored object of a classifier, and say what a repair would do."""
    return respond(
        verify_classifier(installation().catalog, classifier, repair=False), "damage.html", id=classifier
    )


@route(blueprint, "DELETE", f"{C}/damage", access="owner", even_damaged=True, replies={200: list[Finding]})
def repair(classifier: str) -> Response:
    """Rebuild what can be rebuilt, and give up what is lost."""
    findings = verify_classifier(installation().catalog, classifier, repair=True)
    return done(findings, "Repaired.", go=url_for("damage.check", classifier=classifier))
