"""How many texts a request can have encoded without keeping its caller waiting."""

from collections.abc import Iterator
from itertools import accumulate
from typing import TypeVar

from ..records.documents import Document
from ..repository.segments import Stored
from ..repository.vectors import StoredVectors
from .classifying import Sorter
from .training.learning import encoding_seconds

D = TypeVar("D", Document, Stored)


def affordable(sorter: Sorter | None, documents: list[D], seconds: float, least: int = 1) -> list[D]:
    """The first documents, up to so many seconds of those not yet encoded. So each request gets further."""
    if sorter is None:
        return documents
    spent = accumulate(_costs(sorter, [each.text for each in documents]))
    return documents[
        : max(next((at for at, total in enumerate(spent) if total > seconds), len(documents)), least)
    ]


def _costs(sorter: Sorter, texts: list[str]) -> Iterator[float]:
    from ..engine.text.passages import with_passages

    model, vectors = sorter.model, StoredVectors(sorter.classifier)
    if model.encoder:
        for text in model.quotes.readable(texts):
            pieces = with_passages(text) if model.encodes_passages else [text]
            yield encoding_seconds([*{*pieces}.difference(vectors.known(model.encoder, pieces))])
