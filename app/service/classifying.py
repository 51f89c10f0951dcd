"""Classifying documents with a stored model."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

import msgspec
from xxhash import xxh3_64_hexdigest

from ..records.documents import Document
from ..records.fields import check_fields
from ..records.results import Mention, Result, Similar
from ..repository.classifier import Classifier
from ..repository.corpus import Corpus
from ..repository.head import ModelRef
from ..repository.models import load_audit, load_model
from ..repository.votes import stored_votes
from .answering import Answerer, People, conceal_source
from .batching import Batcher
from .documents import check_length
from .encoders import Encoders
from .rules.editing import open_rulebook
from .training.trainer import Trainer

if TYPE_CHECKING:
    from ..engine.encoders import Encode
    from ..repository.vectors import StoredVectors

_SIMILAR = 3
_SIMILAR_CHARACTERS = 600
_BATCHED_CHARACTERS = 20_000  # a longer text would keep the others in its batch waiting


class Sorter:
    """One stored model on the answering path, for as long as a request or a batch needs it."""

    def __init__(self, classifier: Classifier, ref: ModelRef, encoders: Encoders) -> None:
        self.ref = ref
        self.model = load_model(classifier, ref)
        self.encode: Encode = encoders.encode
        self.classifier, self._encoders = classifier, encoders
        self._vectors: StoredVectors | None = None
        self.people = People(partial(stored_votes, classifier), ref.disagreement, ref.fields)

    @cached_property
    def version(self) -> str:
        """A digest of all that its guesses depend on."""
        head, taxonomy = self.classifier.head, self.classifier.head.taxonomy
        parts = self.ref.key, head.memory.rules, sorted(taxonomy.categories), taxonomy.successors
        return xxh3_64_hexdigest(msgspec.json.encode([*parts, *sorted(taxonomy.groups_by_identity.items())]))

    def keep_vectors(self, shelf: int | None = None) -> None:
        """For stored texts, so that none is encoded twice."""
        from ..repository.vectors import StoredVectors

        if self._vectors is None or self._vectors.shelf != shelf:
            self._vectors = StoredVectors(self.classifier, shelf)
            self.encode = partial(self._vectors.of, encode=self._encoders.encode)

    def answer(
        self,
        documents: Sequence[Document],
        top: int | None,
        *,
        people: bool = False,
        explain: bool = False,
        mentions: bool = False,
    ) -> list[Result]:
        """With `people`, a result says if it comes from a person or a rule. `mentions` can take long."""
        results = self._answerer().answer(documents, top, explain=explain, mentions=mentions)
        return self._signed(results, people=people)

    def guess(self, documents: Sequence[Document], top: int | None) -> list[Result]:
        """The first half of `answer`: what the rules and the model say."""
        return self._answerer().guess(documents, top)

    def finish(
        self, documents: Sequence[Document], guesses: list[Result], *, people: bool, mentions: bool
    ) -> list[Result]:
        """The second half, which changes the guesses in place."""
        answerer = self._answerer()
        answerer.follow_people(documents, guesses)
        if mentions:
            answerer.add_missing_mentions(documents, guesses)
        return self._signed(guesses, people=people)

    def mentions(self, texts: Sequence[str], category: str) -> list[list[Mention]]:
        """For each text, the passages that are about the category."""
        return self._answerer().mentions(texts, [[category]] * len(texts))

    def answer_one(self, document: Document, top: int, *, people: bool) -> Result:
        """Requests that come together share a pass of the words' model, which costs hardly more than one."""
        answer, head = partial(self.answer, top=top, people=people, mentions=True), self.classifier.head
        if self.model.encoder or len(document.text) > _BATCHED_CHARACTERS:
            return answer([document])[0]
        slot, version = (head.incarnation, "batcher", top, people), (head.revision, self.ref.key)
        batcher: Batcher[Document, Result] = self.classifier.objects.get(
            slot, version, Batcher, lambda _: 1000
        )
        return batcher.ask(document, answer)

    def _answerer(self) -> Answerer:
        renamed = self.classifier.head.renamed(self.ref, self.model.categories)
        groups = self.classifier.head.taxonomy.groups
        return Answerer(self.model, self.encode, renamed, self.people, open_rulebook(self.classifier), groups)

    def _signed(self, results: list[Result], *, people: bool) -> list[Result]:
        number, pending = self.ref.number, self.classifier.head.changes - self.ref.changes
        for result in results:
            result.model, result.pending = number, pending
            if not people:
                conceal_source(result)
        return results


def open_sorter(trainer: Trainer, *, wait: bool = True) -> Sorter:
    sorter = trainer.with_model(lambda ref: Sorter(trainer.classifier, ref, trainer.encoders), wait=wait)
    if sorter.model.encoder:  # to fail for every text alike, not only for those that the words leave open
        trainer.load_encoder(sorter.model.encoder)
    return sorter


def classify(
    trainer: Trainer,
    documents: Sequence[Document],
    *,
    top: int = 5,
    wait: bool = True,
    explain: bool = False,
    people: bool = True,
    examples: bool = True,
    mentions: bool = True,
) -> list[Result]:
    """`people` adds whose word an answer is. `examples` adds similar ones to an explanation."""
    for document in documents:
        check_length(document.text)
        if document.fields:
            check_fields(document.fields)
    sorter = open_sorter(trainer, wait=wait)
    if len(documents) == 1 and not explain:
        return [sorter.answer_one(documents[0], top, people=people)]
    results = sorter.answer(documents, top, people=people, explain=explain, mentions=mentions)
    for document, result in zip(documents, results, strict=True) if explain and examples else ():
        result.similar = _similar(trainer, document.text, wait) if result.reason in (None, "no_match") else []
    return results


def _similar(trainer: Trainer, text: str, wait: bool) -> list[Similar]:
    """Looked up among the documents as they are now, so that a deleted one is never shown."""
    classifier = trainer.classifier
    if not classifier.head.trainable:  # a shared model came without them
        return []

    def nearest(ref: ModelRef) -> dict[int, float]:
        audit, rows = load_audit(classifier, ref)
        found = audit.similar(load_model(classifier, ref), text, trainer.encoders.encode, 3 * _SIMILAR)
        return {int(rows[row, 0]): score for row, score in found}

    similarity = trainer.with_findings(nearest, wait=wait)
    documents = classifier.reading(lambda: list(Corpus(classifier).fetch(similarity)))
    names = classifier.head.taxonomy.names
    documents.sort(key=lambda document: -similarity[document.number])
    return [
        Similar(
            each.id, each.text[:_SIMILAR_CHARACTERS], list(names(each.category_ids)), similarity[each.number]
        )
        for each in documents[:_SIMILAR]
    ]
