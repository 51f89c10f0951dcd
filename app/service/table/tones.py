"""Counting rows by the pair of a category, or a group, and its tone."""

from collections.abc import Mapping

import numpy as np

from ...engine.arrays import Floats
from ...engine.diagnostics.prevalence import Counts
from ...records.documents import Label
from ...records.tones import TONES, Tone, Tones, followed
from ...repository.head import Head
from .columns import Columns, Places, Placing
from .coverage import Domain
from .table import Answer, Table


class ToneColumns(Columns[tuple[str, Tone]]):
    """Each category or group has four columns side by side, in the order of `TONES`."""

    def __init__(self, head: Head, table: Table, subject_of: Mapping[str, str]) -> None:
        """Categories that `subject_of` puts together share one tone."""
        super().__init__(head, table, {})
        self._subject_of = subject_of
        self.keys = [(subject, tone) for subject in dict.fromkeys(subject_of.values()) for tone in TONES]
        self._pairs = {key: at for at, key in enumerate(self.keys)}

    def place(self, answer: Answer) -> Placing:
        if len(answer.tones) < len(answer.categories):  # it is the answer of a model that gave no tones
            return Placing(frozenset(), None)
        given = self._toned(answer.categories, dict(answer.tones))
        if answer.are_tones_known:
            return Placing(given, answer.standing, given, given, given)
        most = self._toned(answer.label, {}) if answer.is_known else None
        return Placing(given, answer.standing, most=most)

    def in_frame(self, domain: Domain, at: int) -> Places:
        taxonomy, label = self._head.taxonomy, domain.labels[at]
        living, tones = taxonomy.living(label), dict(domain.tones[at]) if at < len(domain.tones) else {}
        return self._toned(living, taxonomy.living_tones(tones, living)) if label else frozenset()

    def _toned(self, label: Label, tones: Tones) -> Places:
        """A category whose tone is not known may have any."""
        known = followed(((each, tones[each]) for each in label if each in tones), self._subject_of.get)
        unknown = (self._subject_of.get(each) for each in label if each not in tones)
        pairs = [*known.items(), *((subject, tone) for subject in unknown if subject for tone in TONES)]
        return frozenset(map(self._pairs.__getitem__, pairs)) or frozenset([self.size - 1])


def adding_up(tones: Counts, totals: Floats) -> Counts:
    """The counts of `ToneColumns`, with each four scaled to their own entry of `totals`."""
    value, low, high = (each[:, :-1].reshape(len(each), -1, len(TONES)) for each in tones)
    weights = value + 1e-9  # (subgroups, categories, tones)
    value = weights / weights.sum(axis=2, keepdims=True) * totals[:, None]
    scaled = value, np.minimum(low, value), np.maximum(high, value)
    return Counts(*(each.reshape(len(each), -1) for each in scaled))
