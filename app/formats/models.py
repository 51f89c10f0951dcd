"""Model files of earlier formats, as files of the present one with the same weights."""

from collections.abc import Callable

from ..engine.model import Model
from ..engine.model_file import Label, pack_model
from ..engine.packing import unpack
from . import model_1

# By a file's format, what makes a present model of its bytes and the name of its algorithm.
_READERS: dict[int, Callable[[bytes, str], Model]] = {1: model_1.read_model}


class _Label(Label):
    format: int = 1  # which did not say so


def present_model(data: bytes) -> bytes:
    """The file still names the stemmer and the encoder with which its model was made."""
    label = unpack(data, _Label)
    read = _READERS.get(label.format)
    return pack_model(read(data, label.algorithm), label.stemmer, label.encoder) if read else data
