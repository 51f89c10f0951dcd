"""Starts a server or a Lambda handler, and sends it requests."""

import base64
import json
import socket
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import urllib3

from tests.support.servers import free_port

from .processes import SORTWELL, Command, Cost, Failed, Variables, memory, module, running

LOOPBACK = "127.0.0.1"
_START_SECONDS = 60
_LAMBDA_BYTES = 6 * 1024 * 1024  # of an event, and of a reply
_PASSWORD = "for-the-benchmark-only"
_HTTP = urllib3.PoolManager(retries=False, timeout=900)


class Body(NamedTuple):
    data: bytes
    content_type: str


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]  # by lower-case name
    data: bytes

    def json(self) -> Any:
        return json.loads(self.data)


def json_body(content: Any) -> Body:
    return Body(json.dumps(content, ensure_ascii=False).encode(), "application/json")


def form(file: Path | None = None, /, **fields: str) -> Body:
    attached = {"file": (file.name, file.read_bytes())} if file else {}
    return Body(*urllib3.encode_multipart_formdata({**fields, **attached}))


def fetch(method: str, url: str, data: bytes | None, headers: Mapping[str, str]) -> Reply:
    if urlsplit(url).hostname != LOOPBACK:
        raise Failed(f"The benchmark talks only to its own servers, not to {url}.")
    reply = _HTTP.request(method, url, body=data, headers=headers)
    return Reply(reply.status, {name.lower(): value for name, value in reply.headers.items()}, reply.data)


class Client(ABC):
    largest_upload = float("inf")  # bytes

    def __init__(self, process: subprocess.Popen[bytes], log: Path) -> None:
        self.process = process
        self._log = log

    def request(self, method: str, url: str, body: Body | None = None, **headers: str) -> Reply:
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if body:
            headers["content-type"] = body.content_type
        target = urlsplit(url)._replace(scheme="", netloc="").geturl()
        reply = self._send(method, target, body.data if body else b"", headers)
        if reply.status >= 400:
            raise self.failure(f"{method} {target}: {reply.status} {reply.data[:500]!r}")
        return reply

    def failure(self, cause: str) -> Failed:
        return Failed(f"{cause}\n{self._log.read_text()[-2000:]}")

    @abstractmethod
    def _send(self, method: str, target: str, data: bytes, headers: dict[str, str]) -> Reply: ...


class Server(Client):
    def __init__(self, process: subprocess.Popen[bytes], log: Path, port: int) -> None:
        super().__init__(process, log)
        self.port = port
        deadline = time.monotonic() + _START_SECONDS
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(ConnectionError), socket.create_connection((LOOPBACK, port)):
                return
            time.sleep(0.005)
        raise self.failure("The server did not start.")

    def _send(self, method: str, target: str, data: bytes, headers: dict[str, str]) -> Reply:
        return fetch(method, f"http://{LOOPBACK}:{self.port}{target}", data or None, headers)


class Function(Client):
    """A Lambda handler in a process of its own, which gets Function URL events within Lambda's limits."""

    largest_upload = 4_000_000

    def __init__(self, process: subprocess.Popen[bytes], log: Path) -> None:
        super().__init__(process, log)
        self._receive()

    def _send(self, method: str, target: str, data: bytes, headers: dict[str, str]) -> Reply:
        event = json.dumps(_event(method, target, data, headers)).encode()
        if len(event) > _LAMBDA_BYTES:
            raise Failed(f"Lambda would refuse an event of {len(event):,} bytes.")
        assert self.process.stdin
        self.process.stdin.write(event + b"\n")
        self.process.stdin.flush()
        reply = self._receive()
        replied = {name.lower(): value for name, value in reply["headers"].items()}
        if reply["statusCode"] == 303:  # a large download comes from the bucket
            return fetch("GET", replied["location"], None, {})
        content = base64.b64decode(reply["body"]) if reply["isBase64Encoded"] else reply["body"].encode()
        return Reply(reply["statusCode"], replied, content)

    def _receive(self) -> Any:
        assert self.process.stdout
        line = self.process.stdout.readline()
        if not line:
            raise self.failure("The handler stopped.")
        if len(line) > _LAMBDA_BYTES:
            raise Failed(f"Lambda would refuse a reply of {len(line):,} bytes.")
        return json.loads(line)


def _event(method: str, target: str, data: bytes, headers: dict[str, str]) -> dict[str, Any]:
    path, _, query = target.partition("?")
    binary = headers.get("content-type", "").startswith("multipart/")
    fixed = {"host": "function.invalid", "x-forwarded-proto": "https", "authorization": f"Bearer {_PASSWORD}"}
    return {
        "version": "2.0",
        "routeKey": "$default",
        "rawPath": path,
        "rawQueryString": query,
        "headers": headers | fixed | {"content-length": str(len(data))},
        "requestContext": {"http": {"method": method, "path": path, "sourceIp": LOOPBACK}},
        "body": (base64.b64encode(data) if binary else data).decode(),
        "isBase64Encoded": binary,
    }


@contextmanager
def server(variables: Variables, command: Command = (SORTWELL, "serve", "--port")) -> Iterator[Server]:
    """`command` takes a port as its last argument."""
    port = free_port()
    with _started([*command, str(port)], variables) as (process, log):
        yield Server(process, log, port)


@contextmanager
def function(variables: Variables, handler: str = "app.aws_lambda") -> Iterator[Function]:
    with _started(
        module("programs.invoke", handler), variables | {"SORTWELL_PASSWORD": _PASSWORD}
    ) as started:
        yield Function(*started)


def cold_start(start: AbstractContextManager[Client], ask: Callable[[Client], object]) -> Cost:
    """From no process to its first answer."""
    begun = time.perf_counter()
    with start as client:
        ask(client)
        return Cost(time.perf_counter() - begun, memory(client.process.pid, "VmHWM"))


@contextmanager
def _started(command: Command, variables: Variables) -> Iterator[tuple[subprocess.Popen[bytes], Path]]:
    with tempfile.NamedTemporaryFile() as log, running(command, variables, Path(log.name)) as process:
        yield process, Path(log.name)
