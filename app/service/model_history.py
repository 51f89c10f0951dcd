"""What changed from each model of the history to the next, and after which change the accuracy fell."""

from math import sqrt
from typing import NamedTuple

from ..repository.head import ChangeRef, Head, ModelRef

_LEAST_FALL = 0.03


class Step(NamedTuple):
    """From the model `before`, if there is one, to `model`."""

    before: ModelRef | None
    model: ModelRef
    changes: list[ChangeRef]  # those of the journal that `model` was the first to learn, largest first

    @property
    def other_changes(self) -> int:
        """Such as single labels and settings, which the journal does not list."""
        learnt = self.model.changes - self.before.changes if self.before else 0
        return max(learnt - sum(map(_size, self.changes)), 0)

    @property
    def _new_examples(self) -> int:
        """Among the other changes. Beside a change of the journal, no count tells which added them."""
        if self.changes or not self.before:
            return 0
        return min(max(self.model.documents - self.before.documents, 0), self.other_changes)

    @property
    def cause(self) -> ChangeRef | None:
        """The change that outweighs all the others together."""
        sizes = [*map(_size, self.changes), self.other_changes]
        return self.changes[0] if self.changes and 2 * sizes[0] > sum(sizes) else None

    @property
    def titles(self) -> list[str]:
        """All that changed, in plain words."""
        titles, before, model = [each.title for each in self.changes], self.before, self.model
        if added := self._new_examples:
            titles.append(f"{added:,} new example{'s' * (added != 1)}")
        if others := self.other_changes - added:
            titles.append(f"{others:,} change{'s' * (others != 1)} to labels, categories or settings")
        if before and (before.algorithm, before.encoder) != (model.algorithm, model.encoder):
            titles.append(f"Now learns with {' and '.join(filter(None, (model.algorithm, model.encoder)))}")
        return titles


def steps_of(head: Head) -> list[Step]:
    """Newest first."""
    listed = sorted((each for each in head.journal if each.kind != "correct"), key=_size, reverse=True)
    steps = []
    for before, model in zip((None, *head.models), head.models, strict=False):
        since = before.changes if before else 0
        learnt = [each for each in listed if _size(each) and since < each.changes[1] <= model.changes]
        steps.append(Step(before, model, learnt))
    return steps[::-1]


def latest_fall(head: Head) -> Step | None:
    """The step at which the accuracy clearly fell, unless it has recovered or its cause has been undone.

    A fall that no one change explains is told only while it is the last step, since nothing can undo it.
    """
    steps = [each for each in steps_of(head) if each.model.final]
    for step in steps if head.pinned is None else ():
        if step.before and _fell(step.before, step.model) and _fell(step.before, steps[0].model):
            return step if (not step.cause.undone if step.cause else step is steps[0]) else None
    return None


def _size(change: ChangeRef) -> int:
    return change.changes[1] - change.changes[0]


def _fell(before: ModelRef, after: ModelRef) -> bool:
    """By more than twice the standard error of such a figure."""
    if before.answered_right is None or after.answered_right is None:
        return False
    middle, judged = (
        (before.answered_right + after.answered_right) / 2,
        max(min(before.documents, after.documents), 1),
    )
    return before.answered_right - after.answered_right > max(
        _LEAST_FALL, 2 * sqrt(middle * (1 - middle) / judged)
    )
