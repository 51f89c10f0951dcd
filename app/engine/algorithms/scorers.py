"""Makes a whole algorithm from a plain `fit(dataset)` that gives a scorer of token counts."""

from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np
from msgspec import Struct

from ..arrays import Flags, Floats, Ints, batches
from ..decisions.calibration import Calibration, calibrate
from ..decisions.verdicts import Predictions
from ..encoders import Encode
from ..fitting.dataset import Dataset
from ..fitting.folds import all_rows, held_out_parts, rows_outside
from ..parallel import in_parallel
from ..rows import Rows
from .protocol import Batch, Fitted, Predictor

_CHUNK_ENTRIES = 200_000  # of counts; they fit the processor's cache


class Scorer(Struct, frozen=True):
    def scores(self, counts: Rows) -> Floats:
        """(documents, categories) finite scores, higher for a better fit. A row of counts may be empty."""
        raise NotImplementedError

    def contributions(self, counts: Rows, category: int) -> Floats:
        """For each entry of one document's counts, how far that token favours the category over others."""
        raise NotImplementedError

    def likelihoods(self, scores: Floats) -> Floats | None:
        """The algorithm's own likelihoods, from the scores alone, to show in place of calibrated ones."""
        return None

    def accepted(self, scores: Floats) -> Flags | None:
        """The algorithm's own choice of categories, from the scores alone. It holds for unknown words too."""
        return None


S = TypeVar("S", bound=Scorer)


class Calibrated(Predictor, Generic[S], frozen=True):
    scorer: S
    calibration: Calibration

    def predict(self, batch: Batch, encode: Encode) -> Predictions:
        return self.predictions_of(self.scores(batch.counts), batch.refusals)

    def scores(self, counts: Rows) -> Floats:
        chunks = batches(counts.lengths, _CHUNK_ENTRIES)
        return np.concatenate(in_parallel(lambda rows: self.scorer.scores(counts.part(rows)), chunks))

    def predictions_of(self, scores: Floats, refusals: Ints) -> Predictions:
        return Predictions(
            likelihoods=self.calibration.apply(scores),
            fit=scores.max(axis=1),
            refusals=refusals,
            shown=self.scorer.likelihoods(scores),
            accepted=self.scorer.accepted(scores),
        )

    def word_likelihoods(self, counts: Rows) -> Floats:
        return self.calibration.apply(self.scorer.scores(counts))

    def contributions(self, counts: Rows, category: int) -> Floats:
        return self.scorer.contributions(counts, category) * self.calibration.inverse_temperature


def cross_validated(fit: Callable[[Dataset], Scorer]) -> Callable[[Dataset, Encode], Fitted]:
    """Fits once on everything and, beside that, once for each held-out part."""

    def fit_and_calibrate(dataset: Dataset, encode: Encode) -> Fitted:
        def fit_without(held: Ints) -> tuple[Scorer, Floats]:
            scorer = fit(dataset.take(rows_outside(dataset.folds, held)) if len(held) else dataset)
            return scorer, scorer.scores(dataset.counts.take(held))

        parts = held_out_parts(dataset)
        scorers, part_scores = zip(*in_parallel(fit_without, [all_rows([]), *parts]), strict=True)
        held, scores, labels = all_rows(parts), np.concatenate(part_scores), dataset.labels
        truth, sizes = labels.take(held), labels.column_counts()
        calibration = calibrate(scores, truth, sizes, dataset.multi_label, dataset.unknowns_of(held))
        predictor = Calibrated(scorers[0], calibration)
        return Fitted(predictor, held, predictor.predictions_of(scores, np.zeros(len(held), np.int8)))

    return fit_and_calibrate
