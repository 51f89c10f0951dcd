"""One training: from the stored documents to published models."""

import time
from collections.abc import Sequence
from itertools import count
from typing import TYPE_CHECKING

from ...errors import Damaged
from ...jobs import state as jobs
from ...jobs.leases import Lease, Suspend
from ...records.documents import ready_tokens
from ...records.downloads import Download
from ...repository import models
from ...repository.classifier import Classifier
from ..encoders import Encoders
from .supply import Supply

if TYPE_CHECKING:
    from ...engine.encoders import Embeddings
    from ...engine.training.conclusion import Trained
    from ...repository.segments import Stored

QUICK_SECONDS = 2.5  # how long an answer may wait for a training
_ENCODED_CHARACTERS_A_SECOND = 40_000
_ENCODED_CHARACTERS_A_TEXT = 700  # the encoder reads only the beginning


def learn(classifier: Classifier, encoders: Encoders, lease: Lease, *, hurried: bool = False) -> None:
    """Train on the documents as they are now. A hurried caller leaves long encoding to the background."""
    from ...engine.examples import Examples, TrainingSet
    from ...engine.training.pipeline import train
    from ...repository.vectors import StoredVectors

    head = classifier.refresh()
    if head.trained or not head.trainable:
        return
    started, encoding_seconds = time.monotonic(), 0.0
    documents, pile = _read_documents(classifier)
    if classifier.loss:  # the last model knows more than one learnt from the rest
        raise Damaged(f"{classifier.loss} Restore it from a backup, or run “sortwell check --repair”.")
    tokens = ready_tokens(documents)
    names = [head.taxonomy.names(each.category_ids) for each in documents]
    sampled = [each.sampled for each in documents]
    examples = Examples([each.text for each in documents], names, tokens, sampled)
    descriptions = {each.name: each.description for each in head.taxonomy.categories.values()}
    given = TrainingSet(examples, descriptions, pile)
    unpublished: list[Trained] = []

    def publish() -> None:
        seconds = time.monotonic() - started - encoding_seconds
        while unpublished:
            trained = supply.noted(unpublished.pop())
            models.publish(classifier, trained, documents, head, seconds, lease.confirm, (*supply.missed,))

    def announce_delay(download: Download | None = None) -> None:
        publish()  # the quick model answers meanwhile
        classifier.refresh()  # which ends the work if the classifier has been deleted
        lease.confirm(task=jobs.Train(head.changes, encoding=True, download=download))

    supply = Supply(encoders, lease, announce_delay, hurried=hurried)
    shards = count()

    def before_shard(name: str, left: Sequence[str]) -> None:
        advanced = next(shards) > 0  # a runner that handed on without advancing would do so for ever
        characters = sum(min(len(text), _ENCODED_CHARACTERS_A_TEXT) + 30 for text in left)
        seconds = encoding_seconds + characters / _ENCODED_CHARACTERS_A_SECOND
        if seconds > QUICK_SECONDS:
            announce_delay()
            if (hurried and classifier.head.latest) or (advanced and lease.out_of_time):
                raise Suspend

    stored_vectors = StoredVectors(classifier)

    def encode(name: str, texts: Sequence[str]) -> "Embeddings":
        nonlocal encoding_seconds
        before = time.monotonic()
        try:
            supply.obtain(name)
            return stored_vectors.of(name, texts, encoders.encode, before_shard)
        finally:
            encoding_seconds += time.monotonic() - before

    for trained in train(given, head.settings, encode, lease.advance):
        unpublished[:] = [trained]
        if lease.job.id == jobs.INTERIM:
            break
        if not trained.final and not head.latest and time.monotonic() - started > QUICK_SECONDS:
            publish()
    publish()


def _read_documents(classifier: Classifier) -> tuple[list["Stored"], list[str]]:
    """The examples, with those of "none", and the texts of the pile."""
    from ...repository.corpus import Corpus

    examples, pile = [], []
    for document in Corpus(classifier).documents():
        if document.category_ids or document.none:
            examples.append(document)
        elif classifier.head.settings.reads_meaning:
            pile.append(document.text)
    return examples, pile
