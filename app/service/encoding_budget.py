"""How many texts a request can have encoded without keeping its caller waiting."""

from bisect import bisect_right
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
    if sorter is None or sorter.model.encoder is None:
        return documents
    texts = sorter.model.quotes.readable([each.text for each in documents])
    encoded = set(StoredVectors(sorter.classifier).known(sorter.model.encoder, texts))
    costs = accumulate(0 if text in encoded else encoding_seconds([text]) for text in texts)
    return documents[: max(bisect_right(list(costs), seconds), least)]
