"""Which texts have been deleted lately, so that an upload or sorted file which still has one is not shown."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from ..errors import Damaged, NotFound
from ..records.ids import new_id
from .classifier import Classifier
from .corpus import Corpus
from .fingerprints import as_array
from .sealing import get_sealed, seal
from .segments import Numbers

FOLDER = "erased/"
EVERY_TEXT = b""  # a note without keys


def note_erased(classifier: Classifier, text_keys: Iterable[int] | None) -> None:
    """Before the change is committed. None stands for every text. The note lasts as long as uploads do."""
    key = classifier.key("tmp", f"{FOLDER}{classifier.head.revision}-{new_id()}")
    classifier.store.put(key, seal(EVERY_TEXT if text_keys is None else as_array(text_keys).tobytes()))


def any_erased(classifier: Classifier, since: int, text_keys: Iterable[Iterable[int]]) -> bool:
    """Whether one of these texts has gone since a revision. They come in batches, read only if need be."""
    erased = _erased(classifier, since)
    return erased is None or (bool(erased) and any(not erased.isdisjoint(batch) for batch in text_keys))


def erased_among(classifier: Classifier, since: int, text_keys: Numbers) -> "np.typing.NDArray[np.bool_]":
    erased = _erased(classifier, since)
    return np.ones(len(text_keys), bool) if erased is None else np.isin(text_keys, as_array(erased))


def _erased(classifier: Classifier, since: int) -> set[int] | None:
    """None stands for every text."""
    prefix, erased = classifier.key("tmp", FOLDER), set[int]()
    for entry in classifier.store.list(prefix):
        if int(entry.key.removeprefix(prefix).partition("-")[0]) >= since:
            note = EVERY_TEXT  # unless it can be read
            with suppress(Damaged, NotFound):
                note = get_sealed(classifier.store, entry.key, bytes)
            if note == EVERY_TEXT:
                return None
            erased.update(np.frombuffer(note, np.uint64).tolist())
    return erased - Corpus(classifier).find(erased).keys()  # put back, or stored more than once
