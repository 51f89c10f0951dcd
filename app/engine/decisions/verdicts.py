"""From likelihoods to answers: which categories to give, and whether that is sure, unsure or none."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from ..arrays import Flags, Floats, Ints, best_columns
from ..rows import Rows

_CLEAR_LEAD = 0.2


class Refusal(IntEnum):
    """Why a document gets no category."""

    NOT_REFUSED = 0
    EMPTY = 1
    UNRECOGNISED = 2
    NO_MATCH = 3


class Opinions(NamedTuple):
    """What a model makes of some documents, before any threshold. Arrays are (documents, categories)."""

    likelihoods: Floats  # calibrated
    fit: Floats  # (documents,) how well each fits any category at all
    shown: Floats | None = None  # the algorithm's own likelihoods
    accepted: Flags | None = None  # the algorithm's own choice of categories
    strange: Flags | None = (
        None  # (documents,) so unlike the examples that held-out results say nothing of it
    )


class Answers(NamedTuple):
    ranking: Ints  # (documents, top) categories, best first
    likelihoods: Floats  # (documents, top)
    given: Rows  # (documents, categories) calibrated likelihoods of the categories given
    refusals: Ints  # (documents,)
    torn: Flags  # (documents,) near a coin flip, or strange, and so never sure

    @classmethod
    def join(cls, parts: Sequence["Answers"]) -> "Answers":
        rankings, likelihoods, given, refusals, torn = zip(*parts, strict=True)
        return cls(
            np.concatenate(rankings),
            np.concatenate(likelihoods),
            Rows.stack(given),
            np.concatenate(refusals),
            np.concatenate(torn),
        )

    def sure(self, sure_from: Floats) -> Flags:
        """Whether every category given reaches its threshold."""
        doubtful = self.given.with_values((self.given.values < sure_from[self.given.columns]).astype(float))
        sure: Flags = (doubtful.sums() == 0) & (self.refusals == 0) & ~self.torn
        return sure


class Thresholds(Struct, frozen=True):
    """Which categories a document is given."""

    match_from: float  # a lower fit means that it fits no category
    give_from: Floats | None  # (categories,) a further category is given from this likelihood; null for never

    def answer(self, opinions: Opinions, refusals: Ints, top: int) -> Answers:
        """`refusals` marks the documents already known to be empty or unrecognised."""
        likelihoods = opinions.likelihoods
        shown = likelihoods if opinions.shown is None else opinions.shown
        ranking = best_columns(shown, top)
        documents = np.arange(len(ranking))
        if opinions.accepted is None:
            given = np.zeros(shown.shape, bool) if self.give_from is None else likelihoods >= self.give_from
            given[documents, ranking[:, 0]] = True
            matches = opinions.fit >= self.match_from
        else:
            given = opinions.accepted.copy()
            matches = given.sum(axis=1) > 0
            refusals = np.where(matches & (refusals == Refusal.UNRECOGNISED), 0, refusals)
        refusals = np.where(matches | (refusals > 0), refusals, Refusal.NO_MATCH.value)
        given[refusals > 0] = False
        entries = given.ravel().nonzero()[0]
        width = given.shape[1]
        starts = entries.searchsorted(np.arange(0, given.size + 1, width))
        chosen = Rows(starts, entries % width, likelihoods.ravel()[entries], width)
        torn = self._torn(likelihoods, given)
        if opinions.strange is not None:
            torn |= opinions.strange
        return Answers(ranking, shown[documents[:, None], ranking], chosen, refusals, torn)

    def _torn(self, likelihoods: Floats, given: Flags) -> Flags:
        """Whether the alternative is almost as likely: another category or, with several, leaving one out."""
        if self.give_from is None:
            close = likelihoods > likelihoods.max(axis=1, keepdims=True) - _CLEAR_LEAD
            torn: Flags = close.sum(axis=1) > 1
        else:
            torn = (given & (likelihoods < (1 + _CLEAR_LEAD) / 2)).sum(axis=1) > 0
        return torn
