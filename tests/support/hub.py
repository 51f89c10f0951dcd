"""A stand-in for the hub on loopback, and toy encoders that take the place of the real ones."""

import hashlib
import random
import threading
import zlib
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from app.engine.encoders import ENCODERS
from app.engine.packing import pack, unpack

FILES = {"onnx/weights.bin": random.Random(0).randbytes(4_000_000), "tokenizer.json": b"{}"}


class Toy:
    """Hashes a text's words."""

    def __init__(self, views, data):
        unpack(data, np.ndarray)
        self._views = views

    def encode(self, texts):
        embeddings = np.full((len(texts), self._views, 384), 1e-3, np.float32)
        for row, text in enumerate(texts):
            for word in text.lower().split():
                embeddings[row, :, zlib.crc32(word.encode()) % 384] += 1
        return embeddings / np.linalg.norm(embeddings, axis=2, keepdims=True)


def toys():
    """A row for each of the table's."""
    return {
        name: replace(
            pinned,
            repository=f"toys/{name}",
            files={file: hashlib.sha256(data).hexdigest() for file, data in FILES.items()},
            download_bytes=sum(map(len, FILES.values())),
            make_compact=lambda files, _: pack(np.fromfile(files["onnx/weights.bin"], np.uint8)[::4]),
            compacted_with=(),
            load=partial(Toy, pinned.views),
        )
        for name, pinned in ENCODERS.items()
    }


class Hub:
    """`fault` is None, "down", "damaged", "cut", "silent", "stalls" or "trickles". `mend` ends a stall."""

    def __init__(self):
        self.fault = None
        self.resumes = True
        self.requests = []
        self.address = None
        self._mended = threading.Event()

    def mend(self):
        self.fault = None
        self._mended.set()

    def answer(self, request):
        self.requests.append(request)
        fault, data = self.fault, FILES[request.path.split("/", 5)[5]]
        if fault == "silent":
            self._mended.wait()
        if fault == "down" or request.headers["Authorization"]:
            request.send_error(503 if fault else 401)
            return
        start = int(request.headers.get("Range", "bytes=0-")[6:-1]) if self.resumes else 0
        data = (data[::-1] if fault == "damaged" else data)[start:]
        request.send_response(206 if start else 200)
        request.send_header("Content-Length", str(len(data)))
        request.end_headers()
        sent = request.wfile.write(data[: len(data) // 2])
        if fault == "stalls":
            self._mended.wait()
        while fault == "trickles" and not self._mended.wait(0.05):
            sent += request.wfile.write(data[sent : sent + 1])
        if fault != "cut":
            request.wfile.write(data[sent:])


@contextmanager
def serving_hub():
    hub = Hub()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with suppress(ConnectionError):  # the client has given up
                hub.answer(self)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        hub.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield hub
        finally:
            hub.mend()
            for thread in threading.enumerate():
                if thread.name in ("sortwell-download", "sortwell-job"):  # none may outlive the stand-in
                    thread.join(60)
            server.shutdown()
