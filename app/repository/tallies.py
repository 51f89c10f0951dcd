"""A tally: the answer that each row of a file or of the pile got, and its other columns, without its text."""

import zlib
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..records.documents import Label
from ..records.shares import ColumnKind
from .classifier import Classifier
from .sealing import get_sealed, seal


class Mark(IntEnum):
    """How a row came by its answer. The first four are the values of `Standing`."""

    LABELLED = 0
    SURE = 1
    UNSURE = 2
    NONE = 3
    EXAMPLE = 4  # a stored document that came with its label
    BLANK = 5


# `row` is a place in the file or a document's number, `key` that of its text, and `label` one of the tally's.
ROW = np.dtype([("row", "<u8"), ("key", "<u8"), ("label", "<u4"), ("weight", "<u4"), ("mark", "u1")])
CODE = np.dtype("<u2")


class Column(Struct, frozen=True):
    name: str
    kind: ColumnKind
    values: list[str]  # the distinct ones, of which the first is blank
    packed: bytes

    @property
    def codes(self) -> NDArray[np.uint16]:
        """Each row's place among the values."""
        return np.frombuffer(zlib.decompress(self.packed), CODE)


class Tally(NamedTuple):
    revision: int  # of the head whose labels it has
    labels: list[Label]
    rows: NDArray[np.void]  # of ROW, by rising `row`
    columns: list[Column]

    @property
    def size(self) -> int:
        return self.rows.nbytes + sum(len(each.packed) + 100 * len(each.values) for each in self.columns)


class CarriedTally(Struct):
    """A spot check's baseline in an exported classifier. It needs no columns."""

    labels: list[Label]
    rows: bytes

    def __post_init__(self) -> None:
        if len(self.rows) % ROW.itemsize or (self.tally().rows["label"] >= len(self.labels)).any():
            raise ValueError("A spot check's baseline is damaged")

    def tally(self) -> Tally:
        return Tally(0, self.labels, np.frombuffer(self.rows, ROW), [])


class _Stored(Struct):
    revision: int
    labels: list[Label]
    rows: bytes
    columns: list[Column]


def file_tally_key(classifier: Classifier, job: str) -> str:
    return classifier.key("tmp", f"batches/{job}/tally")


def store_tally(classifier: Classifier, key: str, tally: Tally) -> None:
    rows = zlib.compress(tally.rows.tobytes(), 1)
    classifier.store.put(key, seal(_Stored(tally.revision, tally.labels, rows, tally.columns)))


def load_tally(classifier: Classifier, key: str, version: str = "") -> Tally:
    """`version` tells apart the tallies that one key has held."""

    def load() -> Tally:
        stored = get_sealed(classifier.store, key, _Stored)
        rows = np.frombuffer(zlib.decompress(stored.rows), ROW)
        return Tally(stored.revision, stored.labels, rows, stored.columns)

    return classifier.objects.get(key, version, load, lambda tally: tally.size)
