"""Keeping every reply within Lambda's limit: a larger one is compressed, or fetched from the bucket."""

import gzip
import tempfile
from functools import cache, partial
from urllib.parse import urlsplit

from flask import Flask, Response, request
from werkzeug.http import parse_options_header

from ..errors import SortwellError, TooLarge
from ..records.ids import new_id
from ..records.limits import MB
from ..repository.cleanup import REPLIES
from ..stores.keys import signed
from ..stores.protocol import Store
from ..web.problems import explain, problem

# Of the 6 MiB that an event or a reply can be, some is left for the headers.
ENCODED_BYTES = 6 * MB - 128 * 1024
BODY_BYTES = ENCODED_BYTES * 3 // 4
_DIRECT_ABOVE_BYTES = 4 * MB
_COMPRESSED_AT_MOST = 20 * BODY_BYTES


def fit_replies(app: Flask, store: Store) -> None:
    @cache
    def bucket_origin() -> str:
        link = store.upload_link(f"{REPLIES}origin", 0)
        return urlsplit(link.url)._replace(path="").geturl() if link else ""

    app.config.update(DIRECT_ABOVE=_DIRECT_ABOVE_BYTES, BUCKET_ORIGIN=bucket_origin)
    app.after_request(partial(_fitted, store))


def _fitted(store: Store, response: Response) -> Response:
    if request.method == "HEAD":
        return response
    is_file, response.direct_passthrough = response.direct_passthrough, False
    size = response.content_length or len(response.get_data())
    if size <= BODY_BYTES:
        response.response = [response.get_data()]  # each piece would cost a trip between two threads
        return response
    if not is_file and size <= _COMPRESSED_AT_MOST and request.accept_encodings["gzip"]:
        packed = gzip.compress(response.get_data(), 3)
        if len(packed) <= BODY_BYTES:
            response.set_data(packed)
            response.content_encoding = "gzip"
            return response
    with response:
        if response.status_code >= 400:  # a redirect would pass the failure off as a success
            return problem(response.status_code, "The request was refused, for a reason too long to show.")
        try:
            paging = {
                name: response.headers[name] for name in ("Link", "X-Total-Count") if name in response.headers
            }
            return Response(status=303, headers={"Location": _spilled(store, response), **paging})
        except SortwellError as error:
            return explain(error)


def _spilled(store: Store, response: Response) -> str:
    key, kind = REPLIES + signed(new_id()), response.mimetype or "application/octet-stream"
    disposition = parse_options_header(response.headers.get("Content-Disposition"))[1]
    name = disposition.get("filename") or f"reply.{kind.partition('/')[2]}"
    link = store.download_link(key, name, response.content_type)
    if link is None:
        raise TooLarge("The reply is too large for Lambda. Ask for less at once, or use an S3 store.")
    with tempfile.TemporaryFile() as file:
        file.writelines(response.iter_encoded())
        file.seek(0)
        store.put(key, file)
    return link
