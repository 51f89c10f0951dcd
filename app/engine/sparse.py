"""scipy.sparse, imported when it is first needed and without the parts of numpy that it only names."""

import importlib.util
import sys
import threading
from functools import cache
from types import ModuleType

import numpy as np

# scipy copies every name of numpy, which would import these and take a tenth of a short command's time.
_UNUSED = ("f2py", "testing", "polynomial")
_importing = threading.Lock()


@cache
def sparse() -> ModuleType:
    with _importing:
        for name in _UNUSED:
            _import_lazily(name)
        return importlib.import_module("scipy.sparse")


def _import_lazily(name: str) -> None:
    if (
        f"numpy.{name}" not in sys.modules
        and (spec := importlib.util.find_spec(f"numpy.{name}"))
        and spec.loader
    ):
        spec.loader = importlib.util.LazyLoader(spec.loader)
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        setattr(np, name, module)
