"""Taking the text out of many loose documents, which can outlast a runner. The store keeps what is done."""

import time
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ...ingest.batches import Reading
from ...ingest.documents.reading import DocumentReading, Extracted
from ...jobs.leases import Lease, Suspend
from ...repository.classifier import Classifier
from ...repository.sealing import get_sealed, seal

_SHARD_SECONDS = 10.0  # of work, which is what a dead runner loses
_SHARD_CHARACTERS = 8_000_000


def extract_ahead(classifier: Classifier, readings: Sequence[Reading], lease: Lease, share: float) -> None:
    """Go on from the job's checkpoint, as this share of its progress. Afterwards reading them is quick."""
    reading = readings[-1]
    if not isinstance(reading, DocumentReading):
        return

    def key(start: int, stop: int) -> str:
        return classifier.key("tmp", f"extracted/{lease.job.id}/{start}-{stop}")

    def stored() -> Iterator[Extracted]:
        for start, stop in pairwise(lease.job.checkpoints):
            yield from get_sealed(classifier.store, key(start, stop), list[Extracted])

    while (start := lease.job.checkpoints[-1]) < len(reading):
        shard = _shard(reading.extract(start))
        stop = start + len(shard)
        classifier.store.put(key(start, stop), seal(shard))
        lease.advance(share * stop / len(reading))
        lease.confirm(checkpoints=(*lease.job.checkpoints, stop), attempts=0)
        if lease.out_of_time:
            raise Suspend
    reading.texts = stored


def _shard(texts: Iterator[Extracted]) -> list[Extracted]:
    shard, characters, end = [], 0, time.monotonic() + _SHARD_SECONDS
    for extracted in texts:
        shard.append(extracted)
        characters += len(extracted.text)
        if characters >= _SHARD_CHARACTERS or time.monotonic() >= end:
            break
    return shard
