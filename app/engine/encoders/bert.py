"""Runs a plain BERT encoder of twelve layers, from a compact form of its published weights."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...records.documents import tidy
from ..arrays import Floats, batches, unit_rows
from ..packing import pack
from .configuration import Configuration
from .network import TEXTS_AT_ONCE, Compact, Network
from .runtime import require
from .tokenizing import Tokenize

WEIGHTS, TOKENIZER, SENTENCE_PIECES = "model.safetensors", "tokenizer.json", "sentencepiece.bpe.model"
COMPACTED_WITH = ("onnx", "safetensors")
# The layer of each view. The mean of the last knows the topic best, and that of the eighth the tone. In the
# tenth, the first pieces know what kind of sentence they begin. On kinds of question, that view gained as
# much as tuning the top three layers did, at no cost.
VIEW_LAYERS = (12, 8, 10)
_LEAD_SHARES = np.array([1, 0.4, 0.4], np.float32)  # of the first pieces


class _Windows(NamedTuple):
    """How many word pieces are read of each part of a long text, or how much each part counts."""

    opening: float
    title: float
    middle: float
    end: float


# Chosen on the training files of newsgroup posts and bug reports. The title is in the opening too.
_PIECES = _Windows(opening=124, title=16, middle=64, end=64)
_SHARES = _Windows(opening=1, title=0.3, middle=0.5, end=0.5)
READING = (VIEW_LAYERS, _LEAD_SHARES.tolist(), tuple(_PIECES), tuple(_SHARES))

_CHARACTERS = 2_000  # more than any window has
_PIECE_TABLE = "embeddings.word_embeddings.weight"  # most of a multilingual encoder
_TABLE_ROWS_AT_ONCE = 10_000  # bounds memory


def compact(files: Mapping[str, Path], configuration: Configuration) -> bytes:
    """A quarter of the published size."""
    require(*COMPACTED_WITH)
    from safetensors import safe_open

    from .onnx_graph import ByToken, build_network

    with safe_open(files[WEIGHTS], "numpy") as file:
        weights = {name: file.get_tensor(name) for name in set(file.keys()) - {_PIECE_TABLE}}
        shape = file.get_slice(_PIECE_TABLE).get_shape()
    network = np.frombuffer(build_network(ByToken(weights, configuration), VIEW_LAYERS), np.uint8)
    positions = weights["embeddings.position_embeddings.weight"]
    positions = positions + weights["embeddings.token_type_embeddings.weight"][0]
    del weights

    pieces, steps = np.empty(shape, np.int8), np.empty((shape[0], 1), np.float32)
    for rows in batches(np.ones(shape[0], int), _TABLE_ROWS_AT_ONCE):
        with safe_open(files[WEIGHTS], "numpy") as file:  # closing it frees the memory of what was read
            block = file.get_slice(_PIECE_TABLE)[rows]
        steps[rows] = np.abs(block).max(axis=1, keepdims=True) / 127
        pieces[rows] = np.rint(block / steps[rows])
    tokenizer = np.fromfile(files.get(SENTENCE_PIECES) or files[TOKENIZER], np.uint8)
    return pack(Compact(network, tokenizer, pieces, steps, positions))


class Bert:
    def __init__(self, data: bytes, open_tokenizer: Callable[[bytes], Tokenize], prompt: str = "") -> None:
        """`prompt` is what the encoder was trained to find before every text."""
        self._network = Network(data, open_tokenizer)
        *self._before, self._after = self._network.tokenize(prompt)

    def encode(self, texts: Sequence[str]) -> "np.typing.NDArray[np.float32]":
        embeddings = np.zeros((len(texts), len(VIEW_LAYERS), self._network.dimensions), np.float32)
        for rows in batches(np.ones(len(texts), int), TEXTS_AT_ONCE):
            read = [(row, *each) for row in range(len(texts))[rows] for each in self._windows(texts[row])]
            windows = [[*self._before, *pieces, self._after] for _, pieces, _ in read]
            vectors = self._network.embed(windows, self._pool)
            for (row, _, share), vector in zip(read, vectors, strict=True):
                views = slice(None, -1 if embeddings[row].any() else None)  # only the opening has the lead
                embeddings[row, views] += share * vector[views]
        return unit_rows(embeddings).astype(np.float32, copy=False)

    def _windows(self, text: str) -> Iterator[tuple[list[int], float]]:
        """The word pieces of each window that is read, and its share in the embedding."""
        opening, title, middle, end = map(int, _PIECES)
        if len(text) > 3 * _CHARACTERS:
            starts = (0, (len(text) - _CHARACTERS) // 2, len(text) - _CHARACTERS)
            text = " ".join(text[start : start + _CHARACTERS] for start in starts)
        pieces = self._network.tokenize(tidy(text.encode(errors="replace").decode()))[1:-1]
        yield pieces[:opening], _SHARES.opening
        if len(pieces) > opening:
            yield pieces[:title], _SHARES.title
            yield pieces[-end:], _SHARES.end
        if len(pieces) > opening + middle + end:
            start = max(opening, (len(pieces) - middle) // 2)
            yield pieces[start : start + middle], _SHARES.middle

    def _pool(self, topic: Floats, tone: Floats, kind: Floats) -> Floats:
        """(windows, views, dimensions)"""
        first = kind[:, len(self._before) :][:, : len(_LEAD_SHARES)]
        lead = (first * _LEAD_SHARES[: first.shape[1], None]).sum(axis=1)
        return unit_rows(np.stack([topic.mean(axis=1), tone.mean(axis=1), lead], axis=1))
