"""What the model and the rules say of many texts. It is a cache: whatever is missing is worked out again."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..engine.arrays import Flags, Ints, places_in
from ..errors import Damaged, NotFound
from ..records.results import Reason, Verdict
from ..records.tones import Tone, TonePairs
from .classifier import Classifier
from .sealing import get_sealed, seal
from .segments import Numbers

# People's word on a text also holds under two more keys: with only the model's fields, and with none.
# A `stale` answer is an earlier model's, which serves until the present one has given its own.
ENTRY = np.dtype([("key", "<u8"), ("shared", "<u8"), ("bare", "<u8"), ("guess", "<u4"), ("stale", "?")])


class Guess(Struct, frozen=True, array_like=True):
    """An answer before people's word is applied to it. Its categories are identities."""

    verdict: Verdict
    categories: tuple[str, ...]
    reason: Reason | None
    tone: Tone | None = None
    tones: TonePairs = ()
    sure_of_group: bool = False
    non_answer: bool = False  # the text is one, whatever its answer


class Answers(Struct, frozen=True, dict=True):
    version: str = ""  # of the model, the rules and the categories' names
    guesses: list[Guess] = []
    packed: bytes = b""

    @cached_property
    def entries(self) -> NDArray[np.void]:
        """By rising key."""
        return np.frombuffer(self.packed, ENTRY)

    def find(self, keys: Numbers) -> Ints:
        return places_in(self.entries["key"], keys)

    def lacks(self, keys: Numbers, version: str) -> Flags:
        """Whether each of these texts has yet to be answered by that version."""
        is_stale = self.entries["stale"] | (version != self.version)
        lacking: Flags = np.append(is_stale, True)[self.find(keys)]
        return lacking

    def only(self, keys: Numbers) -> "Answers":
        return Answers(
            self.version, self.guesses, self.entries[places_in(keys, self.entries["key"]) >= 0].tobytes()
        )


def joined(version: str, parts: Sequence[Answers]) -> Answers:
    """Answers of other versions are stale. Where several parts have a text, a fresh answer stands."""
    guesses: dict[Guess, int] = {}
    arrays = [np.empty(0, ENTRY)]
    for part in parts:
        entries = part.entries.copy()
        places = np.array([guesses.setdefault(each, len(guesses)) for each in part.guesses], np.uint32)
        entries["guess"] = places[entries["guess"]]
        entries["stale"] |= part.version != version
        arrays.append(entries)
    entries = np.concatenate(arrays)
    entries = entries[entries["stale"].argsort(kind="stable")]
    _, firsts = np.unique(entries["key"], return_index=True)
    return Answers(version, list(guesses), entries[firsts].tobytes())


def load_answers(classifier: Classifier, key: str) -> Answers:
    with suppress(NotFound, Damaged):
        return get_sealed(classifier.store, key, Answers)
    return Answers()


def store_answers(classifier: Classifier, key: str, answers: Answers) -> None:
    classifier.store.put(key, seal(answers))
