"""Showing how the model in use splits the pile."""

from collections.abc import Sequence
from functools import partial

from ..records.documents import Document
from ..records.results import Result
from ..records.split import Guess, Part, Split
from ..repository.classifier import Classifier
from ..repository.head import Head
from ..repository.segments import Stored
from ..repository.vectors import StoredVectors
from .advice import needs_description
from .affording import affordable
from .classifying import Sorter, open_sorter
from .movement import compare_with_last_shown
from .pile import draw
from .training.trainer import Trainer
from .versions import version_of

_COUNTED = 3000  # texts at most; a larger pile is estimated from a sample
_WORTH_ENCODING = 1000  # give each share within about three points
_ENCODING_SECONDS = 1.0  # in one request; the sample grows with the next
_SHOWN_TEXTS = 4
_SHOWN_CHARACTERS = 500
_RANKED = 6


def split_pile(trainer: Trainer, *, wait: bool = True) -> Split:
    classifier, sorter = trainer.classifier, open_sorter(trainer, wait=wait)
    return classifier.objects.get(
        (classifier.head.incarnation, "split"),
        (classifier.head.revision, sorter.ref.key),
        lambda: _split(classifier, sorter),
        lambda split: 2 * _SHOWN_TEXTS * _SHOWN_CHARACTERS * (len(split.categories) + 1),
    )


def _split(classifier: Classifier, sorter: Sorter) -> Split:
    drawn = classifier.reading(lambda: draw(classifier, _COUNTED))
    sample = affordable(classifier, sorter, drawn, _ENCODING_SECONDS)
    if len(sample) < len(drawn):
        sample = sample[:_WORTH_ENCODING]
    sorter.encode = partial(StoredVectors(classifier).of, encode=sorter.encode)
    documents = [Document(each.text, tokens=each.tokens, fields=each.fields) for each in sample]
    head, results = classifier.head, sorter.answer(documents, _RANKED)
    firsts = {
        each.number: next(iter(result.categories), None) for each, result in zip(sample, results, strict=True)
    }
    movement, moved = compare_with_last_shown(classifier, sorter.ref, firsts)
    members: dict[str | None, list[int]] = {}
    for row, result in enumerate(results):
        for name in (*result.categories,) or (None,):
            members.setdefault(name, []).append(row)
    scale = head.uncategorised / max(len(sample), 1)

    def part(name: str | None) -> Part:
        rows = members.get(name, [])
        texts = [_guess(sample[row], results[row], moved) for row in _shown(rows, results)]
        return _part(head, name, round(len(rows) * scale), texts)

    return Split(
        pile=head.uncategorised,
        sampled=len(sample),
        categories=[part(name) for name in head.categories],
        none=part(None),
        moved=movement,
        model=sorter.ref.number,
        final=sorter.ref.final,
        pending=head.changes - sorter.ref.changes,
    )


def _shown(rows: list[int], results: Sequence[Result]) -> list[int]:
    """Half from the clearest quarter, and half as they come. The sample's order keeps them in view."""
    likelihoods = {row: max((each.likelihood for each in results[row].ranking), default=0) for row in rows}
    clear = sorted(sorted(rows, key=lambda row: -likelihoods[row])[: len(rows) // 4])
    return list(dict.fromkeys([*clear[: _SHOWN_TEXTS // 2], *rows]))[:_SHOWN_TEXTS]


def _guess(document: Stored, result: Result, moved: set[int]) -> Guess:
    return Guess(
        id=document.id,
        text=document.text[:_SHOWN_CHARACTERS],
        version=str(version_of(document.text, document.label, document.fields)),
        categories=result.categories,
        alternatives=[each.id for each in result.ranking if each.id not in result.categories],
        moved=document.number in moved,
    )


def _part(head: Head, name: str | None, documents: int, texts: list[Guess]) -> Part:
    share = documents / max(head.uncategorised, 1)
    if name is None:
        return Part(id=None, examples=head.none, documents=documents, share=share, texts=texts)
    category = head.taxonomy.categories[head.taxonomy.named(name) or ""]
    return Part(
        id=name,
        description=category.description,
        needs_description=needs_description(head, category),
        examples=category.documents,
        documents=documents,
        share=share,
        texts=texts,
    )
