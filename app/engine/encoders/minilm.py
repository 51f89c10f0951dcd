"""MiniLM as its publisher quantised it: small and quick, for English."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from msgspec import Struct

from ...records.documents import tidy
from ..arrays import Floats, Ints
from ..packing import pack, unpack
from ..parallel import in_parallel
from .runtime import open_session, open_tokenizer

NETWORK, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
MAX_PIECES = 128  # of a text, from its start

_DIMENSIONS = 384
_MAX_CHARACTERS = 16 * MAX_PIECES  # more than so many pieces hold


class _Parts(Struct):
    network: Ints  # bytes
    tokenizer: str


def compact(files: Mapping[str, Path]) -> bytes:
    return pack(_Parts(np.fromfile(files[NETWORK], np.uint8), files[TOKENIZER].read_text("utf-8")))


class MiniLM:
    def __init__(self, data: bytes) -> None:
        parts = unpack(data, _Parts)
        self._session = open_session(parts.network.tobytes(), rewrite=True)
        self._tokenizer = open_tokenizer(parts.tokenizer, MAX_PIECES)

    def encode(self, texts: Sequence[str]) -> "np.typing.NDArray[np.float32]":
        return np.array(in_parallel(self._encode_one, texts), np.float32).reshape(-1, 1, _DIMENSIONS)

    def _encode_one(self, text: str) -> Floats:
        # The network is quantised over its whole input, so texts in one batch would affect each other.
        start = " ".join(text.split(maxsplit=MAX_PIECES)[:MAX_PIECES])[: 4 * _MAX_CHARACTERS]
        readable = tidy(start.encode(errors="replace").decode())[:_MAX_CHARACTERS]
        pieces = np.array([self._tokenizer.encode(readable).ids], np.int64)
        inputs = {
            "input_ids": pieces,
            "attention_mask": np.ones_like(pieces),
            "token_type_ids": np.zeros_like(pieces),
        }
        vector: Floats = self._session.run(None, inputs)[0][0].mean(axis=0)
        vector /= np.sqrt((vector * vector).sum())
        return vector
