"""Sentence encoders, which turn a text into an embedding of its meaning: their protocol, and the table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np
import xxhash
from numpy.typing import NDArray

from ..arrays import Ints
from . import bert, minilm
from .configuration import Configuration
from .tokenizing import sentence_piece, word_piece

# (texts, views, dimensions) unit vectors. The first view is the sentence embedding proper. Any others come
# from inside the network, where the form and tone of a text still show.
Embeddings = NDArray[np.float32]
# Runs the encoder of this name on some texts, or raises `Unavailable`.
Encode = Callable[[str, Sequence[str]], Embeddings]

COMPACT_FORM = 3  # raise it whenever `compact` makes something else, so that it is made anew

# About how much of a long text is read, and what the prompt and the marks around any text come to.
_MOST_READ_CHARACTERS, _FIXED_CHARACTERS = 800, 20


class Encoder(Protocol):
    """Safe to share between threads. A text's embedding does not depend on the other texts."""

    def encode(self, texts: Sequence[str]) -> Embeddings: ...


@dataclass(frozen=True, kw_only=True)
class Pinned:
    """One version of a published encoder. A release keeps every row that a released model can name."""

    repository: str  # on the Hugging Face hub
    revision: str
    licence: str  # its SPDX id
    credit: str  # the line that names its makers in a notice
    files: Mapping[str, str]  # the SHA-256 of each, by its path there
    download_bytes: int
    multilingual: bool
    views: int
    cost: float  # of encoding a text, beside 1 for the quickest
    reading: object  # whatever else its embeddings depend on
    configuration: Configuration  # as in its published `config.json`, which a test holds it to
    make_compact: Callable[[Mapping[str, Path], Configuration], bytes]
    compacted_with: tuple[str, ...]  # the packages that `compact` imports
    load: Callable[[bytes], Encoder]
    run_with: tuple[str, ...] = ("onnxruntime", "tokenizers")  # the packages that `load` imports

    def compact(self, files: Mapping[str, Path]) -> bytes:
        """From the published files, once, to all that `load` needs."""
        return self.make_compact(files, self.configuration)

    @property
    def checksum(self) -> str:
        """Names all that an embedding depends on."""
        return xxhash.xxh3_64_hexdigest(f"{self.files} {self.reading}".encode())


def encoding_costs(texts: Sequence[str]) -> Ints:
    """For each text, the time to encode it, as the characters that are read and a fixed part."""
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    return np.minimum(lengths, _MOST_READ_CHARACTERS) + _FIXED_CHARACTERS


def encoders_for(*, english: bool) -> list[str]:
    """Those that suit English, or any other texts: the costliest, which is the best on average, first."""
    suitable = [name for name, row in ENCODERS.items() if row.multilingual != english]
    return sorted(suitable, key=lambda name: -ENCODERS[name].cost)


ENCODERS: dict[str, Pinned] = {
    "minilm": Pinned(
        repository="Xenova/all-MiniLM-L6-v2",
        revision="751bff37182d3f1213fa05d7196b954e230abad9",
        licence="Apache-2.0",
        credit="By the Sentence Transformers project, and converted to ONNX by Xenova.",
        files={
            minilm.NETWORK: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
            minilm.TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        },
        download_bytes=23_700_000,
        multilingual=False,
        views=1,
        cost=1,
        reading=minilm.MAX_PIECES,
        configuration=Configuration(
            num_hidden_layers=6, num_attention_heads=12, hidden_size=384, layer_norm_eps=1e-12
        ),
        make_compact=minilm.compact,
        compacted_with=minilm.COMPACTED_WITH,
        load=minilm.MiniLM,
    ),
    "e5": Pinned(
        repository="intfloat/e5-small-v2",
        revision="ffb93f3bd4047442299a41ebb6fa998a38507c52",
        licence="MIT",
        credit="Copyright (c) Microsoft Corporation",
        files={
            bert.WEIGHTS: "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1",
            bert.TOKENIZER: "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
        },
        download_bytes=134_200_000,
        multilingual=False,
        views=len(bert.VIEW_LAYERS),
        cost=2,
        reading=bert.READING,
        configuration=Configuration(
            num_hidden_layers=12, num_attention_heads=12, hidden_size=384, layer_norm_eps=1e-12
        ),
        make_compact=bert.compact,
        compacted_with=bert.COMPACTED_WITH,
        load=partial(bert.Bert, open_tokenizer=word_piece, prompt="query: "),
    ),
    "multilingual": Pinned(
        repository="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        licence="Apache-2.0",
        credit="By the Sentence Transformers project.",
        files={
            bert.WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
            bert.SENTENCE_PIECES: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
        },
        download_bytes=475_700_000,
        multilingual=True,
        views=len(bert.VIEW_LAYERS),
        cost=2,
        reading=bert.READING,
        configuration=Configuration(
            num_hidden_layers=12, num_attention_heads=12, hidden_size=384, layer_norm_eps=1e-12
        ),
        make_compact=bert.compact,
        compacted_with=bert.COMPACTED_WITH,
        load=partial(bert.Bert, open_tokenizer=sentence_piece),
        run_with=("onnxruntime", "sentencepiece"),
    ),
}
