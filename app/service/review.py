"""The documents that most deserve a person's look."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace

from ..errors import Damaged, Unavailable
from ..records.documents import Document
from ..records.results import Ranked
from ..records.tones import Tones
from ..records.votes import count_votes, is_disputed
from ..repository.classifier import Classifier
from ..repository.corpus import Corpus
from ..repository.files import RowTexts, find_file
from ..repository.fingerprints import content_key
from ..repository.head import ModelRef
from ..repository.models import load_audit
from ..repository.segments import Stored
from . import pile
from .classifying import Sorter, open_sorter
from .documents import Page
from .encoding_budget import affordable
from .training.trainer import Trainer

T = TypeVar("T")

# The uncategorised documents that one ordering weighs. Fewer where each may have to be encoded.
_POOL = 5000
_ENCODED_POOL = 1500
_ENCODING_SECONDS = 1.0  # in one request; the next gets further
_SUGGESTIONS = 3
_GROUP = 12


class Item(NamedTuple):
    document: Stored
    suggestions: list[Ranked]
    suggested: list[str]  # the answer itself, which may be none or several of them
    group: int = 0
    tones: Tones | None = None  # of the suggested categories

    @property
    def id(self) -> str:
        return self.document.id


def suspects(trainer: Trainer, count: int, *, file: str | None = None, wait: bool = True) -> list[Item]:
    """Documents whose category is probably wrong, likeliest first, less those that a person has confirmed."""
    classifier, is_wanted = trainer.classifier, _in_file(trainer.classifier, file)

    def find(ref: ModelRef) -> list[Item]:
        found = load_audit(classifier, ref).audit.label_issues
        documents = _unchanged(classifier, ref, [suspect.row for suspect in found])
        head = classifier.head
        renamed = head.renamed(ref, {suspect.suggested for suspect in found})
        items = (
            Item(document, [Ranked(name, suspect.likelihood)], [name])
            for suspect in found
            if (document := documents.get(suspect.row))
            and is_wanted(document)
            and not document.confirmed
            and (name := renamed.get(suspect.suggested, suspect.suggested))
            and name not in head.taxonomy.names(document.category_ids)
        )
        return list(islice(items, count))

    if not classifier.head.trainable:
        return []
    if classifier.head.pinned is not None and wait:
        trainer.train_now()
    # A pinned model knows nothing of the labels that came after it.
    return trainer.with_findings(lambda ref: find(classifier.head.latest or ref), wait=wait)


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


def contradictions(classifier: Classifier, count: int, file: str | None = None) -> list[list[Stored]]:
    """Groups of documents that have the same text and different categories, none of them nearly always."""
    is_wanted = _in_file(classifier, file)

    def find() -> list[list[int]]:
        groups: dict[int, list[Stored]] = {}
        for each in filter(is_wanted, Corpus(classifier).documents(bool)):
            groups.setdefault(each.text_key, []).append(replace(each, text=""))
        disputed = (group for group in groups.values() if len(group) > 1 and is_disputed(count_votes(group)))
        return [[each.number for each in group] for group in disputed]

    def read() -> list[list[Stored]]:
        slot, version = (classifier.head.incarnation, "contradictions", file), classifier.head.changes
        groups = classifier.objects.get(slot, version, find, lambda it: 200 * len(it) + 200)[:count]
        documents = {
            each.number: each for each in Corpus(classifier).fetch(n for group in groups for n in group)
        }
        return [[documents[number] for number in group] for group in groups]

    return classifier.reading(read)


def worth_labelling(
    trainer: Trainer, count: int, *, file: str | None = None, wait: bool = True
) -> list[Item]:
    """Uncategorised documents, those first whose category would teach the most."""
    from ..engine.diagnostics.active_learning import labelling_order

    classifier = trainer.classifier

    def rank(sorter: Sorter | None, wanted: int) -> list[Item]:
        model = sorter.model if sorter else None
        pool = _pool(classifier, sorter, _ENCODED_POOL if model and model.encoder else _POOL, count, file)
        encode = sorter.encode if sorter else trainer.encoders.encode
        texts = [each.text for each in pool]
        rows = labelling_order(texts, model, encode, wanted, classifier.head.categorised)
        return _suggested(sorter, [pool[row] for row in rows])

    def order(sorter: Sorter | None) -> list[Item]:
        """A ranking is longer than was asked for, and serves whoever asks next until the model changes."""
        slot = classifier.head.incarnation, "labelling order", file
        version = sorter and sorter.version, classifier.head.documents
        items = _untouched(classifier, classifier.objects.peek(slot, version) or [])
        if len(items) < count:
            items = rank(sorter, 2 * count)
            classifier.objects.keep(
                slot, version, items, sum(each.document.size + 500 for each in items) + 500
            )
        return items[:count]

    return _with_any_model(trainer, order, wait) or []


def alike(
    trainer: Trainer, count: int, skip: Collection[str] = (), *, file: str | None = None, wait: bool = True
) -> list[Item]:
    """About `count` uncategorised documents, in groups that are similar and get the same answer."""
    from ..engine.diagnostics.active_learning import similar_groups

    classifier = trainer.classifier

    def gather(sorter: Sorter | None) -> list[Item]:
        pool = _pool(classifier, sorter, _ENCODED_POOL, count + len(skip), file)
        items = _suggested(sorter, [each for each in pool if each.id not in skip])
        numbered: dict[frozenset[str], int] = {frozenset(): -1}
        kinds = np.array([numbered.setdefault(frozenset(each.suggested), len(numbered)) for each in items])
        grouped: list[Item] = []
        for group, rows in enumerate(similar_groups([each.document.text for each in items], kinds, _GROUP)):
            grouped += [items[row]._replace(group=group) for row in rows]
            if len(grouped) >= count:
                break
        return grouped

    return _with_any_model(trainer, gather, wait) or []


def _in_file(classifier: Classifier, file: str | None) -> Callable[[Stored], bool]:
    return RowTexts(classifier, [find_file(classifier.head, file)]).in_files if file else lambda _: True


def _with_any_model(trainer: Trainer, use: Callable[[Sorter | None], T], wait: bool) -> T | None:
    """Labelling goes on without a model, while there is none to be had. None if the pile is empty."""
    head = trainer.classifier.head
    if head.documents == head.categorised:
        return None
    if head.trainable and (wait or head.in_use):
        with suppress(Unavailable, Damaged):
            sorter = open_sorter(trainer, wait=wait)
            sorter.keep_vectors()
            # People who label together look at the same texts. Taking turns, they encode each once.
            with trainer.classifier.objects.lock_for((head.incarnation, "review")):
                return use(sorter)
    trainer.schedule()
    return use(None)


def _given(documents: Sequence[Stored]) -> list[Document]:
    return [Document(each.text, tokens=each.tokens, fields=each.fields) for each in documents]


def _suggested(sorter: Sorter | None, documents: Sequence[Stored]) -> list[Item]:
    if sorter is None:
        return [Item(document, [], []) for document in documents]
    results = sorter.answer(_given(documents), _SUGGESTIONS)
    return [
        Item(document, result.ranking, result.categories, tones=result.tones or None)
        for document, result in zip(documents, results, strict=True)
    ]


def _pool(
    classifier: Classifier, sorter: Sorter | None, size: int, least: int, file: str | None
) -> list[Stored]:
    """A window on the uncategorised documents, in a scrambled order, that slides on as labels are given."""
    window = classifier.reading(lambda: pile.draw(classifier, size, 10 * classifier.head.categorised, file))
    return sorted(affordable(sorter, window, _ENCODING_SECONDS, least), key=lambda each: each.number)


def _untouched(classifier: Classifier, items: Sequence[Item]) -> list[Item]:
    """Those whose document has not been labelled, edited or deleted since."""
    numbers = [each.document.number for each in items]
    now = {each.number: each for each in classifier.reading(lambda: list(Corpus(classifier).fetch(numbers)))}
    return [each for each in items if now.get(each.document.number) == each.document]


def _unchanged(classifier: Classifier, ref: ModelRef, rows: Sequence[int]) -> dict[int, Stored]:
    """By row of the model's audit, the documents that still are as the model learnt them."""
    then = load_audit(classifier, ref).documents[list(rows)].tolist()
    wanted = {number: (row, key) for row, (number, key) in zip(rows, then, strict=True)}
    return {
        wanted[each.number][0]: each
        for each in classifier.reading(lambda: list(Corpus(classifier).fetch(wanted)))
        if content_key(each.text_key, each.label) == wanted[each.number][1]
    }
