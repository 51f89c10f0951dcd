"""From likelihoods to answers: which categories to give, and whether that is sure, unsure or none."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from ..arrays import Flags, Floats, Ints, best_columns
from ..rows import Rows

_CLEAR_LEAD = 0.2  # over the alternative; a low target must not make a coin flip sure
_WORTH_CHECKING = 0.15  # the likelihood of a further category that was not given


class Refusal(IntEnum):
    """Why a document gets no category."""

    NOT_REFUSED = 0
    EMPTY = 1
    UNRECOGNISED = 2
    NO_MATCH = 3
    NON_ANSWER = 4


class Encoded(NamedTuple):
    """What an encoder made of the documents that it read."""

    rows: Ints
    vectors: Ints  # (rows, dimensions), quantised
    nearest: Floats  # (rows,) similarity to the nearest examples
    named: Floats  # (rows,) similarity to the nearest name


class Predictions(NamedTuple):
    """What a model makes of some documents, before any threshold. Arrays are (documents, categories)."""

    likelihoods: Floats  # calibrated
    fit: Floats  # (documents,) the best score
    refusals: Ints  # (documents,) which are empty or unrecognised
    shown: Floats | None = None  # the algorithm's own likelihoods
    accepted: Flags | None = None  # the algorithm's own choice of categories
    encoded: Encoded | None = None
    by_words: Floats | None = None  # the likelihoods of the words alone, if the model reads more
    settled: Flags | None = None  # (documents,) which the words answered without the encoder

    def part(self, rows: slice | Ints) -> "Predictions":
        """Without what an encoder made of them."""
        arrays = self._replace(encoded=None)
        return Predictions._make(each[rows] if isinstance(each, np.ndarray) else None for each in arrays)

    def without(self, unknowns: Rows | None) -> "Predictions":
        """With no prediction where nobody knows the truth, so that it counts as neither right nor wrong."""
        if unknowns is None:
            return self
        is_known = unknowns.to_dense() == 0
        return self._replace(
            likelihoods=self.likelihoods * is_known,
            shown=None if self.shown is None else self.shown * is_known,
            accepted=None if self.accepted is None else self.accepted & is_known,
        )


class Standing(NamedTuple):
    """How each document stands to the texts that the classifier is about."""

    in_scope: Flags
    familiarity: Floats  # held-out results say little of a document for which this is low
    seen: Flags | None = None  # it is among the examples, if the model tells those apart
    rest: int | None = None  # the category for whatever is out of scope, such as "Other"


class SureRule(Struct, frozen=True):
    """What it takes for an answer to be right as often as one target asks."""

    target_precision: float
    likelihood_from: Floats  # (categories,)
    familiarity_from: float
    seen_from: Floats | None = None  # (categories,) in place of `likelihood_from`, for a seen text
    whole_from: float | None = None  # with several categories a document, the least `Decisions.whole`


class Decisions(NamedTuple):
    ranking: Ints  # (documents, top) categories, best first
    likelihoods: Floats  # (documents, top)
    given: Rows  # (documents, categories) calibrated likelihoods of the categories given
    withheld: Rows  # with several categories a document: those not given that may yet apply
    refusals: Ints  # (documents,)
    familiarity: Floats  # (documents,)
    ambiguous: Flags  # for each entry of `given`: near a coin flip, and so never sure
    seen: Flags  # (documents,)
    whole: (
        Floats  # (documents,) with several categories a document: the likelihood that none is wrong or missed
    )
    least_certain: Ints  # (documents,) the category, given or not, that lowers `whole` most
    of_group: Floats  # (documents,) the likelihood of the best category's group, if groups were given

    @classmethod
    def join(cls, parts: Sequence["Decisions"]) -> "Decisions":
        columns: list[Any] = [
            Rows.stack(each) if isinstance(each[0], Rows) else np.concatenate(each)
            for each in zip(*parts, strict=True)
        ]
        return cls(*columns)

    def sure_categories(self, rule: SureRule) -> Flags:
        """For each entry of `given`."""
        is_familiar = (self.familiarity >= rule.familiarity_from).repeat(self.given.lengths)
        least = rule.likelihood_from[self.given.columns]
        if rule.seen_from is not None:
            least = np.where(self.seen[self.given.owners], rule.seen_from[self.given.columns], least)
        sure: Flags = (self.given.values >= least) & is_familiar & ~self.ambiguous
        return sure

    def sure(self, rule: SureRule) -> Flags:
        """Whether a document has categories, and each of them is sure."""
        doubtful = self.given.with_values((~self.sure_categories(rule)).astype(np.float32))
        sure: Flags = (doubtful.sums() == 0) & (self.refusals == 0)
        return sure if rule.whole_from is None else sure & (self.whole >= rule.whole_from)

    def wholly_right(self, truth: Rows, multi_label: bool) -> Flags:
        """Whether a document has all its categories and no other."""
        given = self.given
        hits = given.with_values(truth.has(given.owners, given.columns).astype(np.float32)).sums()
        return np.asarray((hits == given.lengths) & (hits >= (truth.lengths if multi_label else 1)))


def decide(
    predictions: Predictions,
    standing: Standing,
    give_from: Floats | None,
    top: int,
    group_of: Ints | None = None,
) -> Decisions:
    """For each category, `give_from` is the likelihood from which it is given beside the best one.

    `group_of` is the number of its group.
    """
    if standing.rest is not None and predictions.shown is None:
        predictions, standing = _with_strays_as_rest(predictions, standing, standing.rest)
    likelihoods, refusals = predictions.likelihoods, predictions.refusals
    shown = likelihoods if predictions.shown is None else predictions.shown
    ranking = best_columns(shown, top)
    documents = np.arange(len(ranking))
    if predictions.accepted is None:
        is_given = np.zeros(shown.shape, bool) if give_from is None else likelihoods >= give_from
        is_given[documents, ranking[:, 0]] = True
        matches = standing.in_scope
    else:
        is_given = predictions.accepted.copy()
        matches = is_given.sum(axis=1) > 0
        refusals = np.where(matches & (refusals == Refusal.UNRECOGNISED), 0, refusals)
    refusals = np.where(matches | (refusals > 0), refusals, Refusal.NO_MATCH.value)
    is_given[refusals > 0] = False
    given = Rows.from_dense(likelihoods, is_given)

    if give_from is None:
        withheld = given.keep_entries(np.zeros(len(given.values), bool))
        rivals = (likelihoods > likelihoods.max(axis=1, keepdims=True) - _CLEAR_LEAD).sum(axis=1)
        ambiguous = (rivals > 1).repeat(given.lengths)
        whole, least_certain = np.ones(len(ranking), np.float32), ranking[:, 0]
    else:
        is_withheld = (likelihoods >= _WORTH_CHECKING) & ~is_given & (refusals == 0)[:, None]
        withheld = Rows.from_dense(likelihoods, is_withheld)
        ambiguous = given.values < (1 + _CLEAR_LEAD) / 2
        certainties = np.where(is_given, likelihoods, 1 - likelihoods)
        whole, least_certain = certainties.prod(axis=1) * (withheld.lengths == 0), certainties.argmin(axis=1)
    ranked = shown[documents[:, None], ranking]
    seen = np.zeros(len(ranking), bool) if standing.seen is None else standing.seen
    of_group = np.zeros(len(ranking), np.float32)
    if group_of is not None:
        of_group = (likelihoods * (group_of == group_of[ranking[:, :1]])).sum(axis=1)
    return Decisions(
        ranking,
        ranked,
        given,
        withheld,
        refusals,
        standing.familiarity,
        ambiguous,
        seen,
        whole,
        least_certain,
        of_group,
    )


def _with_strays_as_rest(
    predictions: Predictions, standing: Standing, rest: int
) -> tuple[Predictions, Standing]:
    """For a text that is out of scope, that category changes places with the likeliest. It is never sure."""
    likelihoods, strays = predictions.likelihoods.copy(), np.flatnonzero(~standing.in_scope)
    best = likelihoods[strays].argmax(axis=1)
    likelihoods[strays, best], likelihoods[strays, rest] = (
        likelihoods[strays, rest],
        likelihoods[strays, best],
    )
    familiarity = np.where(standing.in_scope, standing.familiarity, -np.inf)
    return (
        predictions._replace(likelihoods=likelihoods),
        standing._replace(in_scope=np.ones_like(standing.in_scope), familiarity=familiarity),
    )
