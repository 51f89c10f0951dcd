"""What each of the engine's mechanisms earns: the fall in score when it alone is switched off."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from statistics import mean
from typing import Any
from unittest.mock import patch

import numpy as np

from app.engine.decisions.calibration import blend_weights

from ..bench import Bench
from ..tables import met, print_head, print_heading, print_row
from ..validation import TASKS, Validation

Switch = AbstractContextManager[Any]

_LEAST_MEAN, _LEAST_BEST = 0.3, 2.0  # points, of which a mechanism must earn one


def _set(name: str, value: object) -> Switch:
    """This fails if the engine has no such name any more."""
    return patch(f"app.engine.{name}", value)


def _without_parts(chosen: slice) -> Switch:
    """The blend is fitted without some of its parts, in the order of `PartFitter.kinds`."""

    def weights(scores: Sequence[Any], *known: Any) -> list[float]:
        truth, sizes, multi_label, expected, unknowns = known
        kept = np.delete(np.arange(len(scores)), chosen)
        fitted = np.zeros(len(scores))
        fitted[kept] = blend_weights(
            [scores[at] for at in kept], truth, sizes, multi_label, [expected[at] for at in kept], unknowns
        )
        return list(map(float, fitted))

    return _set("algorithms.semantic.fitting.blend_weights", weights)


SWITCHES: dict[str, Callable[[], Switch]] = {
    "Blend: words": lambda: _without_parts(slice(0, 1)),
    "Blend: names": lambda: _without_parts(slice(2, 3)),
    "Blend: logistic": lambda: _without_parts(slice(3, 4)),
    "Blend: other views": lambda: _without_parts(slice(4, -1)),
    "Blend: neighbours": lambda: _without_parts(slice(-1, None)),
    "Blend: the discriminant leads for small categories": lambda: _set(
        "algorithms.semantic.fitting._TRUSTED_FROM", 1
    ),
    "Names: read in frames": lambda: _set("algorithms.semantic.names._FRAMES", ("{}",)),
    "Discriminant: a cap on large categories": lambda: _set(
        "algorithms.semantic.prototypes._MOST_IMBALANCE", 1e9
    ),
    "Discriminant: no shared lean towards names": lambda: _set(
        "algorithms.semantic.prototypes._LEAN_EXAMPLES", 1e-9
    ),
    "Pile: self-training": lambda: _set("training.preparation.sample_pile", lambda *_: []),
    "Pile: neighbours' guesses": lambda: _set(
        "fitting.neighbour_graph.NeighbourGraph.smooth", lambda _, values: values
    ),
    "Pile: far texts count less": lambda: _set("algorithms.semantic.self_training._HALF_RELEVANT", -9.0),
    "Words: one-sided tokens count more": lambda: _set("algorithms.linear._FEW_CATEGORIES", 0),
    "Words: small categories count more": lambda: _set("fitting.sgd._CLASS_BALANCE", 0.0),
    "Likelihoods: imagined examples": lambda: _set("decisions.calibration._IMAGINED_EXAMPLES", 0),
    "Several categories: lower thresholds for rare ones": lambda: _set(
        "decisions.thresholds._RARITY_POWER", 0
    ),
    "Several categories: extra weight on the first": lambda: _set(
        "decisions.calibration._FIRST_ANSWER_COPIES", 0
    ),
}


def report(bench: Bench) -> None:
    names = bench.among(task.name for task in TASKS)
    tasks = [task._replace(rows=bench.size(task.rows)) for task in TASKS if task.name in names]
    if tasks:
        print_table(Validation(bench.data, tasks))


def print_table(validation: Validation) -> None:
    usual = validation.scores()
    print_heading(
        "Ablation",
        f"Each mechanism is switched off in turn, on {len(usual)} splits of the training files. A figure is "
        "the points that it earns: of percent right, or of F1 with several categories a text. It should earn "
        f"{_LEAST_MEAN} on average, or {_LEAST_BEST:.0f} on some set.",
    )
    print_head("Mechanism", "Mean", "Most", "On", "Least", "Earns its place")
    for title, switch in SWITCHES.items():
        with switch():
            gains = {task: usual[task] - score for task, score in validation.scores().items()}
        best, average = max(gains, key=gains.__getitem__), mean(gains.values())
        figures = f"{average:.2f}", f"{gains[best]:.1f}", str(best), f"{min(gains.values()):.1f}"
        print_row(title, *figures, met(average >= _LEAST_MEAN or gains[best] >= _LEAST_BEST))
