"""The documents that most deserve a person's look."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..errors import Damaged, Unavailable
from ..records.documents import Document
from ..records.results import Ranked
from ..repository.classifier import Classifier
from ..repository.corpus import Corpus
from ..repository.fingerprints import content_key
from ..repository.head import ModelRef
from ..repository.models import load_audit
from ..repository.segments import Stored
from ..repository.vectors import StoredVectors
from .classifying import Sorter, open_sorter
from .documents import Page
from .training.trainer import Trainer

if TYPE_CHECKING:
    from ..engine.encoders import Encode

# The uncategorised documents that one ordering weighs. Fewer where each may have to be encoded.
_POOL = 5000
_ENCODED_POOL = 1500
_SUGGESTIONS = 3
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


class Item(NamedTuple):
    document: Stored
    suggestions: list[Ranked]


def suspects(trainer: Trainer, count: int, *, wait: bool = True) -> list[Item]:
    """Documents whose category is probably wrong, likeliest first, less those that a person has checked."""
    classifier = trainer.classifier

    def find(ref: ModelRef) -> list[Item]:
        found = load_audit(classifier, ref).audit.label_issues
        documents = _unchanged(classifier, ref, [suspect.row for suspect in found])
        head = classifier.head
        renamed = head.renamed(ref, {suspect.suggested for suspect in found})
        items = (
            Item(document, [Ranked(name, suspect.likelihood)])
            for suspect in found
            if (document := documents.get(suspect.row))
            and not document.checked
            and (name := renamed.get(suspect.suggested, suspect.suggested))
            and name not in head.taxonomy.names(document.category_ids)
        )
        return list(islice(items, count))

    return trainer.with_findings(find, wait=wait) if classifier.head.trainable else []


def confused(trainer: Trainer, actual: str, predicted: str, start: int, count: int) -> Page:
    """The held-out documents of one category that were taken for another. Both are given by identity."""
    classifier = trainer.classifier

    def find(ref: ModelRef) -> Page:
        then = {identity: name for name, identity in ref.identities.items()}
        rows = load_audit(classifier, ref).audit.confused(
            *(then.get(each, each) for each in (actual, predicted))
        )
        documents = list(_unchanged(classifier, ref, rows).values())
        return Page(documents[start : start + count], len(documents))

    return trainer.with_findings(find, wait=False)


def contradictions(classifier: Classifier, count: int) -> list[list[Stored]]:
    """Groups of documents that have the same text and different categories."""

    def find() -> list[list[int]]:
        groups: dict[int, list[tuple[int, int]]] = {}
        for each in Corpus(classifier).documents(bool):
            groups.setdefault(each.text_key, []).append((each.number, content_key(0, each.label)))
        return [
            [number for number, _ in group]
            for group in groups.values()
            if len(group) > 1 and len({categories for _, categories in group}) > 1
        ]

    def read() -> list[list[Stored]]:
        slot, version = (classifier.head.incarnation, "contradictions"), classifier.head.changes
        groups = classifier.objects.get(slot, version, find, lambda it: 200 * len(it) + 200)[:count]
        documents = {
            each.number: each for each in Corpus(classifier).fetch(n for group in groups for n in group)
        }
        return [[documents[number] for number in group] for group in groups]

    return classifier.reading(read)


def worth_labelling(trainer: Trainer, count: int, *, wait: bool = True) -> list[Item]:
    """Uncategorised documents, those first whose category would teach the most."""
    from ..engine.diagnostics.active_learning import labelling_order

    classifier = trainer.classifier

    def order(sorter: Sorter | None) -> list[Item]:
        encoded = sorter is not None and sorter.model.encoder is not None
        pool = classifier.reading(lambda: _pool(classifier, _ENCODED_POOL if encoded else _POOL))
        encode: Encode = trainer.encoders.encode
        if encoded:
            encode = partial(StoredVectors(classifier).of, encode=encode)
        texts = [document.text for document in pool]
        seed = classifier.head.categorised
        chosen = [
            pool[row] for row in labelling_order(texts, sorter.model if sorter else None, encode, count, seed)
        ]
        if sorter is None:
            return [Item(document, []) for document in chosen]
        sorter.encode = encode
        results = sorter.answer([Document(each.text, tokens=each.tokens) for each in chosen], _SUGGESTIONS)
        return [Item(document, result.ranking) for document, result in zip(chosen, results, strict=True)]

    head = classifier.head
    if head.documents == head.categorised:
        return []
    if head.trainable:
        with suppress(Unavailable, Damaged):  # labelling goes on without a model
            return order(open_sorter(trainer, wait=wait))
    return order(None)


def _pool(classifier: Classifier, size: int) -> list[Stored]:
    """A window on the uncategorised documents, in a scrambled order, that slides on as labels are given."""
    corpus = Corpus(classifier)
    numbers = corpus.numbers(lambda identities: not identities)
    scrambled = numbers[np.argsort(numbers * _SCRAMBLE)]
    return list(corpus.fetch(np.roll(scrambled, -10 * classifier.head.categorised)[:size]))


def _unchanged(classifier: Classifier, ref: ModelRef, rows: Sequence[int]) -> dict[int, Stored]:
    """By row of the model's audit, the documents that still are as the model learnt them."""
    then = load_audit(classifier, ref).documents[list(rows)].tolist()
    wanted = {number: (row, key) for row, (number, key) in zip(rows, then, strict=True)}
    return {
        wanted[each.number][0]: each
        for each in classifier.reading(lambda: list(Corpus(classifier).fetch(wanted)))
        if content_key(each.text_key, each.label) == wanted[each.number][1]
    }
