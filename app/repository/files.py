"""Files in the store. The head lists each, and names an object with its rows and one with its bytes."""

import zlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from ..errors import NotFound
from ..records import limits
from ..records.ids import new_id
from ..records.imports import ReadOptions
from ..records.shares import ColumnKind
from .classifier import Classifier
from .head import FileRef, Head
from .sealing import damaged, get_sealed, seal
from .segments import Numbers, Stored

# An import numbers its documents and its rows before it commits, so it reserves this many numbers.
RESERVED_NUMBERS = limits.ROWS + limits.KEPT_ROWS
BLANK = 0  # in place of a text's key, for a row that has no readable text
CODE = np.dtype("<u2")

_LINE_BYTES = 8
_POSTED_APART = 20  # beside those in the journal; they are still known if they come again
_MOST_UNTIDY = 200


class Part(NamedTuple):
    """One of the files that were sent together. They are stored as one object, end to end."""

    name: str
    size: int


class Column(Struct, frozen=True):
    """A column that can group the rows."""

    name: str
    kind: ColumnKind
    values: list[str]  # the distinct ones, of which the first is blank
    packed: bytes

    @property
    def codes(self) -> NDArray[np.uint16]:
        """Each row's place among the values."""
        return np.frombuffer(zlib.decompress(self.packed), CODE)


class Original(Struct, frozen=True):
    """What it takes to read a file's bytes again as they were read at first."""

    parts: list[Part]
    options: ReadOptions
    remembered: ReadOptions


class Rows(Struct, frozen=True, kw_only=True):
    """A file's rows, without their texts."""

    packed_keys: bytes
    packed_lines: bytes = b""
    columns: list[Column] = []
    digests: dict[str, int] = {}  # of each other column, by its name's key, whatever the order of the rows
    original: Original | None = None

    def check(self) -> None:
        """Raises ValueError unless its parts agree. One from an exported classifier may be anything."""
        rows = len(self.keys)
        packed = [(each.packed, CODE.itemsize) for each in self.columns]
        for data, width in [*packed, (self.packed_lines, _LINE_BYTES)] if self.original else packed:
            try:
                size = len(zlib.decompressobj().decompress(data, rows * width + 1))
            except zlib.error:
                size = -1
            if size != rows * width:
                raise ValueError("A file's rows are damaged")
        if any(each.codes.max(initial=0) >= len(each.values) for each in self.columns):
            raise ValueError("A file's columns are damaged")

    @property
    def keys(self) -> Numbers:
        """The key of each row's text."""
        return np.frombuffer(self.packed_keys, np.uint64)

    @property
    def lines(self) -> list[tuple[int, int]]:
        """Where each row is: which table of the file, and its number as a spreadsheet counts."""
        pairs = np.frombuffer(zlib.decompress(self.packed_lines), "<u4").reshape(-1, 2)
        return list(zip(*pairs.T.tolist(), strict=True))

    @property
    def size(self) -> int:
        columns = sum(len(each.packed) + 100 * len(each.values) for each in self.columns)
        return len(self.packed_keys) + len(self.packed_lines) + columns + 500


def pack_lines(lines: Iterable[tuple[int, int]]) -> bytes:
    return zlib.compress(np.array(list(lines), "<u4").tobytes(), 1)


def present_files(files: Iterable[FileRef]) -> list[FileRef]:
    """Oldest first. Of a file's versions the last one counts, unless only an earlier one is kept."""
    ranked = sorted(files, key=lambda each: (each.content is not None, each.kept, each.stamp))
    latest = {each.id: each for each in ranked}
    return sorted(latest.values(), key=lambda each: each.stamp)


def counted_files(head: Head) -> list[FileRef]:
    return [each for each in present_files(head.memory.files.values()) if each.key]


def kept_files(head: Head) -> list[FileRef]:
    return [each for each in counted_files(head) if each.kept]


def find_file(head: Head, id: str) -> FileRef:
    for ref in kept_files(head):
        if ref.id == id:
            return ref
    raise NotFound("There is no such file in this classifier. It may have been deleted.")


def with_files(head: Head, files: dict[str, FileRef]) -> Head:
    return replace(head, memory=replace(head.memory, files=files))


def new_file_key(classifier: Classifier) -> str:
    return classifier.key("data", f"files/{new_id()}")


def store_rows(classifier: Classifier, key: str, rows: Rows) -> str:
    classifier.store.put(key, seal(rows))
    classifier.objects.keep(key, None, rows, rows.size)
    return key


def load_rows(classifier: Classifier, key: str) -> Rows:
    def load() -> Rows:
        try:
            return get_sealed(classifier.store, key, Rows)
        except NotFound:
            raise damaged(key, "missing") from None

    return classifier.objects.get(key, None, load, lambda rows: rows.size)


def keys_of_rows(classifier: Classifier, files: Iterable[FileRef]) -> Numbers:
    """The key of the text of each row of these files."""
    parts = [load_rows(classifier, each.key).keys for each in files if each.key]
    return np.concatenate([np.empty(0, np.uint64), *parts])


class RowTexts:
    """Tells the documents without which rows would drop out of the figures."""

    def __init__(self, classifier: Classifier, files: Iterable[FileRef] | None = None) -> None:
        files = counted_files(classifier.head) if files is None else files
        self.keys = np.unique(keys_of_rows(classifier, files))
        self._keys = set(self.keys.tolist())

    def in_files(self, document: Stored) -> bool:
        return not self._keys.isdisjoint((document.text_key, *document.former_keys))

    def has_own(self, document: Stored) -> bool:
        """Whether it stands for rows that no file has."""
        return bool(document.posted) or (document.is_loose and not self.in_files(document))


def tidy_files(classifier: Classifier) -> None:
    """Of what can no longer be undone, forget replaced versions, and join old arrays to keep them few."""

    def change(head: Head) -> Head:
        undoable = {each.id for each in head.journal}
        old = {version: ref for version, ref in head.memory.files.items() if version not in undoable}
        files = {version: ref for version, ref in head.memory.files.items() if version in undoable}
        recent, present = {ref.id for ref in files.values()}, present_files(old.values())
        posted = [ref for ref in present if not ref.kept and ref.id not in recent]
        joining = posted[:-_POSTED_APART] if len(posted) >= 2 * _POSTED_APART else []
        files |= {version: ref for version, ref in old.items() if ref in present and ref not in joining}
        if len(keys := keys_of_rows(classifier, joining)):
            key = store_rows(classifier, new_file_key(classifier), Rows(packed_keys=keys.tobytes()))
            ref = FileRef(id=new_id(), name="", created=joining[0].created, stamp=0, key=key, rows=len(keys))
            files[ref.id] = replace(ref, first_row=head.next_number)
        return replace(with_files(head, files), next_number=head.next_number + len(keys))

    classifier.update(change)


def is_untidy(head: Head) -> bool:
    return len(head.memory.files) - len(kept_files(head)) > _MOST_UNTIDY
