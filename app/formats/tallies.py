"""Tallies of format 2: the answer and the other columns of each row of a sorted file or of the pile."""

import zlib
from collections import Counter

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..records.documents import Label
from .sealed import Plain

ROWS_OF_JOB = "tally"  # the name under which a job that sorted a file kept its rows

_ROW = np.dtype([("row", "<u8"), ("key", "<u8"), ("label", "<u4"), ("weight", "<u4"), ("mark", "u1")])
_ANSWERED_BY_MODEL = (1, 2, 3)  # the marks for sure, unsure and none
_BLANK = 5


class Tally(Struct):
    """As an export has it. In a store, `rows` is compressed."""

    labels: list[Label]
    rows: bytes

    @property
    def drawable(self) -> NDArray[np.void]:
        """The rows that a spot check could draw."""
        rows = np.frombuffer(self.rows, _ROW)
        return rows[np.isin(rows["mark"], _ANSWERED_BY_MODEL)]

    def repeats(self) -> Counter[int]:
        """How many of those have each text key."""
        return Counter(self.drawable["key"].tolist())

    def given(self) -> set[str]:
        """The categories that the model gave."""
        return {identity for label in self.labels for identity in label}

    def frame(self) -> Plain:
        rows = self.drawable
        keys, firsts = np.unique(rows["key"], return_index=True)
        given = rows["label"][firsts]
        return {"labels": self.labels, "packed_keys": keys.tobytes(), "packed_given": given.tobytes()}


def stored_tally(tally: Plain) -> Tally:
    return msgspec.convert(tally | {"rows": zlib.decompress(tally["rows"])}, Tally)


def present_frame(tally: Plain) -> Plain:
    return stored_tally(tally).frame()


def present_rows(tally: Plain) -> Plain:
    """A tally does not say where in the file each row is."""
    rows = np.frombuffer(stored_tally(tally).rows, _ROW)
    keys = np.where(rows["mark"] == _BLANK, np.uint64(0), rows["key"])
    return {"packed_keys": keys.tobytes(), "columns": tally["columns"]}
