"""Sortwell sorts text into your own categories."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flask import Flask

    from .errors import SortwellError
    from .estimator.classifier import Classifier, load
    from .estimator.code_frames import read_code_frame
    from .estimator.themes import find_themes
    from .records.reports import Report
    from .records.results import Result

__all__ = [
    "Classifier",
    "Report",
    "Result",
    "SortwellError",
    "create_app",
    "find_themes",
    "load",
    "read_code_frame",
]
__version__ = "0.3.0"

# Each is imported at its first use, so that `import sortwell` and the commands start quickly.
_MODULES = {
    "Classifier": ".estimator.classifier",
    "Report": ".records.reports",
    "Result": ".records.results",
    "SortwellError": ".errors",
    "find_themes": ".estimator.themes",
    "load": ".estimator.classifier",
    "read_code_frame": ".estimator.code_frames",
}


def create_app() -> "Flask":
    """The factory that a bare `flask run` finds. Flask is imported here so that the commands skip it."""
    from .web.application import create_app

    return create_app()


if not TYPE_CHECKING:  # a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
