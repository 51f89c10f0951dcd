"""Keeps a result's group true to its category, whoever gave that and whatever the names are today."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from msgspec import UNSET

from ..records.results import GroupAnswer, Result

if TYPE_CHECKING:
    from ..engine.model import Model


def intact_groups(
    model: "Model", renamed: Mapping[str, str | None], groups: Mapping[str, str]
) -> dict[str, str]:
    """Today's name of each of the model's groups whose categories are all still in one group.

    The verdict on any other group was fitted to categories that have since gone elsewhere.
    """
    if model.groups is None:
        return {}
    found: dict[str, set[str | None]] = {}
    for category, group in zip(model.categories, model.groups.group_of.tolist(), strict=True):
        if group >= 0:
            today = groups.get(renamed.get(category, category) or "")
            found.setdefault(model.groups.names[group], set()).add(today)
    return {name: today for name, (today, *others) in found.items() if today and not others}


def follow_group(result: Result, groups: Mapping[str, str], intact: Mapping[str, str] | None = None) -> None:
    """A group is sure if its category is, or if the model is sure of it and people have not voted.

    With `intact`, the result's group is still the model's, under the name that it had then.
    """
    group, earlier = groups.get(next(iter(result.categories), "")), result.group
    if group is None:
        result.group = GroupAnswer(None, 0, "none") if groups else UNSET
        return
    likelihood = sum(each.likelihood for each in result.ranking if groups.get(each.id) == group)
    verdict = result.verdict
    if earlier and earlier.id and (earlier.id if intact is None else intact.get(earlier.id)) == group:
        likelihood = max(likelihood, earlier.likelihood)  # the ranking may lack some of its categories
        if earlier.verdict == "sure" and not result.votes:
            verdict = "sure"
    result.group = GroupAnswer(group, min(round(likelihood, 9), 1), verdict)


def is_sure_of_group(result: Result) -> bool:
    return result.group is not UNSET and result.group.verdict == "sure"
