"""The handler of both Lambda functions: the one behind the URL, and the worker."""

import os
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .function import Function

ENCODER_FOLDER = "encoder"  # in the zip, beside this package's parent


def handler(event: dict[str, Any], context: Any = None) -> dict[str, Any]:
    return _function()(event, context)


@cache
def _function() -> "Function":
    # The engine spreads its work over the cores itself. Starting numpy's threads would slow a cold start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from .function import Function

    return Function(os.environ)
