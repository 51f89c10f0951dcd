"""Signing in and out."""

from flask import Blueprint, Response, request, url_for

from ...errors import Conflict, Unauthenticated
from ...service.access import sessions
from .. import inputs
from ..guard import COOKIE, is_password
from ..operations import installation, owner_password, route
from ..replies import Status
from ..requests import Login, NextQuery
from ..responder import done, respond, see, wants_html

blueprint = Blueprint("session", __name__)


@route(blueprint, "GET", "/login", access="anyone", query=NextQuery, replies={200: Status})
def login_page(query: NextQuery) -> Response:
    """The sign-in page."""
    if not installation().config.password:
        return see("/") if wants_html() else respond(Status("No password is set."), "")
    return respond(Status("A password is set."), "login.html", next=query.next)


@route(blueprint, "POST", "/login", access="anyone", body=Login, replies={200: Status})
def login() -> Response:
    """Trade the password for a cookie."""
    given: Login = inputs.body(Login)
    if not installation().config.password:
        raise Conflict("No password is set, so there is no need to sign in.")
    if not is_password(given.password):
        raise Unauthenticated("The password is wrong.")
    response = done(Status("Signed in."), "Signed in.", go=given.next or url_for("site.home"))
    token = sessions.start_session(installation().catalog, owner_password())
    response.set_cookie(
        COOKIE, token, sessions.SESSION_SECONDS, secure=request.is_secure, httponly=True, samesite="Lax"
    )
    return response


@route(blueprint, "POST", "/logout", access="anyone", replies={200: Status})
def logout() -> Response:
    """End the cookie's session, on every instance."""
    if COOKIE in request.cookies and installation().config.password:
        sessions.end_session(installation().catalog, owner_password(), request.cookies[COOKIE])
    response = done(Status("Signed out."), "Signed out.", go=url_for("session.login_page"))
    response.delete_cookie(COOKIE, secure=request.is_secure, httponly=True, samesite="Lax")
    return response
