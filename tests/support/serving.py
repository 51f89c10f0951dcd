"""Sortwell itself as a process, and a few examples to teach it."""

import os
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.servers import free_port

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "app" / "service" / "example.csv"
SORTWELL = [sys.executable, "-m", "sortwell"]


@contextmanager
def serving(store, command=(*SORTWELL, "serve"), cwd=ROOT, port=None, **variables):
    """Yields the address of a server on loopback. The command is given `--port`."""
    port = port or free_port()
    environment = os.environ | {"SORTWELL_STORE": str(store)} | variables
    with subprocess.Popen([*command, "--port", str(port)], cwd=cwd, env=environment) as process:
        try:
            address = f"http://127.0.0.1:{port}"
            _await(address, process)
            yield address
        finally:
            process.terminate()


def _await(address, process):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 60
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), direct.open(f"{address}/health", timeout=5):
            return
        time.sleep(0.05)
    raise RuntimeError("The server did not start.")
