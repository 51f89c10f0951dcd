"""Which categories a person could choose from when they gave a label."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from .documents import NONE, Label
from .taxonomy import Taxonomy

# By identity, what a category has stood for from each revision on: itself, the one that it was merged into,
# or nothing. One that is not listed has always been as it is now.
CategoryHistory = dict[str, tuple[tuple[int, str | None], ...]]


def with_changes(history: CategoryHistory, before: Taxonomy, after: Taxonomy, stamp: int) -> CategoryHistory:
    if before.categories.keys() == after.categories.keys() and before.successors == after.successors:
        return history
    changed = dict(history)
    for identity in {**history, **before.categories, **after.categories}:
        was, now = before.follow(identity), after.follow(identity)
        if was != now:
            changed[identity] = (*history.get(identity, ((0, was),)), (stamp, now))
    return changed


class Arrival(NamedTuple):
    """A category that could not be chosen."""

    category: str
    part_of: str | None  # the category that stood for it then, if it had been merged


class Arrivals:
    """The categories that have come since any moment, by their present identities."""

    def __init__(self, history: CategoryHistory, taxonomy: Taxonomy, *, multi_label: bool) -> None:
        self._history, self._taxonomy, self._multi_label = history, taxonomy, multi_label
        self.moments = sorted({stamp for entries in history.values() for stamp, _ in entries})
        self._known: dict[int, list[Arrival]] = {}

    def since(self, stamp: int) -> list[Arrival]:
        period = bisect_right(self.moments, stamp)
        if period not in self._known:
            self._known[period] = list(self._find(stamp))
        return self._known[period]

    def unconsidered(self, label: Label, stamp: int, earlier: Iterable[str] = ()) -> tuple[str, ...]:
        """The categories that might have changed a label, had they been there. `earlier` ones are added.

        Where a text has one category, a person who found a fitting one had no need of a newer one.
        """
        is_open = label == NONE or self._multi_label
        later = (
            each.category
            for each in self.since(stamp)
            if (each.part_of in label if each.part_of else is_open)
        )
        found = {*later, *filter(None, map(self._taxonomy.follow, earlier))}
        return tuple(sorted(found.difference(label))) if label else ()

    def _find(self, stamp: int) -> Iterable[Arrival]:
        follow = self._taxonomy.follow
        for identity, entries in self._history.items():
            then = [meaning for since, meaning in entries if since <= max(stamp, 0)][-1]
            if (now := follow(identity)) and follow(then) != now:
                yield Arrival(now, follow(then))
