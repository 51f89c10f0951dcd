"""How many stored documents a request can have encoded without keeping its caller waiting."""

from bisect import bisect_right
from itertools import accumulate

from ..repository.classifier import Classifier
from ..repository.segments import Stored
from ..repository.vectors import StoredVectors
from .classifying import Sorter
from .training.learning import encoding_seconds


def affordable(
    classifier: Classifier, sorter: Sorter | None, documents: list[Stored], seconds: float, least: int = 1
) -> list[Stored]:
    """The first documents, up to so many seconds of those not yet encoded. So each request gets further."""
    if sorter is None or sorter.model.encoder is None:
        return documents
    texts = sorter.model.quotes.readable([each.text for each in documents])
    encoded = set(StoredVectors(classifier).known(sorter.model.encoder, texts))
    costs = accumulate(0 if text in encoded else encoding_seconds([text]) for text in texts)
    return documents[: max(bisect_right(list(costs), seconds), least)]
