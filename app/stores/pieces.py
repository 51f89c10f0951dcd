"""Cuts an object into pieces, so that none is ever whole in memory."""

import io
from collections.abc import Iterator
from typing import IO

PIECE_BYTES = 1024 * 1024


def cut(data: bytes | IO[bytes], size: int) -> Iterator[bytes]:
    """Only the last piece is short, even if the file gives less than it is asked for."""
    file = io.BytesIO(data) if isinstance(data, bytes) else data
    piece = bytearray()
    while more := file.read(size - len(piece)):
        piece += more
        if len(piece) == size:
            yield bytes(piece)
            piece.clear()
    if piece:
        yield bytes(piece)
