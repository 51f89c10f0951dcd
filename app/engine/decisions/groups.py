"""The verdict on a text's group, which can be sure while the category is not.

A group is as likely as its categories together. That sum is biased, differently for a group of few categories
than for one of many. So a logistic regression turns it into the odds of being right, and those are cut.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from ...records.groups import groups_of
from ...records.results import GroupAnswer
from ..arrays import Flags, Floats, Ints, sigmoid
from .calibration import fit_logistic
from .thresholds import NEVER, checked_threshold
from .verdicts import Decisions

_FEWEST_SURE = 20  # held-out answers that must pass the cut; fewer cannot show that it keeps the promise
_MOST_OFFSETS = 50  # groups with an offset of their own, which bounds the size of the regression
# How firmly the weight of the log odds stays at 1, and the common offset and each group's own stay at 0.
_FIRMNESS = (1.0, 0.3, 3.0)


class GroupRule(Struct, frozen=True):
    names: list[str]
    group_of: Ints  # (categories,) a place among the names, or -1
    likelihood_from: Floats  # (groups,)
    familiarity_from: float

    def answers(self, decisions: Decisions) -> list[GroupAnswer]:
        """For the group of each text's best category. A repeated text is unlike those that were held out."""
        groups = np.where(decisions.refusals == 0, self.group_of[decisions.ranking[:, 0]], -1)
        is_sure = decisions.of_group >= self.likelihood_from[groups]
        is_sure &= (decisions.familiarity >= self.familiarity_from) & ~decisions.seen
        likelihoods = decisions.of_group.astype(float).clip(max=1).round(9)
        return [
            GroupAnswer(self.names[group], likelihood, "sure" if sure else "unsure")
            if group >= 0
            else GroupAnswer(None, 0, "none")
            for group, likelihood, sure in zip(
                groups.tolist(), likelihoods.tolist(), is_sure.tolist(), strict=True
            )
        ]


class GroupTrials(NamedTuple):
    """Held-out answers that are like those to the real texts. Each array has an entry for each."""

    given: Ints  # the group
    odds: Floats  # their logarithm
    right: Flags


def log_odds(likelihoods: Floats) -> Floats:
    bounded = likelihoods.astype(float).clip(1e-4, 1 - 1e-4)
    odds: Floats = np.log(bounded / (1 - bounded))
    return odds


def unsure_group_rule(categories: Sequence[str]) -> GroupRule | None:
    """One that is never sure, or None if no category is in a group."""
    groups = groups_of(categories)
    places = {name: at for at, name in enumerate(dict.fromkeys(groups.values()))}
    group_of = np.array([places[groups[name]] if name in groups else -1 for name in categories], np.int32)
    return GroupRule(list(places), group_of, np.full(len(places), NEVER, np.float32), 0) if places else None


def group_thresholds(trials: GroupTrials, groups: int, target: float) -> Floats:
    """For each group, the likelihood from which giving it is right as often as the target asks."""
    thresholds = np.full(groups, NEVER, np.float32)
    if len(trials.right) < _FEWEST_SURE:
        return thresholds
    times_given = np.bincount(trials.given, minlength=groups)
    own = (-times_given).argsort(kind="stable")[:_MOST_OFFSETS]
    inputs = np.column_stack([trials.odds, np.ones(len(trials.odds)), trials.given[:, None] == own])
    firmness = np.diag(np.repeat(_FIRMNESS, [1, 1, len(own)]))
    weights = fit_logistic(inputs, trials.right, firmness, np.eye(inputs.shape[1])[0])
    odds = inputs @ weights
    cut = checked_threshold(odds, trials.right, target)
    if weights[0] > 0 and (odds >= cut).sum() >= _FEWEST_SURE:
        offsets = np.full(groups, weights[1])
        offsets[own] += weights[2:]
        # However well it went, a group that is no likelier than all the others together is not sure.
        fitted = sigmoid((cut - offsets) / weights[0]).clip(min=0.5)
        if cut <= odds.min():  # even the least sure pass, so a likelihood of the target speaks for itself
            fitted = fitted.clip(max=target)
        thresholds[times_given > 0] = fitted[times_given > 0]
    return thresholds
