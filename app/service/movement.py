"""What a new model has moved in the pile, since a person last saw how it splits."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

from msgspec import Struct

from ..errors import Damaged, NotFound, Unavailable
from ..records.split import Cause, Move, Movement
from ..repository.classifier import Classifier
from ..repository.head import ModelRef
from ..repository.sealing import get_sealed, seal

_LISTED_MOVES = 3


class _Shown(Struct):
    model: int
    changes: int
    final: bool
    guesses: dict[int, str | None]  # by a document's number, the identity of its first category


def compare_with_last_shown(
    classifier: Classifier, ref: ModelRef, guesses: Mapping[int, str | None]
) -> tuple[Movement | None, set[int]]:
    """Also the numbers of the documents that moved. `guesses` names a category for each of a sample."""
    head, taxonomy = classifier.head, classifier.head.taxonomy
    identities = {name: identity for identity, (name, _) in taxonomy.wording().items()}
    now = {number: name and identities[name] for number, name in guesses.items()}
    before = _exchange(classifier, _Shown(ref.number, ref.changes, ref.final, now))
    common = [number for number in now if number in before.guesses] if before else []
    if not before or not common:
        return None, set()

    def name(identity: str | None) -> str | None:
        present = taxonomy.follow(identity)
        return taxonomy.categories[present].name if present else identity

    pairs = {number: (name(before.guesses[number]), guesses[number]) for number in common}
    moved = {number for number, (old, new) in pairs.items() if old != new}
    largest = Counter(pairs[number] for number in sorted(moved)).most_common(_LISTED_MOVES)
    scale = head.uncategorised / len(common)
    moves = [Move(old, new, round(count * scale)) for (old, new), count in largest]
    cause: Cause = "pile" if before.changes == ref.changes else "change" if before.final else "both"
    return Movement(cause, round(len(moved) * scale), scale > 1, moves), moved


def _exchange(classifier: Classifier, now: _Shown) -> _Shown | None:
    """Note what is being shown, and get what the model before it showed."""
    key, earlier = classifier.key("tmp", "split/shown"), []
    with suppress(NotFound, Damaged):
        earlier = get_sealed(classifier.store, key, list[_Shown])
    before = [each for each in earlier if each.model != now.model][-1:]
    with suppress(Unavailable):  # the split is worth showing without it
        classifier.store.put(key, seal([*before, now]))
    return next(iter(before), None)
