"""What a new model has moved among the unlabelled rows, since a person last saw how they split."""

from collections import Counter
from contextlib import suppress

import numpy as np
from msgspec import Struct

from ...engine.arrays import Flags, Floats
from ...errors import Damaged, NotFound, Unavailable
from ...formats.jobs import present_shown
from ...records.split import Cause, Move, Movement
from ...repository.classifier import Classifier
from ...repository.head import ModelRef
from ...repository.sealing import get_sealed, seal
from .table import Table

_COMPARED_TEXTS = 3000
_LISTED_MOVES = 3


class _Shown(Struct):
    model: int
    changes: int
    final: bool
    guesses: dict[int, str | None]  # by a text's key, the identity of its first category


def compare_with_last_shown(
    classifier: Classifier, ref: ModelRef, table: Table, sample: Floats
) -> tuple[Movement | None, Flags]:
    """Also whether each text has moved. `sample` holds the rows that each stands for."""
    texts, moved = sample.nonzero()[0][:_COMPARED_TEXTS], np.zeros(len(sample), bool)
    text_of = dict(zip(table.rows.keys[texts].tolist(), texts.tolist(), strict=True))
    now = {
        key: next(iter(table.answers[table.answer_of[text]].categories), None)
        for key, text in text_of.items()
    }
    before = _exchange(classifier, _Shown(ref.number, ref.changes, ref.final, now))
    common = [key for key in now if key in before.guesses] if before else []
    if not before or not common:
        return None, moved

    def name(identity: str | None) -> str | None:
        return table.names.get(classifier.head.taxonomy.follow(identity) or "", identity)

    rows: Counter[tuple[str | None, str | None]] = Counter()
    for key in common:
        if (pair := (name(before.guesses[key]), name(now[key])))[0] != pair[1]:
            moved[text_of[key]] = True
            rows[pair] += int(table.rows.repeats[text_of[key]])
    scale = float(sample.sum() / table.rows.repeats[[text_of[key] for key in common]].sum())
    moves = [Move(old, new, round(count * scale)) for (old, new), count in rows.most_common(_LISTED_MOVES)]
    cause: Cause = "pile" if before.changes == ref.changes else "change" if before.final else "both"
    return Movement(cause, round(rows.total() * scale), scale > 1, moves), moved


def _exchange(classifier: Classifier, now: _Shown) -> _Shown | None:
    """Note what is being shown, and get what the model before it showed."""
    key, earlier = classifier.key("tmp", "split/shown"), []
    with suppress(NotFound, Damaged):
        earlier = get_sealed(classifier.store, key, list[_Shown], present_shown)
    before = [each for each in earlier if each.model != now.model][-1:]
    with suppress(Unavailable):  # the split is worth showing without it
        classifier.store.put(key, seal([*before, now]))
    return next(iter(before), None)
