"""Runs an encoder's network on many windows of word pieces, in batches and on every core."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
from msgspec import Struct

from ..arrays import Floats, Ints, batches
from ..packing import unpack
from ..parallel import in_parallel
from .runtime import open_session
from .tokenizing import Tokenize

TEXTS_AT_ONCE = 4_000  # bounds the memory that their pieces take
_BATCH_PIECES = 256  # larger batches leave the processor's cache, and are no quicker


class Compact(Struct):
    """All that is kept of an encoder's published files."""

    network: Ints  # bytes
    tokenizer: Ints  # bytes
    pieces: Ints  # (word pieces, dimensions) the embedding of each, in whole steps
    steps: Floats  # (word pieces, 1)
    positions: Floats  # (positions, dimensions)
    segment: Floats | None = None  # (dimensions,) added to each piece, unless `positions` include it


class Network:
    def __init__(self, data: bytes, open_tokenizer: Callable[[bytes], Tokenize]) -> None:
        from concurrent.futures import ThreadPoolExecutor

        compact = unpack(data, Compact)
        self._pieces, self._steps, self._positions = compact.pieces, compact.steps, compact.positions
        self._segment = compact.segment
        with ThreadPoolExecutor(1) as pool:
            session = pool.submit(open_session, compact.network.tobytes())
            self.tokenize = open_tokenizer(compact.tokenizer.tobytes())
        self._session = session.result()
        self._input = self._session.get_inputs()[0].name
        self.dimensions = compact.pieces.shape[1]

    def embed(self, windows: Sequence[list[int]], pool: Callable[..., Floats]) -> list[Floats]:
        """Windows of equal length run together, so that none is padded.

        `pool` makes one row for each window of a batch, from the (windows, pieces, dimensions) outputs.
        """
        by_length = defaultdict[int, list[int]](list)
        for number, pieces in enumerate(windows):
            by_length[len(pieces)].append(number)
        groups = [
            numbers[rows]
            for length, numbers in by_length.items()
            for rows in batches(np.full(len(numbers), length), _BATCH_PIECES)
        ]
        pooled = in_parallel(lambda group: pool(*self._run([windows[number] for number in group])), groups)
        found = dict(zip(chain(*groups), chain(*pooled), strict=True))
        return [found[number] for number in range(len(windows))]

    def _run(self, windows: list[list[int]]) -> list[Floats]:
        pieces = np.array(windows)
        embedded = self._pieces[pieces] * self._steps[pieces]
        if self._segment is not None:
            embedded += self._segment
        embedded += self._positions[: pieces.shape[1]]
        states: list[Floats] = self._session.run(None, {self._input: embedded})
        return states
