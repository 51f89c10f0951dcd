"""The libraries that run an encoder. They are imported only then, and some platforms lack them."""

import os
from importlib import import_module
from typing import Any

from ...errors import Unavailable


def require(*packages: str) -> None:
    """Import them, or raise `Unavailable` with the reason."""
    # onnxruntime reports to Microsoft from the moment of its import, unless this is set by then.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    for package in packages:
        try:
            import_module(package)
        except Exception as error:  # a missing system library or a clash of versions has no one kind
            if isinstance(error, ModuleNotFoundError) and error.name in (package, None):
                state = "is not installed. It is not made for every computer and every version of Python"
            else:
                state = f"fails to start ({error}). Reinstall it"
            raise Unavailable(f"Sentence encoders need the package {package}, which {state}.") from error


def open_session(network: bytes) -> Any:
    require("onnxruntime")
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # the program that uses Sortwell may have imported it first
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # whole texts are spread over the cores instead
    # onnxruntime would fuse sums and normalisations into an operator that takes five times as long.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
