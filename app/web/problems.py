"""Every failure as an RFC 9457 problem, or as the same words on a page."""

import logging
import traceback
from http import HTTPStatus
from typing import Any

import msgspec
from flask import Response, g, render_template, request, url_for
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from .. import errors
from ..records import limits
from .links import here
from .responder import from_htmx, see, wanted

log = logging.getLogger("sortwell")

STATUSES: dict[type[errors.SortwellError], int] = {
    errors.Invalid: 400,
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.Stale: 412,
    errors.TooLarge: 413,
    errors.Unreadable: 422,
    errors.Throttled: 429,
    errors.Unavailable: 503,
    errors.Damaged: 503,
}
_DETAILS = {
    404: "There is nothing at this address. Check it, or start from /classifiers.",
    413: f"The request is too large. Files can be {limits.FILE_BYTES // limits.MB:,} MB together, and "
    f"typed text {limits.REQUEST_BYTES // limits.MB} MB. Send it in parts.",
}


def explain(error: Exception) -> Response:
    if isinstance(error, errors.SortwellError):
        if (
            isinstance(error, errors.Unauthenticated)
            and error.facts.pop("sign_in", None)
            and wanted() == "html"
        ):
            return see(url_for("session.login_page", next=here() if request.method == "GET" else None), 401)
        if error.facts.get("revoked") and wanted() == "html" and not from_htmx():
            page = render_template("no_entry.html", detail=error.detail)
            return Response(page, 401, {"WWW-Authenticate": "Bearer"})
        status = next(STATUSES[kind] for kind in type(error).__mro__ if kind in STATUSES)
        loss = g.classifier.loss if status == 404 and "classifier" in g else None
        response = problem(status, f"{error.detail} {loss}" if loss else error.detail, **error.facts)
        if status == 401:
            response.headers["WWW-Authenticate"] = "Bearer"
        elif version := error.facts.get("version"):
            response.set_etag(str(version))
        elif status in (429, 503):
            response.headers["Retry-After"] = str(error.facts.get("retry_after", 5))
        return response
    if isinstance(error, MethodNotAllowed):
        allowed = ", ".join(sorted(error.valid_methods or ()))
        response = problem(405, f"This address does not take {request.method}. It takes {allowed}.")
        response.headers["Allow"] = allowed
        return response
    if isinstance(error, HTTPException) and error.code:
        return problem(error.code, _DETAILS.get(error.code) or error.description or error.name)
    # The exception's own message may quote a document, so only its kind and place are logged.
    log.error("%s in\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return problem(500, "Sortwell met a fault of its own. The server's log says where.")


def problem(status: int, detail: str, **facts: Any) -> Response:
    content = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    match wanted():
        case "html":
            template = "parts/problem.html" if from_htmx() else "problem.html"
            return Response(render_template(template, **content, object=facts.get("object")), status)
        case "xml":
            from .sortdc_xml import write_problem

            return Response(write_problem(content | facts), status, mimetype="application/problem+xml")
    return Response(msgspec.json.encode(content | facts), status, content_type="application/problem+json")
