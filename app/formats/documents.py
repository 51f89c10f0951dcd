"""Documents that are unchanged since format 1, which had no stamps. Any segment may hold them."""

from collections.abc import Callable, Iterable
from copy import copy
from itertools import islice, product
from typing import Protocol, TypeVar

import msgspec
from xxhash import xxh3_64_intdigest

from ..records.documents import category_key

_MOST_LABELS = 256  # bounds the work for a document of many categories that have each been merged


class _Stored(Protocol):
    category_ids: tuple[str, ...]
    text_key: int
    origin: int
    checked: bool
    confirmed: bool
    written: int
    labelled: int


S = TypeVar("S", bound=_Stored)


def present_documents(documents: list[S]) -> list[S]:
    """It changes them in place. To confirm a label then, a person checked it and left it as it came."""
    for each in documents:
        if each.checked and not each.labelled:
            each.confirmed |= _came_with(each, each.category_ids)
    return documents


def with_stamps(document: S, stamp: int, before: S | None, predecessors: Callable[[str], list[str]]) -> S:
    """A document with the `stamp` of an import that left none, on each part that looks untouched since.

    Only that import's receipt can tell this, by how the document was `before`, so it is done for an undo.
    """
    if stamp >= 0:
        return document
    labels = product(*([each, *predecessors(each)] for each in document.category_ids))
    # An import that added a row, or labelled its text, made that row the document's origin.
    by_id = before is not None and before.origin == document.origin
    same_text = by_id or any(_came_with(document, each) for each in islice(labels, _MOST_LABELS))
    same_label = (same_text or before is not None) and document.checked == bool(before and before.checked)
    stamped = copy(document)
    stamped.written = document.written or (stamp if same_text else 0)
    stamped.labelled = document.labelled or (stamp if same_label else 0)
    return stamped


def _came_with(document: _Stored, label: Iterable[str]) -> bool:
    """Whether it was first added with its present text and this label, by the keys of format 1."""
    label_key = xxh3_64_intdigest(msgspec.json.encode(sorted(map(category_key, set(label)))), 2)
    return document.origin == document.text_key ^ label_key
