"""Gives a model file of format 2 the present names. Its weights and thresholds stay as they are."""

from typing import Any

from ..engine.model_file import FORMAT
from ..engine.packing import repack

_FIELDS = {"sharpness": "inverse_temperature", "outsiders": "negatives"}
_TYPES = {"Shares": "SoftmaxCalibration", "Chances": "SigmoidCalibration"}


def with_present_names(data: bytes) -> bytes:
    return repack(data, lambda file: _renamed(file) | {"format": FORMAT})


def _renamed(value: Any) -> Any:
    """None of the renamed objects stands in a list, and the lists hold users' own words."""
    if not isinstance(value, dict):
        return value
    fields = {_FIELDS.get(name, name): _renamed(each) for name, each in value.items()}
    return fields | {"type": _TYPES[value["type"]]} if value.get("type") in _TYPES else fields
