"""MiniLM as its publisher quantised it: small and quick, for English."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ...records.documents import tidy
from ..arrays import Floats, Ints, batches, unit_rows
from ..packing import pack
from .configuration import Configuration
from .network import TEXTS_AT_ONCE, Compact, Network
from .runtime import require
from .tokenizing import word_piece

NETWORK, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
COMPACTED_WITH = ("onnx",)
MAX_PIECES = 128  # of a text, from its start

_MAX_CHARACTERS = 16 * MAX_PIECES  # more than so many pieces hold


def compact(files: Mapping[str, Path], configuration: Configuration) -> bytes:
    """The published network quantises its whole input at once, so texts in a batch would affect each other.

    This one does the same sums for each text of a batch, which takes about a quarter less time.
    """
    require(*COMPACTED_WITH)
    from .onnx_graph import ByText, build_network, read_weights

    weights = read_weights(files[NETWORK])
    graph = ByText(weights, configuration)
    network = np.frombuffer(build_network(graph, [configuration.num_hidden_layers]), np.uint8)

    def table(name: str) -> tuple[Ints, Floats]:
        stem = f"embeddings.{name}_embeddings.weight"
        whole = weights[f"{stem}_quantized"].astype(np.int16) - weights[f"{stem}_zero_point"]
        return whole.astype(np.int8), np.full((len(whole), 1), weights[f"{stem}_scale"])

    positions, segment = np.multiply(*table("position"))[:MAX_PIECES], np.multiply(*table("token_type"))[0]
    return pack(Compact(network, np.fromfile(files[TOKENIZER], np.uint8), *table("word"), positions, segment))


class MiniLM:
    def __init__(self, data: bytes) -> None:
        self._network = Network(data, partial(word_piece, max_pieces=MAX_PIECES))

    def encode(self, texts: Sequence[str]) -> "np.typing.NDArray[np.float32]":
        embeddings = np.empty((len(texts), 1, self._network.dimensions), np.float32)
        for rows in batches(np.ones(len(texts), int), TEXTS_AT_ONCE) if texts else []:
            embeddings[rows, 0] = self._network.embed(list(map(self._pieces, texts[rows])), _pool)
        return embeddings

    def _pieces(self, text: str) -> list[int]:
        start = " ".join(text.split(maxsplit=MAX_PIECES)[:MAX_PIECES])[: 4 * _MAX_CHARACTERS]
        readable = tidy(start.encode(errors="replace").decode())[:_MAX_CHARACTERS]
        return self._network.tokenize(readable)


def _pool(states: Floats) -> Floats:
    return unit_rows(states.mean(axis=1))
