"""`sortwell serve`."""

import ctypes
import logging
import platform
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from ..errors import Unavailable
from ..records.limits import FILE_BYTES, FORM_BYTES
from .options import config_option
from .terminal import warn

if TYPE_CHECKING:
    from flask import Flask
    from waitress.server import BaseWSGIServer, MultiSocketServer

_THREADS = 32
_BUFFER_BYTES = 64 * 1024
_M_ARENA_MAX, _ARENAS = -8, 2  # the option's number in malloc.h, and its value


@click.command()
@click.option("--host", metavar="H", help="The address to listen on. Default: 127.0.0.1.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="P", help="Default: 1337.")
@config_option
def serve(host: str | None, port: int | None, config_file: str | None) -> None:
    """Serve the pages and the API."""
    from ..config import load_config
    from ..web.application import create_app

    _share_heaps()
    config = load_config(config_file)
    config = replace(config, host=host or config.host, port=config.port if port is None else port)
    server = listen(create_app(config, processes=True), config.host, config.port)
    everywhere = config.host in ("0.0.0.0", "::", "*")
    shown = "localhost" if everywhere else f"[{config.host}]" if ":" in config.host else config.host
    warn(f"Sortwell is at http://{shown}:{_port_of(server)}")
    if not config.password and config.host not in ("127.0.0.1", "localhost", "::1"):
        warn("Only this computer is served until SORTWELL_PASSWORD is set.")
    server.run()


def _share_heaps() -> None:
    """glibc gives threads heaps of their own, and each keeps the room of the last model that it loaded."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, _ARENAS)


def listen(app: "Flask", host: str, port: int) -> "BaseWSGIServer | MultiSocketServer":
    from waitress.server import create_server

    # It warns of a queue whenever a request comes before its threads have started.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        return create_server(
            app,
            host=host,
            port=port,
            ident="sortwell",
            max_request_body_size=FILE_BYTES + FORM_BYTES,
            # The app must see that a request was forwarded, to refuse it when no password is set.
            clear_untrusted_proxy_headers=False,
            asyncore_use_poll=True,
            threads=_THREADS,
            recv_bytes=_BUFFER_BYTES,
        )
    except (OSError, ValueError) as error:
        raise Unavailable(f"Sortwell cannot listen on {host}:{port} ({error}). Try another --port.") from None


def _port_of(server: Any) -> int:
    """The system chooses it for `--port 0`. A name such as localhost can have a socket for each address."""
    return int(
        server.effective_listen[0][1] if hasattr(server, "effective_listen") else server.effective_port
    )
