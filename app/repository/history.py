"""Which earlier models are kept: the newest, the best, and those from before and after big steps."""

from collections.abc import Sequence

from ..records.limits import KEEP_SECONDS
from .head import Head, ModelRef

HISTORY = 10
_NEWEST = 3
_LARGE_STEP = 20  # changes that one training learnt
_LONG_SERVICE_SECONDS = 600


def with_model(head: Head, new: ModelRef) -> tuple[ModelRef, ...]:
    """The history once this model has joined it. A run of small changes thins out only its own models."""
    models = [*(each for each in head.models if each.final or each.number == head.pinned), new]
    while len(models) > HISTORY:
        best = max(reversed(models), key=lambda each: each.accuracy or 0)
        kept = (best.number, head.pinned, _before_the_run(models))
        spare = [at for at, each in enumerate(models[:-_NEWEST]) if each.number not in kept]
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


def _before_the_run(models: Sequence[ModelRef]) -> int:
    """The number of the model from which the latest run of small changes set out."""
    for earlier, model, following in zip(models[-3::-1], models[-2::-1], models[::-1], strict=False):
        step = (model.changes - earlier.changes) / (model.number - earlier.number)
        served = (following.created - model.created) / (following.number - model.number)
        if step >= _LARGE_STEP or served >= _LONG_SERVICE_SECONDS:
            return model.number
    return models[0].number


def _worth(models: Sequence[ModelRef], at: int) -> float:
    """How far a model is from a neighbour, in changes or in time served, for how long ago that was."""
    model, following, newest = models[at], models[at + 1], models[-1]
    earlier_changes = models[at - 1].changes if at else 0
    step = max(model.changes - earlier_changes, following.changes - model.changes)
    by_changes = step / max(newest.changes - model.changes, 1)
    by_time = (following.created - model.created) / max(newest.created - model.created, 1)
    return max(by_changes, by_time)
