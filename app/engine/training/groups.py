"""Fits the verdict on groups to the evidence that the verdict on categories rests on."""

import numpy as np
from msgspec.structs import replace

from ..arrays import Flags
from ..decisions.groups import GroupRule, GroupTrials, group_thresholds, log_odds
from ..decisions.verdicts import Decisions
from ..diagnostics.report import Judged
from ..scope.fitting import ALWAYS, familiarity_bar


def fit_group_rule(rule: GroupRule, judged: Judged, target: float, checked: Flags | None) -> GroupRule:
    """`checked` marks the answers of spot checks among the held-out examples and then those of “none”.

    If there are enough of those, they alone count, and they show by themselves how unusual texts fare.
    """
    both = Decisions.join([judged.answers, *([judged.outside] if judged.outside else [])])
    given, truth = rule.group_of[both.ranking[:, 0]], judged.truth
    is_right = np.zeros(len(given), bool)
    is_right[truth.owners[rule.group_of[truth.columns] == given[truth.owners]]] = True
    odds, held = log_odds(both.of_group), slice(truth.height)
    familiar_from = familiarity_bar(both.familiarity[held], odds[held]) if checked is None else ALWAYS
    counts = np.arange(len(given)) < truth.height if checked is None else checked
    counts = counts & (given >= 0) & (both.refusals == 0) & (both.familiarity >= familiar_from)
    trials = GroupTrials(given[counts], odds[counts], is_right[counts])
    thresholds = group_thresholds(trials, len(rule.names), target)
    return replace(rule, likelihood_from=thresholds, familiarity_from=familiar_from)
