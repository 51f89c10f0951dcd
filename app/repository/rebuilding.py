"""Rebuilding a head from its copy and the segments, and its counts from the documents."""

import re
import time
from collections import Counter

from msgspec.structs import replace

from ..formats.segments import unpaged_in_use
from ..records.documents import NONE
from ..records.taxonomy import Category
from ..stores.protocol import Entry, Store
from .classifier import Classifier
from .corpus import Corpus
from .files import RESERVED_NUMBERS
from .head import Head, SegmentRef
from .head_copies import load_copy
from .ownership import new_incarnation, own_entries
from .segment_objects import FOLDER, read_trailer

_SEGMENT = re.compile(rf"data/[^/]+/[^/]+/{FOLDER}[0-9a-f]+")
_UNRECORDED_REVISIONS = 1_000_000  # more than can have passed without a copy or a trailer


def rebuilt_head(store: Store, id: str) -> tuple[Head, bool]:
    """A head whose counts are yet to be made, and whether it could start from the copy."""
    copy = load_copy(store, id)
    entries = [entry for entry in own_entries(store, f"data/{id}/") if _SEGMENT.fullmatch(entry.key)]
    entries.sort(key=lambda entry: entry.modified)
    if (
        copy
        and entries
        and copy.incarnation != _incarnation(entries[-1])
        and copy.updated < entries[-1].modified
    ):
        copy = None  # of an earlier classifier with this id
    incarnation = copy.incarnation if copy else _incarnation(entries[-1]) if entries else new_incarnation(id)
    keys = [entry.key for entry in entries if _incarnation(entry) == incarnation]
    head = copy or Head(id=id, incarnation=incarnation, created=time.time(), updated=time.time())

    segments, revision = head.segments if copy else None, head.revision
    trailers = [trailer for key in keys if (trailer := read_trailer(key, store.get(key)))]
    for trailer in trailers:
        if trailer.ref.revision > head.revision and trailer.ref.revision >= revision:
            segments, revision = (*trailer.below, trailer.ref), trailer.ref.revision
    if segments is None:
        segments = tuple(SegmentRef(**ref) for ref in unpaged_in_use(keys, store.get))
    return replace(
        head,
        revision=revision + _UNRECORDED_REVISIONS,
        segments=segments,
        # Past any number that an import under way may have reserved.
        next_number=max([head.next_number, *(ref.last for ref in segments)]) + RESERVED_NUMBERS,
        models=tuple(each for each in head.models if each.number == head.pinned),
    ), copy is not None


def recounted(classifier: Classifier, head: Head) -> Head:
    """The head with the counts of the documents that are there, and due for a new model."""
    per_set: Counter[tuple[str, ...]] = Counter()
    characters = 0
    for document in Corpus(classifier, head.segments).documents():
        per_set[document.label] += 1
        characters += document.size if document.label else 0
    counts: Counter[str] = Counter()
    for identities, count in per_set.items():
        counts.update(dict.fromkeys(identities if identities != NONE else (), count))
    # An identity is a category's first name, which has to do where its present one is lost.
    known = {identity: Category(identity) for identity in counts} | head.taxonomy.categories
    categories = {identity: replace(each, documents=counts[identity]) for identity, each in known.items()}
    return replace(
        head,
        taxonomy=replace(head.taxonomy, categories=categories),
        documents=per_set.total(),
        categorised=per_set.total() - per_set[()],
        none=per_set[NONE],
        with_several=sum(count for identities, count in per_set.items() if len(identities) > 1),
        characters=characters,
        changes=head.changes + 1,
        last_removal=head.changes + 1,
    )


def _incarnation(entry: Entry) -> str:
    return entry.key.split("/")[2]
