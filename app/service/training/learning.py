"""One training: from the stored documents to published models."""

import dataclasses
import time
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ...errors import Damaged
from ...jobs import state as jobs
from ...jobs.leases import Lease, Suspend
from ...records.downloads import Download
from ...repository import models
from ...repository.classifier import Classifier
from ...repository.head import Head
from ..encoders import Encoders
from ..rules.tallies import recheck_rules
from .encoder_loading import EncoderLoader

if TYPE_CHECKING:
    from ...engine.encoders import Embeddings
    from ...engine.training.conclusion import Trained

QUICK_SECONDS = 2.5  # how long an answer may wait for a training
_ENCODED_CHARACTERS_A_SECOND = 40_000
_ENCODED_CHARACTERS_A_TEXT = 700  # the encoder reads only the beginning
_FEW_CHARACTERS = 100_000  # of examples, which are encoded in about that time


def learn(classifier: Classifier, encoders: Encoders, lease: Lease, *, hurried: bool = False) -> None:
    """Train on the documents as they are now. A hurried caller leaves long encoding to the background."""
    head = classifier.refresh()
    if head.trainable and not head.trained:
        _Training(classifier, encoders, lease, hurried=hurried).run()


def encoding_seconds(texts: Sequence[str]) -> float:
    """An estimate."""
    return (
        sum(min(len(text), _ENCODED_CHARACTERS_A_TEXT) + 30 for text in texts) / _ENCODED_CHARACTERS_A_SECOND
    )


def leans_on_pile(head: Head) -> bool:
    """Its examples are so few that their words alone would make a poor quick model."""
    return bool(head.uncategorised) and head.learns_from_pile and head.characters <= _FEW_CHARACTERS


class _Training:
    def __init__(self, classifier: Classifier, encoders: Encoders, lease: Lease, *, hurried: bool) -> None:
        from ...repository.vectors import StoredVectors
        from .material import read_material

        self._classifier, self._encoders, self._lease, self._hurried = classifier, encoders, lease, hurried
        self._head, self._started = classifier.head, time.monotonic()
        self._documents, self._given = read_material(classifier)
        if classifier.loss:  # the last model knows more than one learnt from the rest
            raise Damaged(f"{classifier.loss} Restore it from a backup, or run “sortwell check --repair”.")
        recheck_rules(classifier, self._documents)
        self._vectors = StoredVectors(classifier)
        self._loader = EncoderLoader(encoders, lease, hurried=hurried)
        self._unpublished: Trained | None = None
        self._encoding_seconds, self._shards = 0.0, 0

    def run(self) -> None:
        from ...engine.training.pipeline import train

        head = self._head
        for trained in train(self._given, head.settings, self._encode, self._lease.advance):
            self._unpublished = trained
            is_awaited = not head.latest and time.monotonic() - self._started > QUICK_SECONDS
            if is_awaited and not (trained.final or leans_on_pile(head)):
                self._publish()
        self._publish()

    def _encode(self, name: str, texts: Sequence[str]) -> "Embeddings":
        before = time.monotonic()
        try:
            self._loader.obtain(name, self._announce_delay)
            return self._vectors.of(name, texts, self._encoders.encode, self._before_shard)
        finally:
            self._encoding_seconds += time.monotonic() - before

    def _before_shard(self, name: str, left: Sequence[str]) -> None:
        self._shards += 1
        if self._encoding_seconds + encoding_seconds(left) <= QUICK_SECONDS:
            return
        if leans_on_pile(self._head):
            latest = self._classifier.head.latest
            answered = latest is not None and latest.changes >= self._head.changes
            self._unpublished = None if answered else self._stand_in(name)
        self._announce_delay()
        advanced = self._shards > 1  # a runner that handed on without advancing would do so for ever
        if (self._hurried and self._classifier.head.latest) or (advanced and self._lease.out_of_time):
            raise Suspend

    def _stand_in(self, encoder: str) -> "Trained":
        """A quick model: from the names, the examples, and as much of the pile as is encoded already."""
        from ...engine.text.passages import with_passages
        from ...engine.training.pipeline import train

        pile = self._vectors.known(encoder, self._given.pile)
        if self._head.reads_passages:
            pieces = zip(pile, map(with_passages, pile), strict=True)
            pile = [text for text, own in pieces if self._vectors.known(encoder, own) == own]
        given = dataclasses.replace(self._given, pile=pile)
        settings = replace(self._head.settings, algorithm="semantic", encoder=encoder)
        *_, trained = train(given, settings, partial(self._vectors.of, encode=self._encoders.encode))
        reason = "This is a quick model, which answers while Sortwell reads the texts that have no category."
        return dataclasses.replace(trained.explained(reason), final=False)

    def _announce_delay(self, download: Download | None = None) -> None:
        self._publish()  # the quick model answers meanwhile
        self._classifier.refresh()  # which ends the work if the classifier has been deleted
        self._lease.confirm(task=jobs.Train(self._head.changes, encoding=True, download=download))

    def _publish(self) -> None:
        trained, self._unpublished = self._unpublished, None
        if trained:
            models.publish(
                self._classifier,
                self._loader.noted(trained),
                self._documents,
                self._head,
                time.monotonic() - self._started - self._encoding_seconds,
                self._lease.confirm,
                tuple(self._loader.missed),
            )
