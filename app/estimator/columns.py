"""Lists, arrays, Series and one-column frames as plain lists, without importing pandas or polars."""

from collections.abc import Iterable, Mapping, Set
from numbers import Number
from typing import Any

import numpy as np

from ..records.documents import Document
from ..records.fields import field_key, fields_of


def values_of(column: object, what: str, remedy: str = "") -> list[Any]:
    """The values in their order. An index means nothing. `what` and `remedy` are for an error."""
    if isinstance(column, str | bytes):
        raise TypeError(f"The {what} must be a list, an array or a Series. Put a single one in a list.")
    if isinstance(column, Mapping | Set) or not isinstance(column, Iterable):
        raise TypeError(f"The {what} must be a list, an array or a Series, not {type(column).__name__}.")
    shape = getattr(column, "shape", None)
    if shape is None:
        return list(column)
    if shape[1:] not in ((), (1,)):
        raise ValueError(f"The {what} must be one column, not of shape {shape}. {remedy}")
    if hasattr(column, "to_list"):  # through numpy, polars would give floats for integers with a gap
        return list(column.to_list())
    values: list[Any] = np.asarray(column, object).reshape(-1).tolist()
    return values


def texts_of(column: object) -> list[str]:
    """A missing text is an empty one, and a number among texts is its digits, as in a sheet."""
    values = values_of(column, "texts", "Choose one column. Sortwell needs no vectoriser before it.")
    if any(isinstance(value, str) for value in values):
        values = [str(each) if isinstance(each, Number) and not is_missing(each) else each for each in values]
    return [_text(value, position) for position, value in enumerate(values)]


def documents_of(texts: object, fields: Any) -> tuple[list[Document], set[str]]:
    """`fields` is a frame, a dict of columns, or a dict for each text. Also gives the keys of their names."""
    documents = list(map(Document, texts_of(texts)))
    if fields is None:
        return documents, set()
    if isinstance(fields, Mapping) or hasattr(fields, "columns"):
        names = fields if isinstance(fields, Mapping) else fields.columns
        columns = {name: values_of(fields[name], "fields") for name in names}
        lengths = set(map(len, columns.values()))
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=False)]
    else:
        rows = values_of(fields, "fields")
        lengths = {len(rows)}
    if not all(row is None or isinstance(row, Mapping) for row in rows):
        raise TypeError("The fields must be a frame, a dict of columns, or a dict for each text.")
    if lengths - {len(documents)}:
        raise ValueError(f"There are {len(documents):,} texts, and the fields must have as many rows.")
    for document, row in zip(documents, rows, strict=False):
        given = (row or {}).items()
        document.fields = fields_of({str(name): str(value) for name, value in given if not is_missing(value)})
    return documents, {field_key(str(name)) for row in rows for name in row or ()}


def is_missing(value: Any) -> bool:
    """None, NaN, and pandas' NA and NaT."""
    try:
        return value is None or (not isinstance(value, np.ndarray) and bool(value != value))
    except TypeError:  # NA is neither true nor false
        return True


def _text(value: object, position: int) -> str:
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # half a surrogate pair cannot be stored
    if is_missing(value):
        return ""
    raise TypeError(f"A text must be a str, and the one at position {position} is {type(value).__name__}.")
