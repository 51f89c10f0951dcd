"""Sortwell sorts text into your own categories."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flask import Flask

__version__ = "0.1.0"

# The engine spreads its work over the cores itself. The threads of numpy's linear algebra would spin beside
# it, and on a busy machine make its many small products several times slower. This must precede numpy.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def create_app() -> "Flask":
    """The factory that a bare `flask run` finds. Flask is imported here so that the commands skip it."""
    from .web.application import create_app

    return create_app()
