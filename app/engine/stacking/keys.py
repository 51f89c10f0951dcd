"""The keys under which a row's category is counted: its text, its fields' values, and the two together."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct
from xxhash import xxh3_64_intdigest

from ...records.documents import category_key
from ...records.fields import FieldRows, by_key, commonest_fields, field_key
from ...records.numbers import decimal_mark_of, read_number
from ..arrays import Flags, Floats, Keys, scrambled
from ..text.chunks import first_chunks

TEXT_VIEWS = 3  # a view is one way to give each row a key
NO_KEY = np.uint64(0)  # of a row that lacks the field

_FIRST_WORD = re.compile(r"[^\W\d_]{2,}")
_OPENING = 4  # letters, which “amazon” and “amazonmktplace” share
_MOSTLY = 0.9  # of a field's values must be numbers, for it to hold amounts
_QUANTILES = (4, 32)


class Field(Struct, frozen=True):
    name: str
    # Of amounts: for each of several scales, the sizes at which its ranges begin.
    scales: list[Floats] = []
    decimal_mark: str = "."

    def keys(self, values: list[str], heads: Keys) -> Iterator[Keys]:
        """`heads` are the keys of the texts' first words."""
        if self.scales:
            sizes = np.array([read_number(value, self.decimal_mark) for value in values], float)
            known = ~np.isnan(sizes)
            yield np.where(known, scrambled(~(sizes + 0.0).view(np.uint64)), NO_KEY)
            ranges = [
                np.where(known, scale.searchsorted(sizes, "right") + 1, 0).astype(np.uint64)
                for scale in self.scales
            ]
            yield from ranges
            yield paired(ranges[0], heads)
        else:
            folded = [category_key(value) for value in values]
            yield (whole := _hashed(folded))
            yield _hashed([_family(value) for value in folded])
            yield paired(whole, heads)


def find_fields(rows: FieldRows) -> list[Field]:
    named = [by_key(row) for row in rows if row]
    return [
        _field(name, [row[key] for row in named if key in row])
        for name in commonest_fields(rows)
        for key in [field_key(name)]
    ]


def _field(name: str, values: list[str]) -> Field:
    mark = decimal_mark_of(values)
    sizes = np.sort([size for value in values if (size := read_number(value, mark)) is not None])
    if len(sizes) < _MOSTLY * len(values):
        return Field(name)
    scales = [np.unique(np.quantile(sizes, np.arange(1, count) / count)) for count in _QUANTILES]
    return Field(name, scales, mark)


def row_keys(texts: Sequence[str], rows: FieldRows | None, fields: Sequence[Field]) -> Keys:
    """(views, rows) the text, its first word, the opening of that, and then each field's views."""
    folded = [category_key(text) for text in first_chunks(texts)]
    words = [_head(text) for text in folded]
    heads = _hashed(words)
    views = [_hashed(folded), heads, _hashed([word[:_OPENING] for word in words])]
    named = [by_key(row) for row in rows or [None] * len(texts)] if fields else []
    for field in fields:
        key = field_key(field.name)
        views += field.keys([row.get(key, "") for row in named], heads)
    return np.stack(views)


def record_keys(texts: Sequence[str], rows: FieldRows | None) -> Keys:
    """Equal for rows of the same text and the same fields, which are votes on one record."""
    fields = (sorted((row or {}).items()) for row in rows or [None] * len(texts))
    return _hashed([repr(record) for record in zip(texts, fields, strict=True)])


def has_fields(keys: Keys) -> Flags:
    return np.asarray(keys[TEXT_VIEWS:].any(axis=0))


def paired(first: Keys, second: Keys) -> Keys:
    pairs: Keys = np.where(
        (first == NO_KEY) | (second == NO_KEY), NO_KEY, scrambled(scrambled(first) + second)
    )
    return pairs


def _head(text: str) -> str:
    word = _FIRST_WORD.search(text)
    return word[0] if word else ""


def _family(value: str) -> str:
    """The domain of an address, or else the first word."""
    return value.rpartition("@")[2].rstrip(">") if "@" in value else _head(value)


def _hashed(texts: list[str]) -> Keys:
    keys = (xxh3_64_intdigest(text.encode(errors="replace")) if text else 0 for text in texts)
    return np.fromiter(keys, np.uint64, len(texts))
