"""`sortwell serve` as a process."""

import os
import re
import signal
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
import requests

from tests.support.serving import SORTWELL, serving


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_it_names_the_port_that_it_was_given_and_ends_quietly_on_ctrl_c(host, folder_url):
    command = [*SORTWELL, "serve", "--host", host, "--port", "0"]
    environment = os.environ | {"SORTWELL_STORE": folder_url}
    with subprocess.Popen(
        command,
        env=environment,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
    ) as process:
        try:
            address = re.search(r"http://\S+", process.stderr.readline())[0]
            assert requests.get(f"{address}/health").ok
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (0, "")


def test_a_port_in_use_is_refused(folder_url):
    with serving(folder_url) as address:
        command = [*SORTWELL, "serve", "--port", str(urlsplit(address).port)]
        second = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert second.returncode == 1
    assert "Try another --port" in second.stderr


def test_a_forwarded_request_is_seen_as_one(folder_url):
    with serving(folder_url) as address:
        assert requests.get(f"{address}/classifiers", headers={"X-Forwarded-For": "::1"}).status_code == 403


@pytest.mark.parametrize(
    "framing", [b"Content-Length: 999\r\n\r\n", b"Transfer-Encoding: chunked\r\n\r\n3e7\r\n"]
)
def test_an_upload_that_is_cut_short_adds_nothing(framing, folder_url):
    """Some WSGI servers, granian among them, pass such a body on as if it were whole."""
    head = b"POST /classifiers/c/documents HTTP/1.1\r\nHost: localhost\r\nContent-Type: text/csv\r\n"
    with serving(folder_url) as address:
        href = requests.post(f"{address}/classifiers", json={"id": "c"}).json()["href"]
        with socket.create_connection(("127.0.0.1", urlsplit(address).port), timeout=30) as connection:
            connection.sendall(head + framing + b"text,category\nmy card was declined,billing\nit crashes,bu")
            connection.shutdown(socket.SHUT_WR)
            assert connection.recv(100) == b""
        assert requests.get(f"{href}/documents").json() == []
