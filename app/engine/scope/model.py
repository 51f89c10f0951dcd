"""The model of scope: a weighted sum of a text's features, and the threshold that it must reach."""

import numpy as np
from msgspec import Struct

from ..arrays import Floats
from ..decisions.verdicts import Predictions, Standing
from ..text.tokens import Found
from .features import Cohort, Negatives, gather_features, mean_keyness


class Scope(Struct, frozen=True, kw_only=True):
    keyness: Floats | None  # (tokens + 1,) from 0 to 1; the last is for unknown words
    familiar_words_from: float
    negatives: Negatives | None
    scope_weights: Floats  # (features,)
    in_scope_from: float
    familiarity_weights: Floats  # (features,)
    cohorts: list[Cohort] = []
    rest: int | None = None  # the category for whatever is out of scope

    def word_familiarity(self, found: Found) -> Floats:
        if self.keyness is None:
            return np.zeros(len(found.words.lengths), np.float32)
        return mean_keyness(found, self.keyness)

    def assess(self, predictions: Predictions, found: Found, word_familiarity: Floats) -> Standing:
        for cohort in self.cohorts:
            word_familiarity = np.where(
                cohort.holds(predictions), mean_keyness(found, cohort.keyness), word_familiarity
            )
        return self.standing(
            predictions, gather_features(predictions, word_familiarity, self.negatives, self.cohorts)
        )

    def standing(self, predictions: Predictions, features: Floats) -> Standing:
        """Only familiar words settle a text, so it is in scope."""
        settled = False if predictions.settled is None else predictions.settled
        return Standing(
            (weigh(features, self.scope_weights) >= self.in_scope_from) | settled,
            np.where(settled, np.inf, weigh(features, self.familiarity_weights)),
            rest=self.rest,
        )


def weigh(features: Floats, weights: Floats) -> Floats:
    sums: Floats = (features * weights).sum(axis=1)  # a matrix product may round differently in another batch
    return sums
