"""MiniLM's published network on every document, and nothing else: encoder NETWORK TOKENIZER FILE

It quantises its whole input at once, so each text runs alone. The texts are spread over the cores.
"""

import sys
from pathlib import Path

import numpy as np

from app.engine.encoders.minilm import MAX_PIECES
from app.engine.encoders.runtime import require
from app.engine.encoders.tokenizing import word_piece
from app.engine.parallel import in_parallel

from ..jsonl import read_rows


def encode(network: Path, description: Path, texts: list[str]) -> np.ndarray:
    require("onnxruntime")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(network, options)
    tokenize = word_piece(description.read_bytes(), MAX_PIECES)

    def encode_one(text: str) -> np.ndarray:
        ids = np.array([tokenize(text)], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = session.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)

    return np.array(in_parallel(encode_one, texts))


def published_files() -> list[Path]:
    from huggingface_hub import hf_hub_download

    from app.engine.encoders import ENCODERS

    pinned = ENCODERS["minilm"]
    return [Path(hf_hub_download(pinned.repository, file, revision=pinned.revision)) for file in pinned.files]


if __name__ == "__main__":
    network, description, file = map(Path, sys.argv[1:])
    encode(network, description, [row["text"] for row in read_rows(file)])
