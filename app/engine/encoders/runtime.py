"""The two libraries that run an encoder. They are imported only then, and some platforms lack them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...errors import Unavailable


def open_session(network: bytes, *, rewrite: bool) -> Any:
    """With `rewrite`, onnxruntime fuses the network's steps as it sees fit."""
    # onnxruntime reports to Microsoft from the moment of its import, unless this is set by then.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    with needing("onnxruntime"):
        import onnxruntime

    onnxruntime.disable_telemetry_events()  # the program that uses Sortwell may have imported it first
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # whole texts are spread over the cores instead
    if not rewrite:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])


def open_tokenizer(description: str, max_pieces: int | None) -> Any:
    with needing("tokenizers"):
        import tokenizers

    tokenizer = tokenizers.Tokenizer.from_str(description)
    tokenizer.padding = None
    tokenizer.truncation = tokenizers.Truncation(max_length=max_pieces) if max_pieces else None
    return tokenizer.compile()


@contextmanager
def needing(package: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise Unavailable(
            f"Sentence encoders need the package {package}, which is not installed. It is not made for "
            "every computer and every version of Python."
        ) from error
    except Exception as error:  # a missing system library or a clash of versions has no one kind
        raise Unavailable(
            f"Sentence encoders need the package {package}, which fails to start ({error}). Reinstall it."
        ) from error
