"""Deciding, before every view, who is calling and whether they may."""

import ipaddress
from contextlib import nullcontext, suppress
from functools import lru_cache
from urllib.parse import urlsplit

from flask import Response, g, request

from ..errors import Damaged, Forbidden, NotFound, Unauthenticated
from ..records.access import Caller, Level, allows
from ..records.taxonomy import Taxonomy
from ..repository.head import KeyRef
from ..service.access.api_keys import KEY_PREFIX, find_key
from ..service.access.passwords import check_password
from ..service.access.sessions import is_session
from ..service.classifiers import open_classifier
from . import key_cookie
from .links import from_segment
from .operations import current_operation, installation, owner_password

COOKIE = "sortwell"
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_FORWARDED = ("HTTP_FORWARDED", "HTTP_X_FORWARDED_FOR", "HTTP_X_FORWARDED_HOST", "HTTP_X_REAL_IP")
_ABILITIES = {"classify": "classify", "teach": "classify and teach", "manage": "manage its one classifier"}


def guard() -> Response | None:
    """Sets `g.level` and, under a classifier's URL, `g.classifier`. An undeclared route needs the owner."""
    method, operation = request.method, current_operation()
    if not installation().config.password:
        _require_this_computer()
    if method not in _SAFE_METHODS:
        _refuse_other_sites()
    if method == "OPTIONS" or (not operation and (request.endpoint == "static" or request.routing_exception)):
        return None
    needed = operation.access if operation else "owner"
    if needed == "anyone":
        return None
    caller = _identify()
    if not allows(caller.level, needed):
        ability = _ABILITIES[caller.level]
        raise Forbidden(f"This key can only {ability}. Ask the owner for one that can do more.")
    g.level = caller.level
    if "classifier" not in g and (id := (request.view_args or {}).get("classifier")):
        with suppress(Damaged) if operation and operation.even_damaged else nullcontext():
            g.classifier = open_classifier(installation().catalog, id)
    if "classifier" in g:
        g.classifier.caller = caller
    if method not in _SAFE_METHODS and "classifier" in g and "HTTP_SORTWELL_REVISION" in request.environ:
        _refuse_stale_names(g.classifier.head.taxonomy, request.headers.get("Sortwell-Revision", 0, int))
    return None


def may(needed: Level) -> bool:
    return allows(g.get("level", "anyone"), needed)


def is_password(guess: str) -> bool:
    return check_password(installation().catalog, owner_password(), guess, request.remote_addr or "")


def is_local_only() -> bool:
    """Whether the address of this request means another computer to everybody else."""
    return _is_local_host(request.host) or request.host.partition(":")[0] == "0.0.0.0"


def listed_origin() -> str | None:
    origin: str = request.environ.get("HTTP_ORIGIN", "")
    return origin if origin and origin.lower() in installation().config.origins else None


def _identify() -> Caller:
    password = installation().config.password
    scheme, _, token = request.environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    token = (
        token.strip().encode("latin-1", "replace").decode(errors="replace")
        if scheme.lower() == "bearer"
        else ""
    )
    if request.endpoint == "keys.share":
        token = request.args.get("key", token)
    if token.startswith(KEY_PREFIX) and not (
        password and password.startswith(KEY_PREFIX) and is_password(token)
    ):
        key = _open_key(token)
        return Caller(key.name, key.id, level=key.scope, key=key.id)
    if token and password:
        if is_password(token):
            return Caller()
        raise Unauthenticated("The password is wrong.")
    return _identify_by_cookies() if password else _local_caller()


def _identify_by_cookies() -> Caller:
    session = request.cookies.get(COOKIE)
    if session and is_session(installation().catalog, owner_password(), session):
        return Caller(seat=session.partition(".")[0], in_browser=True)
    if cookie := key_cookie.read():
        key = _open_key(cookie.key)
        # The browser sends its own seat, so the key's id keeps it apart from the seats of other keys.
        return Caller(key.name, f"{key.id}.{cookie.seat}", in_browser=True, level=key.scope, key=key.id)
    raise Unauthenticated(
        "Sign in, or send the password or a key as “Authorization: Bearer …”.", sign_in=True
    )


def _local_caller() -> Caller:
    """With no password everyone is the owner. A link to label with still says whose labels they are."""
    if "HTTP_COOKIE" in request.environ and (cookie := key_cookie.read()):
        with suppress(Unauthenticated, Forbidden):
            key = _open_key(cookie.key)
            name, id = (key.name, key.id) if allows(key.scope, "teach") else ("", "")
            return Caller(name, cookie.seat, in_browser=True, key=id)
    return Caller(seat="owner", in_browser=True) if "HTTP_SEC_FETCH_SITE" in request.environ else Caller()


def _open_key(secret: str) -> KeyRef:
    with suppress(NotFound):
        classifier = open_classifier(installation().catalog, secret.split(".")[1])
        if key := find_key(classifier.head, secret):
            if (request.view_args or {}).get("classifier", "").lower() != classifier.head.id.lower():
                raise Forbidden(f"This key is only for the classifier “{classifier.head.id}”.")
            g.classifier = classifier
            return key
    raise Unauthenticated(
        "This key or link is wrong, or has been revoked. Ask the owner for a new one.", revoked=True
    )


def _refuse_stale_names(taxonomy: Taxonomy, revision: int) -> None:
    form, in_path = request.form, from_segment((request.view_args or {}).get("category", ""))
    taxonomy.refuse_taken((in_path, *form.getlist("category"), *form.getlist("categories")), revision)


def _require_this_computer() -> None:
    environ = request.environ
    # A name that merely resolves to this computer is how another site's page would reach it.
    local = _is_local(environ.get("REMOTE_ADDR", "")) and _is_local_host(
        environ.get("HTTP_HOST", "localhost")
    )
    if not local or any(name in environ for name in _FORWARDED):
        raise Forbidden(
            "Without a password, Sortwell answers only on the computer that runs it, at localhost. "
            "To serve others, set SORTWELL_PASSWORD."
        )


def _refuse_other_sites() -> None:
    site, origin = map(request.environ.get, ("HTTP_SEC_FETCH_SITE", "HTTP_ORIGIN"))
    if site is not None:
        ours = site in ("same-origin", "none")
    else:
        ours = origin is None or origin.lower().partition("://")[2] == request.host.lower()
    if not ours and not listed_origin():
        raise Forbidden("Another site's page may not send this. The owner can list it in SORTWELL_ORIGINS.")


@lru_cache(maxsize=64)
def _is_local(address: str) -> bool:
    try:
        return ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return False


@lru_cache(maxsize=64)
def _is_local_host(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return False
    return "@" not in host and (name == "localhost" or _is_local(name))
