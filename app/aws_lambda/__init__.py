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
    from .function import Function

    return Function(os.environ)
