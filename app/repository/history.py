"""Which earlier models are kept: the newest, the best, and those from before and after big steps."""

from collections.abc import Sequence

from ..records.limits import KEEP_SECONDS
from .head import Head, ModelRef

HISTORY = 10
_NEWEST = 3


def with_model(head: Head, new: ModelRef) -> tuple[ModelRef, ...]:
    """The history once this model has joined it. A run of small changes thins out only its own models."""
    models = [*(each for each in head.models if each.final or each.number == head.pinned), new]
    while len(models) > HISTORY:
        best = max(reversed(models), key=lambda each: each.accuracy or 0)
        spare = [
            at for at, each in enumerate(models[:-_NEWEST]) if each.number not in (best.number, head.pinned)
        ]
        del models[min(spare, key=lambda at: _worth(models, at))]
    return tuple(models)


def unexpired(head: Head, now: float) -> tuple[ModelRef, ...]:
    """A model's time runs from when the next one took its place, however long it had served."""
    ends = [each.created for each in head.models[1:]]
    ends += [now if head.trainable else each.created for each in head.models[-1:]]
    return tuple(
        each
        for each, end in zip(head.models, ends, strict=True)
        if now - end < KEEP_SECONDS or each.number == head.pinned
    )


def _worth(models: Sequence[ModelRef], at: int) -> float:
    """How far a model is from a neighbour, in changes or in time served, for how long ago that was."""
    model, following, newest = models[at], models[at + 1], models[-1]
    earlier_changes = models[at - 1].changes if at else 0
    step = max(model.changes - earlier_changes, following.changes - model.changes)
    by_changes = step / max(newest.changes - model.changes, 1)
    by_time = (following.created - model.created) / max(newest.created - model.created, 1)
    return max(by_changes, by_time)
