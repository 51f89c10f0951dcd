"""Model files of earlier formats, as files of the present one with the same weights."""

from ..engine.model_file import Header, pack_model
from ..engine.packing import unpack
from . import model_1, model_2


class _Header(Header):
    format: int = 1  # which did not say so


def present_model(data: bytes) -> bytes:
    """The file still names the stemmer and the encoder with which its model was made."""
    header = unpack(data, _Header)
    if header.format > 2:
        return data
    data = model_2.with_present_names(data)  # format 1 had the same names
    if header.format == 2:
        return data
    return pack_model(model_1.read_model(data, header.algorithm), header.stemmer, header.encoder)
