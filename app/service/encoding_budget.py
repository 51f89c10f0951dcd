"""How many texts a request can have encoded without keeping its caller waiting."""

from itertools import accumulate, takewhile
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
    from ..engine.text.passages import with_passages

    texts = sorter.model.quotes.readable([each.text for each in documents])
    vectors, encoder, reads_passages = (
        StoredVectors(sorter.classifier),
        sorter.model.encoder,
        sorter.model.encodes_passages,
    )

    def cost(text: str) -> float:
        pieces = with_passages(text) if reads_passages else [text]
        return encoding_seconds([*{*pieces}.difference(vectors.known(encoder, pieces))])

    within = takewhile(lambda spent: spent <= seconds, accumulate(map(cost, texts)))
    return documents[: max(len(list(within)), least)]
