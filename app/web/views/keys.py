"""Using a classifier from elsewhere: code to paste, API keys and the share link."""

from flask import Blueprint, Response, render_template

from ...repository.classifier import Classifier
from ...service.access import api_keys
from .. import inputs
from ..links import href
from ..operations import C, installation, route
from ..paging import listed
from ..replies import Deleted, KeyOut, Link, UsageOut, key_out
from ..requests import NewKey, ShareQuery
from ..responder import done, respond

blueprint = Blueprint("keys", __name__)


@route(blueprint, "GET", f"{C}/use", access="teach", replies={200: UsageOut})
def usage(classifier: Classifier) -> Response:
    """Code that calls this classifier."""
    context = {"address": href(classifier.head, "classify"), "keyed": bool(installation().config.password)}
    snippets = (render_template(f"snippets/{name}.txt", **context) for name in UsageOut.__struct_fields__)
    return respond(UsageOut(*snippets), "use.html", keys=_keys(classifier))


@route(blueprint, "GET", f"{C}/keys", access="manage", replies={200: list[KeyOut]})
def list_keys(classifier: Classifier) -> Response:
    """The keys, without their secrets."""
    return listed(respond(_keys(classifier), "keys.html"), len(classifier.head.keys))


@route(blueprint, "POST", f"{C}/keys", access="manage", body=NewKey, replies={201: KeyOut})
def create_key(classifier: Classifier) -> Response:
    """Make a key. Its secret is shown only here. One that can only classify also gets a share link."""
    given: NewKey = inputs.body(NewKey)
    key, secret = api_keys.create_key(classifier, given.name, given.scope)
    out = key_out(classifier.head, key)
    out.key = secret
    if key.scope == "classify":
        out.share_href = href(classifier.head, "share", key=secret)
    response = respond(out, "new_key.html", 201)
    response.headers.update({"Location": out.href, "HX-Trigger": "changed"})
    return response


@route(blueprint, "DELETE", f"{C}/keys/<key>", access="manage", replies={200: Deleted})
def revoke_key(classifier: Classifier, key: str) -> Response:
    """Revoke a key, and its share link."""
    api_keys.revoke_key(classifier, key)
    return done(Deleted(key), "The key is revoked.")


@route(blueprint, "GET", f"{C}/share", access="classify", query=ShareQuery, replies={200: Link})
def share(classifier: Classifier, query: ShareQuery) -> Response:
    """A page that only classifies, for whoever has the link."""
    head = classifier.head
    return respond(Link(head.id, href(head, "classify")), "share.html", key=query.key)


def _keys(classifier: Classifier) -> list[KeyOut]:
    return [key_out(classifier.head, key) for key in classifier.head.keys]
