"""Sortwell sorts text into your own categories."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flask import Flask

__version__ = "0.1.0"


def create_app() -> "Flask":
    """The factory that a bare `flask run` finds. Flask is imported here so that the commands skip it."""
    from .web.application import create_app

    return create_app()
