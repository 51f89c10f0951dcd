"""Between a program's labels, of any type, and the names that categories have in Sortwell."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..records.documents import Document, category_key
from ..records.labels import LabelForm, LabelType
from ..records.tones import read_tones
from .columns import is_missing, values_of

ClassLabel = Any  # a str, a number, a bool, or whatever else has a fitting `str()`
Row = tuple[ClassLabel, ...]  # one text's labels; empty if it is uncategorised

_LISTS = (list, tuple, set, frozenset, np.ndarray)
_PARSERS: dict[LabelType, Callable[[str], ClassLabel]] = {
    "bool": lambda name: name == "True",
    "int": int,
    "float": float,
    "str": str,
}


def rows_of(values: Sequence[object], count: int) -> tuple[list[Row], bool]:
    """The labels of `count` texts, and whether they came as lists."""
    if len(values) != count:
        raise ValueError(f"There are {count:,} texts and {len(values):,} labels. Give each text one entry.")
    return [_row(value) for value in values], any(isinstance(value, _LISTS) for value in values)


def add_tones(documents: Sequence[Document], tones: object) -> None:
    values = values_of(tones, "tones")
    if len(values) != len(documents):
        raise ValueError(
            f"There are {len(documents):,} texts and {len(values):,} tones. Give each one entry."
        )
    for document, value in zip(documents, values, strict=True):
        if isinstance(value, Mapping):
            value = {name_of(label): tone for label, tone in value.items()}
        document.tones = None if is_missing(value) else read_tones(value, document.categories) or None


def name_of(label: ClassLabel) -> str:
    """pandas makes floats of whole numbers when one is missing, so 1.0 and 1 are the same category."""
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def distinct(labels: Iterable[ClassLabel]) -> list[ClassLabel]:
    """Each category once, as it was first given."""
    first: dict[str, ClassLabel] = {}
    for label in labels:
        first.setdefault(category_key(name_of(label)), label)
    return list(first.values())


def keys_of(row: Iterable[ClassLabel]) -> set[str]:
    """Equal for two rows that have the same categories, however they are spelled."""
    return {category_key(name_of(label)) for label in row}


@dataclass(frozen=True)
class Classes:
    """A fitted classifier's categories."""

    # By name, sorted as `numpy.unique` would sort them, or as a matrix had them.
    labels: Mapping[str, ClassLabel]
    as_lists: bool  # whether a prediction is a list of labels
    as_matrix: bool = False  # or else a row of 0 and 1

    @classmethod
    def matching(cls, names: Iterable[str], given: Iterable[ClassLabel], as_lists: bool) -> "Classes":
        """Each category gets the commonest label that was given for it, as it was given."""
        commonest: dict[str, ClassLabel] = {}
        for label, _ in Counter(given).most_common():
            commonest.setdefault(category_key(name_of(label)), label)
        return cls._sorted({name: commonest.get(category_key(name), name) for name in names}, as_lists)

    @classmethod
    def in_order(
        cls, names: Iterable[str], listed: Sequence[ClassLabel], *, as_matrix: bool, as_lists: bool
    ) -> "Classes":
        """The columns of a matrix, or else the numbers that stand for the `listed` categories."""
        by_key = {category_key(name): name for name in names}
        ours = [by_key[category_key(name_of(label))] for label in listed]
        return cls(
            dict(zip(ours, listed if as_matrix else range(len(ours)), strict=True)), as_lists, as_matrix
        )

    @classmethod
    def restored(cls, names: Iterable[str], form: LabelForm, multi_label: bool) -> "Classes":
        labels = {name: _PARSERS[form.type](form.spellings.get(name, name)) for name in names}
        if form.columns:
            return cls({name: labels[name] for name in form.columns}, True, True)
        return cls._sorted(labels, form.as_lists or multi_label)

    @classmethod
    def _sorted(cls, labels: Mapping[str, ClassLabel], as_lists: bool) -> "Classes":
        numbers = all(isinstance(label, int | float) for label in labels.values())
        return cls(
            dict(sorted(labels.items(), key=lambda item: item[1] if numbers else name_of(item[1]))), as_lists
        )

    @property
    def form(self) -> LabelForm:
        """What a file must record to restore these. Labels of any other type come back as their names."""
        types = {type(label).__name__ for label in self.labels.values()}
        spellings = {name: name_of(it) for name, it in self.labels.items() if name_of(it) != name}
        kind: LabelType = next((each for each in _PARSERS if types == {each}), "str")
        return LabelForm(kind, self.as_lists, spellings, list(self.labels) if self.as_matrix else [])

    def matrix(self, rows: Sequence[Sequence[str]]) -> NDArray[np.int64]:
        """Of shape (rows, classes)."""
        marks = [[name in row for name in self.labels] for row in rows]
        return np.array(marks, np.int64).reshape(len(rows), len(self.labels))

    def array(self, names: Sequence[str]) -> NDArray[Any]:
        dtype = object if (kind := self.form.type) == "str" else kind
        return np.fromiter((self.labels[name] for name in names), dtype, len(names))


def _row(value: object) -> Row:
    labels = value if isinstance(value, _LISTS) else (value,)
    plain = (label.item() if isinstance(label, np.generic) else label for label in labels)
    row = tuple(label for label in plain if not is_missing(label) and name_of(label).strip())
    if wrong := [label for label in row if isinstance(label, (*_LISTS, dict, bytes))]:
        raise TypeError(f"A label must be a str, a number or a bool, not {type(wrong[0]).__name__}.")
    return tuple(sorted(row, key=name_of)) if isinstance(value, set | frozenset) else row
