"""The front door, the health check and the API's description."""

from typing import Any

from flask import Blueprint, Response, current_app

from ..operations import route
from ..replies import ClassifierOut, Status
from ..responder import encoded, respond
from .classifiers import list_classifiers

blueprint = Blueprint("site", __name__)


@route(blueprint, "GET", "/", access="owner", replies={200: list[ClassifierOut]})
def home() -> Response:
    """The same as /classifiers."""
    return list_classifiers()


@route(blueprint, "GET", "/health", access="anyone", replies={200: Status})
def health() -> Response:
    """Say that the app is up. It does not touch the store."""
    return encoded(Status("ok"))


@route(blueprint, "GET", "/openapi.json", access="anyone", replies={200: dict[str, Any]})
def openapi() -> Response:
    """This description."""
    from ..openapi import describe_api

    return encoded(describe_api(tuple(current_app.blueprints)))


@route(blueprint, "GET", "/api", access="anyone", replies={200: dict[str, Any]})
def api_viewer() -> Response:
    """This description, as a page to browse."""
    from ..openapi import describe_api

    return respond(describe_api(tuple(current_app.blueprints)), "api.html")
