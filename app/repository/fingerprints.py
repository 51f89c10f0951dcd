"""The 64-bit keys by which the index finds documents: by id, by text, and by text with categories."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, islice, product

import msgspec
import numpy as np
from xxhash import xxh3_64
from xxhash import xxh3_64_intdigest as digest

from ..records.chunks import CHUNK_CHARACTERS, single_spaced_chunks
from ..records.documents import Document, category_key, normal_form, tidy
from ..records.fields import Fields, field_key

_SPACES = bytes.maketrans(b"\t\n\v\f\r\x1c\x1d\x1e\x1f", b" " * 9)
_MOST_LABEL_KEYS = 256  # bounds the work for a row of many categories that have each been merged
_TEXTS_AT_ONCE = 128  # so that their copies stay in the processor's cache
_BETWEEN = b"\xff"  # never part of UTF-8


def id_key(id: str) -> int:
    return digest(id.encode(), 1)


def text_keys(texts: Sequence[str]) -> list[int]:
    """The digest of `tidy(text)` for each text."""
    if len(texts) == 1:
        return [_text_key(texts[0])]
    keys: list[int] = []
    for is_long, run in groupby(texts, lambda text: len(text) > CHUNK_CHARACTERS):
        while group := list(islice(run, _TEXTS_AT_ONCE)):
            keys += map(_text_key, group) if is_long else _short_text_keys(group)
    return keys


def _text_key(text: str) -> int:
    key = xxh3_64()
    for chunk in single_spaced_chunks(text, normal_form):
        key.update(chunk.encode())
    return key.intdigest()


def _short_text_keys(texts: list[str]) -> list[int]:
    """Runs of spaces are dropped from all of them at once."""
    joined = _BETWEEN.join([(text if text.isascii() else tidy(text)).encode() for text in texts])
    characters = np.frombuffer(joined.translate(_SPACES), np.uint8)
    keep = characters != ord(" ")
    keep[1:] |= keep[:-1].copy()
    return [digest(text.strip(b" ")) for text in characters[keep].tobytes().split(_BETWEEN)]


def document_keys(documents: Sequence[Document]) -> list[int]:
    """Text keys that also tell fields, and SortDC's ready-made tokens, apart."""
    keys = text_keys([document.text for document in documents])
    for row, document in enumerate(documents):
        if document.tokens:
            keys[row] ^= _tokens_key(document.tokens)
        if document.fields:
            keys[row] ^= fields_key(document.fields)
    return keys


def fields_key(fields: Fields | None) -> int:
    """What fields add to a text key, by XOR."""
    if not fields:
        return 0
    tidied = {field_key(name): tidy(value) for name, value in fields.items()}
    return digest(msgspec.json.encode(tidied, order="sorted"), 4)


def content_key(text_key: int, categories: tuple[str, ...]) -> int:
    return text_key ^ _categories_key(categories)


def label_keys(choices: Iterable[Iterable[str]]) -> set[int]:
    """What `content_key` adds to a text key, for each way to take one identity from each of these lists."""
    return {_categories_key(tuple(set(chosen))) for chosen in islice(product(*choices), _MOST_LABEL_KEYS)}


def as_array(keys: Iterable[int]) -> "np.typing.NDArray[np.uint64]":
    return np.fromiter(keys, np.uint64)


@lru_cache(maxsize=20_000)
def _categories_key(categories: tuple[str, ...]) -> int:
    return digest(msgspec.json.encode(sorted(map(category_key, categories))), 2)


def _tokens_key(tokens: Mapping[str, int]) -> int:
    return digest(msgspec.json.encode(tokens, order="sorted"), 3)
