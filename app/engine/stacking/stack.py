"""How a stack answers: the algorithm's likelihoods, shifted by what was counted under a row's keys."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
from msgspec import Struct

from ...records.fields import FieldRows, Fields, by_key, field_key
from ...records.results import Evidence
from ..arrays import Flags, Floats, Keys, sigmoid, softmax
from ..decisions.verdicts import Predictions, Refusal, Standing
from ..rows import Rows
from .counts import Counts
from .joint import Joint
from .keys import Field, has_fields, row_keys

_TINY = 1e-6
_KNOWN_FROM = 0.6  # the likelihood from which fields give a category to a text that would get none

# The (rows, categories) votes under the rows' keys in one view, and their (rows,) totals.
VoteCounts = tuple[Floats, Floats]


class Stack(Struct, frozen=True, kw_only=True):
    """Its features are the algorithm's likelihoods, the categories' shares, and the lift of each view."""

    fields: list[Field]
    counts: list[Counts]  # for each view
    shares: Floats  # (categories,) of all the votes
    multi_label: bool
    new: Floats  # (features,) the weights for a text that is not among the examples,
    seen: Floats  # and for one that is
    joint: Joint | None  # with fields

    def apply(
        self,
        texts: Sequence[str],
        tokens: Rows,
        rows: FieldRows | None,
        predictions: Predictions,
        standing: Standing,
    ) -> tuple[Predictions, Standing]:
        keys = row_keys(texts, rows, self.fields)
        is_seen = self._is_seen(keys)
        weights = np.where(is_seen, self.seen[:, None], self.new[:, None])
        likelihoods = self.likelihoods(
            self.features(predictions.likelihoods, self._vote_counts(keys)), weights
        )
        if self.joint:
            likelihoods = self.joint.revise(likelihoods, tokens, keys)
        return admit_known(predictions, standing, likelihoods, is_seen, has_fields(keys))

    def features(self, by_text: Floats, counts: Iterable[VoteCounts]) -> Iterator[Floats]:
        """Each is (rows, categories), on the scale of log odds."""
        priors = self._log(by_text), np.broadcast_to(self._log(self.shares), by_text.shape)
        return chain(priors, map(self._lift, counts))

    def likelihoods(self, features: Iterable[Floats], weights: Floats) -> Floats:
        """`weights` are (features, rows), or (features, 1) for all rows alike."""
        scores = sum(feature * weight[:, None] for feature, weight in zip(features, weights, strict=True))
        return (sigmoid if self.multi_label else softmax)(np.asarray(scores, np.float32))

    def explain(self, text: str, fields: Fields, by_text: Floats, category: int) -> list[Evidence]:
        """How far the category's odds fall when each field is left out."""
        values = by_key(fields)
        given = [field.name for field in self.fields if field_key(field.name) in values]
        variants = [values, *({k: v for k, v in values.items() if k != field_key(name)} for name in given)]
        keys = row_keys([text] * len(variants), variants, self.fields)
        weights = self.seen if self._is_seen(keys)[0] else self.new
        features = self.features(by_text.repeat(len(variants), axis=0), self._vote_counts(keys))
        likelihoods = self.likelihoods(features, weights[:, None]).astype(np.float64)
        own = likelihoods[:, category]
        against = (
            1 - own + _TINY if self.multi_label else np.delete(likelihoods, category, axis=1).sum(axis=1)
        )
        odds = np.log((own + 1e-30) / (against + 1e-30))
        return [
            Evidence(value := values[field_key(name)], 0, len(value), float(f"{fall:.4g}"), name)
            for name, fall in zip(given, odds[0] - odds[1:], strict=True)
            if abs(fall) > 0.01
        ]

    def _is_seen(self, keys: Keys) -> Flags:
        return self.counts[0].places(keys[0]) > 0

    def _vote_counts(self, keys: Keys) -> Iterator[VoteCounts]:
        return (counts.under(view) for counts, view in zip(self.counts, keys, strict=True))

    def _log(self, likelihoods: Floats) -> Floats:
        logs: Floats = np.log(likelihoods + _TINY)
        return logs - np.log(1 - likelihoods + _TINY) if self.multi_label else logs

    def _lift(self, counts: VoteCounts) -> Floats:
        """How far these votes, and one more spread like all votes, move each category from its share."""
        votes, totals = counts
        lift: Floats = np.log1p(votes / self.shares)
        return lift - np.log1p((totals[:, None] - votes) / (1 - self.shares)) if self.multi_label else lift


def admit_known(
    predictions: Predictions, standing: Standing, likelihoods: Floats, is_seen: Flags, with_fields: Flags
) -> tuple[Predictions, Standing]:
    """A text is in scope if it is among the examples, or if its fields make clear what its words do not."""
    was_unclear = predictions.likelihoods.max(axis=1) < _KNOWN_FROM
    is_known = is_seen | (with_fields & was_unclear & (likelihoods.max(axis=1) >= _KNOWN_FROM))
    refusals = np.where(is_known & (predictions.refusals != Refusal.EMPTY), 0, predictions.refusals)
    return (
        predictions._replace(likelihoods=likelihoods, refusals=refusals),
        standing._replace(
            in_scope=standing.in_scope | is_known,
            familiarity=np.where(is_seen, np.inf, standing.familiarity),
            seen=is_seen,
        ),
    )
