"""The handler of both Lambda functions: the one behind the URL, and the worker."""

import gc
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
    # Imports make no rubbish, and looking for it among their objects slows a cold start.
    gc.disable()
    try:
        from .function import Function

        return Function(os.environ)
    finally:
        gc.freeze()
        gc.enable()
