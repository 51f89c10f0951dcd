"""What each of the engine's mechanisms earns: the fall in score when it alone is switched off."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from statistics import mean
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

from app.engine.algorithms.semantic.parts import BlendPart
from app.engine.decisions.calibration import blend_weights

from ..bench import Bench
from ..tables import met, print_head, print_heading, print_row
from ..validation import TASKS, Validation

_LEAST_MEAN, _LEAST_BEST = 0.3, 2.0  # points, of which a mechanism must earn one


class Switch(NamedTuple):
    """Turns a mechanism off, by giving a name in `app.engine` another value."""

    part: str  # as `Task.uses` takes it
    title: str
    name: str
    value: object

    def off(self) -> AbstractContextManager[object]:
        """This fails if the engine has no such name any more."""
        return patch(f"app.engine.{self.name}", self.value)


def _blend_without(title: str, chosen: int | slice) -> Switch:

    def weights(scores: Sequence[Any], *known: Any) -> list[float]:
        truth, sizes, multi_label, expected, unknowns = known
        kept = np.delete(np.arange(len(scores)), chosen)
        fitted = np.zeros(len(scores))
        fitted[kept] = blend_weights(
            [scores[at] for at in kept], truth, sizes, multi_label, [expected[at] for at in kept], unknowns
        )
        return list(map(float, fitted))

    return Switch("BLEND", title, "algorithms.semantic.fitting.blend_weights", weights)


SWITCHES = (
    Switch("WORDS", "one-sided tokens count more", "algorithms.linear._FEW_CATEGORIES", 0),
    Switch("WORDS", "small categories count more", "tuned.WORDS_CLASS_BALANCE", 0.0),
    Switch("WORDS", "opening and closing words", "tuned.WORDS_EDGE_LENGTH", 0.0),
    Switch("WORDS", "letter runs", "tuned.WORDS_LETTER_RUN_EMPHASIS", 0.0),
    Switch("WORDS", "quotes are read where they help", "training.quotes._STANDARD_ERRORS", np.inf),
    _blend_without("words", BlendPart.WORDS),
    _blend_without("names", BlendPart.NAMES),
    _blend_without("logistic", BlendPart.LOGISTIC),
    _blend_without("other views", slice(BlendPart.LOGISTIC + 1, BlendPart.NEIGHBOURS)),
    _blend_without("neighbours", BlendPart.NEIGHBOURS),
    Switch("DISCRIMINANT", "names are read in frames", "algorithms.semantic.names._FRAMES", ("{}",)),
    Switch("DISCRIMINANT", "a cap on large categories", "algorithms.semantic.prototypes._capped", np.copy),
    Switch("PILE", "self-training", "training.preparation.sample_pile", lambda *_: []),
    Switch(
        "PILE", "neighbours' guesses", "fitting.neighbour_graph.NeighbourGraph.smooth", lambda _, own: own
    ),
    Switch("PILE", "far texts count less", "tuned.PILE_HALF_RELEVANT", -9.0),
    Switch("PILE", "the lean towards some names", "tuned.PILE_LEAN", 0.0),
    Switch("PILE", "a firmer anchor among few categories", "tuned.PILE_ANCHOR_OF_FEW", 0.0),
    Switch("SCOPE", "familiar words", "tuned.SCOPE_WORDS", 0.0),
    Switch("SCOPE", "the best score", "tuned.SCOPE_FIT", 0.0),
    Switch("SCOPE", "the nearest examples", "tuned.SCOPE_NEAREST", 0.0),
    Switch("SCOPE", "the nearest name", "tuned.SCOPE_NAMED", 0.0),
    Switch("SCOPE", "a higher bar for narrow names", "scope.fitting._BROAD_NAMES_GAP", np.inf),
    Switch("PASSAGES", "reading them", "algorithms.semantic.passage_fitting._MOST_CHARACTERS", -1),
    Switch("PASSAGES", "the mixture of scores", "fitting.mixture._ROUNDS", 0),
    Switch("PASSAGES", "the whole of texts that dwell", "tuned.PASSAGES_DWELLING_WEIGHT", 0.0),
    Switch("SEVERAL", "lower thresholds for rare categories", "tuned.SEVERAL_RARITY_POWER", 0.0),
    Switch("TONE", "shipped examples", "tone.categories._ENOUGH_EXAMPLES", 0),
    Switch("TONE", "passages with feeling count more", "algorithms.semantic.salience._SHARPNESS", 0.0),
    Switch("TONE", "near examples count more", "tuned.TONE_FOCUS", 0.0),
    Switch("FIELDS", "the second model", "training.conclusion.needs_stack", lambda _: False),
    Switch("FIELDS", "the joint model", "stacking.joint._MOST_ENTRIES", 0),
)


def report(bench: Bench) -> None:
    names = bench.among(task.name for task in TASKS)
    tasks = [task._replace(rows=bench.size(task.rows)) for task in TASKS if task.name in names]
    if tasks:
        print_table(Validation(bench.data, tasks))


def print_table(validation: Validation) -> None:
    print_heading(
        "Ablation",
        f"Each mechanism is switched off in turn, on those of {len(validation.usual)} splits of the training "
        "files that use it. A figure is the points that it earns: of percent right, or of F1 with several "
        f"categories a text. It should earn {_LEAST_MEAN} on average, or {_LEAST_BEST:.0f} on some split.",
    )
    print_head("Mechanism", "Splits", "Mean", "Most", "On", "Met")
    for switch in SWITCHES:
        earned = {task: -gain for task, gain in validation.gains(switch.part, switch.off()).items()}
        if not earned:
            continue
        best, average = max(earned, key=earned.__getitem__), mean(earned.values())
        figures = str(len(earned)), f"{average:z.1f}", f"{earned[best]:z.1f}", str(best)
        is_enough = average >= _LEAST_MEAN or earned[best] >= _LEAST_BEST
        print_row(f"{switch.part.capitalize()}: {switch.title}", *figures, met(is_enough))
