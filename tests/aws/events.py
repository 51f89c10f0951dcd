"""Requests as a Function URL turns them into events, and replies as it turns them back."""

import base64
import json as jsons
from urllib.parse import unquote

from werkzeug.test import EnvironBuilder
from werkzeug.wrappers import Response

PASSWORD = "correct horse battery"
HOST = "abcdefgh.lambda-url.us-east-1.on.aws"
LIMIT = 6 * 1024 * 1024
_TEXT = ("text/", "application/json", "application/xml")


def event(method, url, body=b"", headers=(), source="203.0.113.7"):
    """It has the URL's habits: a path that is decoded and stripped, cookies apart, and no stated length."""
    path, _, query = url.removeprefix(f"https://{HOST}").partition("?")
    headers = {name.lower(): value for name, value in dict(headers).items()}
    headers.pop("content-length", None)
    cookies = headers.pop("cookie", None)
    made = {
        "version": "2.0",
        "routeKey": "$default",
        "rawPath": path,
        "rawQueryString": query,
        "headers": {"host": HOST, "x-forwarded-proto": "https", "x-forwarded-for": source} | headers,
        "requestContext": {
            "domainName": HOST,
            "http": {"method": method, "path": unquote(path).rstrip("/") or "/", "sourceIp": source},
        },
        "isBase64Encoded": False,
    }
    if cookies:
        made["cookies"] = cookies.split("; ")
    if body and headers.get("content-type", "").startswith(_TEXT):
        made["body"] = body.decode()
    elif body:
        made |= {"body": base64.b64encode(body).decode(), "isBase64Encoded": True}
    assert len(jsons.dumps(made)) <= LIMIT, "Lambda would refuse this request."
    return made


class Reply(Response):
    @property
    def text(self):
        return self.get_data(as_text=True)


def response(reply):
    assert len(jsons.dumps(reply)) <= LIMIT, "Lambda would refuse this reply."
    body = base64.b64decode(reply["body"]) if reply["isBase64Encoded"] else reply["body"].encode()
    headers = [*reply["headers"].items(), *(("Set-Cookie", each) for each in reply.get("cookies", ()))]
    return Reply([body], reply["statusCode"], headers)


class Caller:
    """Calls a function as the owner would. Bodies are given as to Flask's test client."""

    def __init__(self, invoke, password=PASSWORD):
        self._invoke = invoke
        self._headers = {"Authorization": f"Bearer {password}"} if password else {}

    def __call__(self, method, url, headers=(), source="203.0.113.7", **body):
        built = EnvironBuilder(method=method, **body).get_request()
        typed = {"Content-Type": built.content_type} if built.content_type else {}
        headers = self._headers | typed | dict(headers)
        return response(self._invoke(event(method, url, built.get_data(), headers, source)))
