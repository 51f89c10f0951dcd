"""How a model does on texts that come again: each vote is judged by the other votes on its text."""

from typing import NamedTuple

import numpy as np

from ...records.reports import Report, SeenAndNew
from ..arrays import Flags, Floats, Ints
from ..decisions.thresholds import sure_thresholds
from ..decisions.verdicts import Decisions, Predictions, Standing, decide
from ..diagnostics.report import FEWEST_JUDGED
from ..fitting.dataset import Dataset
from ..rows import Rows
from ..stacking.fitting import Stacked


class SeenTexts(NamedTuple):
    answers: Decisions
    truth: Rows
    repeats: Floats  # of each answer's row
    sizes: Ints  # of the categories
    stacked: Stacked

    def thresholds(self, target: float) -> Floats | None:
        """None if too few texts repeat to tell them from new ones."""
        if self.truth.height < FEWEST_JUDGED:
            return None
        return sure_thresholds(self.answers, self.truth, self.sizes, target, checked=False)

    def add_to(self, report: Report, new_right: Flags) -> None:
        """`new_right` says which held-out rows were answered rightly, each as if its text were new."""
        if self.repeats.sum() < FEWEST_JUDGED:
            return
        right = self.truth.has(np.arange(self.truth.height), self.answers.ranking[:, 0])
        seen = round(float(np.average(right, weights=self.repeats)), 4)
        new = report.accuracy and round(float(np.average(new_right, weights=self.stacked.emphasis)), 4)
        report.repeats = SeenAndNew(round(self.stacked.seen_share, 4), seen, new)
        report.notes.append(f"{report.repeats} The other figures treat every text as new.")


def judge_seen(stacked: Stacked, dataset: Dataset, give_from: Floats | None) -> SeenTexts:
    rows = stacked.repeated
    zeros = np.zeros(len(rows), np.float32)
    predictions = Predictions(stacked.seen, zeros, zeros.astype(np.int8)).without(dataset.unknowns_of(rows))
    return SeenTexts(
        decide(predictions, Standing(np.ones(len(rows), bool), zeros), give_from, 1),
        dataset.labels.take(rows),
        zeros + 1 if dataset.repeats is None else dataset.repeats[rows],
        dataset.labels.column_counts(),
        stacked,
    )
