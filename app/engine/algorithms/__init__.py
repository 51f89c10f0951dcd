"""The table of algorithms. Each supplies what `protocol` asks; all else is written once, elsewhere."""

from importlib import import_module

from .protocol import Algorithm

# Each module has an `ALGORITHM`, and is imported when it is first needed.
ALGORITHMS = {"linear": ".linear", "semantic": ".semantic", "sortdc": ".sortdc", "bar": ".bar"}
QUICKEST = "linear"  # which `auto` tries first


def find_algorithm(name: str) -> Algorithm:
    module = import_module(ALGORITHMS[QUICKEST if name == "auto" else name], __name__)
    algorithm: Algorithm = module.ALGORITHM
    return algorithm
