"""A small pretrained sentence encoder, which turns texts into vectors of their meaning."""

import os
from collections.abc import Sequence

import numpy as np
import xxhash
from numpy.typing import NDArray

from ...records.documents import tidy
from ..arrays import in_parallel

# The SHA-256 of each file, by its path on the hub.
NETWORK, WORD_PIECES = "onnx/model_quantized.onnx", "tokenizer.json"
FILES = {
    NETWORK: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    WORD_PIECES: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
DIMENSIONS = 384
MAX_PIECES = 128  # of a text, from its start
# Names all that a vector depends on.
CHECKSUM = xxhash.xxh3_64_hexdigest(f"{FILES} {MAX_PIECES}".encode())

_MAX_CHARACTERS = 16 * MAX_PIECES


class Encoder:
    """Safe to share between threads."""

    checksum = CHECKSUM

    def __init__(self, network: bytes, word_pieces: bytes) -> None:
        # onnxruntime reports to Microsoft from the moment of its import, unless this is set by then.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        import tokenizers

        onnxruntime.disable_telemetry_events()  # the program that uses Sortwell may have imported it first
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # whole texts are spread over the cores instead
        self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
        tokenizer = tokenizers.Tokenizer.from_str(word_pieces.decode())
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(max_length=MAX_PIECES)
        self._tokenizer = tokenizer.compile()

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """(texts, DIMENSIONS) unit vectors."""
        return np.array(in_parallel(self._encode_one, texts), np.float32).reshape(-1, DIMENSIONS)

    def _encode_one(self, text: str) -> NDArray[np.float32]:
        # The network is quantised over its whole input, so texts in one batch would affect each other.
        start = " ".join(text.split(maxsplit=MAX_PIECES)[:MAX_PIECES])[: 4 * _MAX_CHARACTERS]
        readable = tidy(start.encode(errors="replace").decode())[:_MAX_CHARACTERS]
        pieces = np.array([self._tokenizer.encode(readable).ids], np.int64)
        inputs = {
            "input_ids": pieces,
            "attention_mask": np.ones_like(pieces),
            "token_type_ids": np.zeros_like(pieces),
        }
        vector: NDArray[np.float32] = self._session.run(None, inputs)[0][0].mean(axis=0)
        vector /= np.sqrt((vector * vector).sum())
        return vector
