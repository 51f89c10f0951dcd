"""Using a classifier from elsewhere: code to paste, API keys and the share link."""

from flask import Blueprint, Response, render_template, url_for

from ...records.access import allows
from ...repository.classifier import Classifier
from ...service.access import api_keys
from ...service.checks.offers import check_to_code
from .. import inputs, key_cookie
from ..guard import is_local_only, may
from ..links import href, path
from ..operations import C, installation, route
from ..paging import listed
from ..replies import Deleted, KeyOut, Link, Status, UsageOut, key_out
from ..requests import NewKey, ShareQuery
from ..responder import done, respond, see, wants_html

blueprint = Blueprint("keys", __name__)


@route(blueprint, "GET", f"{C}/use", access="teach", replies={200: UsageOut})
def usage(classifier: Classifier) -> Response:
    """Code that calls this classifier."""
    context = {
        "address": href(classifier.head, "classify"),
        "export": href(classifier.head, "export", format="sortwell"),
        "keyed": bool(installation().config.password),
        "hint": "Set the environment variable SORTWELL_KEY to a key from the Share page",
    }
    snippets = (render_template(f"snippets/{name}.txt", **context) for name in UsageOut.__struct_fields__)
    return respond(UsageOut(*snippets), "use.html", keys=_keys(classifier))


@route(blueprint, "GET", f"{C}/keys", access="manage", replies={200: list[KeyOut]})
def list_keys(classifier: Classifier) -> Response:
    """The keys, without their secrets."""
    return listed(respond(_keys(classifier), "keys.html"), len(classifier.head.keys))


@route(blueprint, "POST", f"{C}/keys", access="manage", body=NewKey, replies={201: KeyOut})
def create_key(classifier: Classifier) -> Response:
    """Make a key. Its secret is shown only here. One that can classify or teach also gets a link."""
    given: NewKey = inputs.body(NewKey)
    key, secret = api_keys.create_key(classifier, given.name, given.scope)
    out = key_out(classifier.head, key)
    out.key = secret
    if key.scope != "manage":
        out.share_href, out.local_only = href(classifier.head, "share", key=secret), is_local_only()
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
    """Where a key's link leads: to a page that only classifies or, with a key that can teach, to Review.

    A spot check that waits for this key as one of its coders comes before Review.
    """
    head = classifier.head
    key, cookie = api_keys.find_key(head, query.key), key_cookie.read()
    if may("teach") and wants_html():
        check = check_to_code(classifier) if key else None
        response = see(path(head, "checks", check) if check else path(head, "review" if key else "use"))
    else:
        link = Link(head.id, href(head, "classify"))
        response = respond(link, "share.html", key=query.key)
    earlier = cookie and api_keys.find_key(head, cookie.key)
    # Looking at a link that can do less must not end someone's labelling.
    if key and wants_html() and (not earlier or allows(key.scope, earlier.scope)):
        key_cookie.keep(response, head, query.key)
    return response


@route(blueprint, "POST", f"{C}/share/leave", access="classify", replies={200: Status})
def leave(classifier: Classifier) -> Response:
    """Have the browser forget the key that a link gave it. The link itself still works."""
    response = done(Status("Signed out."), "Signed out.", go=url_for("session.login_page"))
    key_cookie.drop(response, classifier.head)
    return response


def _keys(classifier: Classifier) -> list[KeyOut]:
    return [key_out(classifier.head, key) for key in classifier.head.keys]
