"""The headers that every reply gets: what a browser may load, cache and share with other sites."""

from flask import Response, current_app, g, request

from .guard import listed_origin

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'{styles}; img-src 'self' data:; "
    "connect-src 'self'{bucket}; form-action 'self'{bucket}; base-uri 'none'; frame-ancestors 'none'"
)
_EVERY_REPLY = [("X-Content-Type-Options", "nosniff"), ("Referrer-Policy", "same-origin")]
_DATA = [("Cache-Control", "no-store"), ("Vary", "Accept, HX-Request, Origin")]
_CROSS_ORIGIN = {
    "Access-Control-Allow-Methods": "GET, POST, PUT, DELETE",
    "Access-Control-Allow-Headers": "Authorization, Content-Type",
    "Access-Control-Expose-Headers": (
        "Location, Link, X-Total-Count, Retry-After, Content-Disposition, Sortwell-Damage, Sortwell-Notice"
    ),
    "Access-Control-Max-Age": "600",
}


def add_headers(response: Response) -> Response:
    headers = response.headers
    is_page = headers.get("Content-Type", "").startswith("text/html")
    for name, value in _EVERY_REPLY if request.endpoint == "static" else _EVERY_REPLY + _DATA:
        headers.add(name, value)
    if is_page:
        bucket = current_app.config["BUCKET_ORIGIN"]
        # The API viewer styles its own elements inline. It shows nothing of anyone's documents.
        styles = " 'unsafe-inline'" if request.endpoint == "site.api_viewer" else ""
        headers["Content-Security-Policy"] = _POLICY.format(
            styles=styles, bucket=f" {bucket()}" if bucket else ""
        )
    if "classifier" in g and g.classifier.loss:
        headers["Sortwell-Damage"] = g.classifier.loss
    if origin := listed_origin():
        headers.update(_CROSS_ORIGIN | {"Access-Control-Allow-Origin": origin})
    return response
