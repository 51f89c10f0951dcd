"""How a model does on texts that come again, with the same fields or with others."""

from typing import NamedTuple

import numpy as np

from ...records.reports import Report, SeenAndNew
from ..arrays import Flags, Floats, Ints
from ..decisions.thresholds import sure_thresholds
from ..decisions.verdicts import Decisions, Predictions, Standing, decide
from ..diagnostics.report import FEWEST_JUDGED
from ..fitting.dataset import Dataset
from ..rows import Rows
from ..stacking.fitting import FEWEST_SEEN, Stacked


class SeenTexts(NamedTuple):
    answers: Decisions
    truth: Rows
    sizes: Ints  # of the categories

    def thresholds(self, target: float) -> Floats | None:
        """None if too few texts repeat to tell them from new ones."""
        if self.truth.height < FEWEST_SEEN:
            return None
        return sure_thresholds(self.answers, self.truth, self.sizes, target, checked=False)


def judge_seen(stacked: Stacked, dataset: Dataset, give_from: Floats | None) -> SeenTexts:
    """A known text that comes with new fields has no votes, so the model answers it."""
    rows, likelihoods = stacked.seen
    zeros = np.zeros(len(rows), np.float32)
    predictions = Predictions(likelihoods, zeros, zeros.astype(np.int8)).without(dataset.unknowns_of(rows))
    answers = decide(predictions, Standing(np.ones(len(rows), bool), zeros), give_from, 1)
    return SeenTexts(answers, dataset.labels.take(rows), dataset.labels.column_counts())


def report_repeats(report: Report, stacked: Stacked, dataset: Dataset, new_right: Flags) -> None:
    """`new_right` says which held-out rows were answered rightly, each as if its text were new."""
    rows, likelihoods = stacked.repeated
    repeats = np.ones(len(rows)) if dataset.repeats is None else dataset.repeats[rows]
    if repeats.sum() < FEWEST_JUDGED:
        return
    seen = round(float(np.average(dataset.labels.has(rows, likelihoods.argmax(axis=1)), weights=repeats)), 4)
    new = report.accuracy and round(float(np.average(new_right, weights=stacked.emphasis)), 4)
    report.repeats = SeenAndNew(round(stacked.seen_share, 4), seen, new)
    report.notes.append(f"{report.repeats} The other figures treat every text as new.")
