"""Keeps many connections busy. Requests are prepared bytes, so that the clients take little of the cores."""

import asyncio
import re
import time
from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

from .clients import LOOPBACK, Server, json_body

_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)


class Exchange(NamedTuple):
    start: float  # on time.perf_counter's clock
    seconds: float
    succeeded: bool


def keep_busy(server: Server, url: str, texts: Sequence[str], clients: int, seconds: float) -> list[Exchange]:
    """Each client posts the next text as soon as it has an answer."""
    requests, exchanges = cycle([_request(url, text) for text in texts]), list[Exchange]()

    async def converse(end: float) -> None:
        reader, writer = await asyncio.open_connection(LOOPBACK, server.port)
        try:
            while (start := time.perf_counter()) < end:
                writer.write(next(requests))
                head = await reader.readuntil(b"\r\n\r\n")
                await reader.readexactly(int(_LENGTH.findall(head)[0]))
                exchanges.append(
                    Exchange(start, time.perf_counter() - start, head.startswith(b"HTTP/1.1 200"))
                )
        except (OSError, EOFError):
            exchanges.append(Exchange(start, time.perf_counter() - start, False))
        finally:
            writer.close()

    async def converse_together() -> None:
        async with asyncio.timeout(seconds + 60):
            await asyncio.gather(*(converse(time.perf_counter() + seconds) for _ in range(clients)))

    asyncio.run(converse_together())
    return exchanges


def _request(url: str, text: str) -> bytes:
    data, content_type = json_body({"text": text})
    headers = f"Host: {LOOPBACK}\r\nContent-Type: {content_type}\r\nContent-Length: {len(data)}"
    return f"POST {url} HTTP/1.1\r\n{headers}\r\n\r\n".encode() + data
