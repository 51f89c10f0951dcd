"""Labels in scikit-learn's two encodings: a 0/1 matrix, and numbers that stand for names."""

import warnings
from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..records.documents import NONE_NAME
from .columns import is_missing, values_of
from .labels import ClassLabel, Row, keys_of, rows_of

_ROWS = (list, tuple, np.ndarray)
_UNPAIRED = "The labels are numbers that cannot be paired with `categories` and `rules`, which go unused."


class Targets(NamedTuple):
    rows: list[Row]
    as_lists: bool = False
    columns: Sequence[ClassLabel] = ()  # the categories of a matrix


def targets_of(labels: Any, count: int, columns: Sequence[ClassLabel]) -> Targets:
    """The labels of `count` texts. `columns` names those of a matrix that is no frame."""
    if labels is None:
        return Targets([()] * count)
    shape: Sequence[int] = getattr(labels, "shape", ())
    if len(shape) == 2 and shape[1] > 1:
        columns = list(getattr(labels, "columns", columns))
        values = np.asarray(labels.toarray() if hasattr(labels, "toarray") else labels, object).tolist()
        if not _is_matrix(values):
            raise ValueError(
                "Labels in several columns must all be 0 or 1. Or give each text a list of labels."
            )
    else:
        values = values_of(labels, "labels", "For several categories, give each text a list of labels.")
        if not _is_matrix(values):
            return Targets(*rows_of(values, count))
    columns = columns or range(len(values[0]))
    if not len(values[0]) == len(columns) == len(keys_of(columns) - {NONE_NAME}):
        raise ValueError(
            f"The matrix has {len(values[0]):,} columns, and needs a different category for each."
        )
    return Targets(rows_of([_marked(row, columns) for row in values], count)[0], True, list(columns))


def numbered_names(rows: Sequence[Row], names: Sequence[ClassLabel]) -> list[ClassLabel] | None:
    """The name that each number stands for, or None if the labels are no such numbers.

    `cross_val_predict` puts 0, 1, 2… in place of the sorted labels, and leaves the parameters as they are.
    The list is empty if the numbers cannot be paired with the names.
    """
    numbers = {label for row in rows for label in row}
    if not numbers or not names or any(type(each) is not int or each < 0 for each in numbers):
        return None
    are_all = numbers == set(range(len(names)))
    if all(isinstance(name, str) for name in names) and keys_of(names).isdisjoint(keys_of(numbers)):
        if max(numbers) + 1 == len(names):  # a fold may lack a category
            return _sorted(names, is_plain=are_all and list(names) == sorted(names))
        if 0 in numbers:
            warnings.warn(_UNPAIRED, stacklevel=3)
            return []
    if are_all and all(type(name) is int for name in names) and numbers != set(names):
        return _sorted(names, is_plain=False)
    return None


def _sorted(names: Sequence[ClassLabel], *, is_plain: bool) -> list[ClassLabel]:
    if not is_plain:
        warnings.warn(
            f"The labels are taken to number the sorted categories: 0 is “{min(names)}”.", stacklevel=4
        )
    return sorted(names)


def _is_matrix(values: list[Any]) -> bool:
    """Rows of equal length with only 0 and 1. A row of missing values is that of an uncategorised text."""
    if not values or not all(isinstance(row, _ROWS) and len(row) == len(values[0]) > 1 for row in values):
        return False
    rows = [row for row in values if not all(map(is_missing, row))]
    cells = (cell for row in rows for cell in row)
    return bool(rows) and all(isinstance(cell, Real | np.bool_) and cell in (0, 1) for cell in cells)


def _marked(row: Sequence[Any], columns: Sequence[ClassLabel]) -> list[ClassLabel]:
    """To scikit-learn, a row of zeros says that no category fits."""
    if all(map(is_missing, row)):
        return []
    return [column for column, cell in zip(columns, row, strict=True) if cell] or [NONE_NAME]
