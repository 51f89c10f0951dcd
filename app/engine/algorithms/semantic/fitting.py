"""Learns the meaning part of a `semantic` model, and how to blend it with the words."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, in_parallel
from ...decisions.calibration import Calibration, blend_scores, blend_weights, calibrate
from ...decisions.verdicts import Opinions
from ...encoders import ENCODERS, Encode
from ...fitting.folds import THOROUGH_WORK, cross_validate, held_out_parts, rows_outside, spread_sample
from ...fitting.sgd import Pace, descend
from ...rows import Rows
from .. import Corpus
from ..linear import fit
from .scorer import Meaning, Reading, clarity, unrounded

_MAX_EXAMPLES = 30_000  # that are encoded and kept in the model
_PACE = Pace(passes=10, rate=14.0, margin=6.0)
_UNTESTED_BLEND = [0.3, 0.4, 3.0]
# New texts are less like the examples than held-out ones are, so the nearest examples tell less about them.
_TILT = (1.0, 1.5, 0.7)
_GIBBERISH = (
    "qzxv",
    "wkjhgf plmnb",
    "xcvbrt yuiok ghdsa",
    "zrtpq vnmwe",
    "jfkdls",
    "oqiwue bzmxnc lkaj hgtr",
)
_AFFORDABLE_LOSS = 0.0008  # of accuracy, from letting the words settle clear cases
_MOST_SETTLED = 0.72
_ONE_STRANGE_IN = 500  # held-out documents
_LEAST_CLARITY = -0.2


class Trial(NamedTuple):
    """Each part's (documents, categories) scores of the same held-out rows."""

    rows: Ints
    words: Floats
    linear: Floats
    nearness: Floats

    @property
    def opinions(self) -> tuple[Floats, Floats, Floats]:
        return self.words, self.linear, self.nearness


class Learnt(NamedTuple):
    meaning: Meaning
    word_calibration: Calibration
    rows: Ints  # held out
    by_words: Opinions
    by_both: Opinions


def rows_to_encode(corpus: Corpus) -> Ints:
    return spread_sample(corpus.labels, _MAX_EXAMPLES)


def learn_meaning(corpus: Corpus, encoded: Ints, vectors: Ints, encode: Encode) -> Learnt:
    """`vectors` are the rounded vectors of the rows `encoded`."""
    trial = run_trial(corpus, encoded, vectors)
    truth, sizes = corpus.labels.take(trial.rows), corpus.labels.column_counts()
    blend = (
        blend_weights(trial.opinions, truth, sizes, corpus.multi_label) if truth.height else _UNTESTED_BLEND
    )
    blend = [weight * tilt for weight, tilt in zip(blend, _TILT, strict=True)]
    blended = blend_scores(blend, trial.opinions)
    word_calibration = calibrate(trial.words, truth, sizes, corpus.multi_label)
    by_words = Opinions(word_calibration.apply(trial.words), trial.words.max(axis=1))
    calibration = calibrate(blended, truth, sizes, corpus.multi_label)
    nearest = trial.nearness.max(axis=1)
    nonsense = encode("minilm", _GIBBERISH)[:, 0].mean(axis=0, dtype=np.float64)
    meaning = Meaning(
        encoder=ENCODERS["minilm"].checksum,
        reading=_fit_reading(vectors, corpus.labels.take(encoded), corpus.multi_label),
        nonsense=nonsense / np.linalg.norm(nonsense),
        blend=blend,
        familiar_from=float(np.sort(nearest)[len(nearest) // _ONE_STRANGE_IN]) if truth.height else 0.0,
        calibration=calibration,
        settled_from=_settling_threshold(by_words.likelihoods, calibration.apply(blended)),
    )
    rows = meaning.is_open(by_words).nonzero()[0]
    by_both = meaning.join(by_words, rows, blended[rows], nearest[rows])
    return Learnt(meaning, word_calibration, trial.rows, by_words, by_both)


def run_trial(corpus: Corpus, encoded: Ints, vectors: Ints) -> Trial:
    """Cross-validates the words and the vectors on the same folds."""
    parts = [np.intersect1d(part, encoded) for part in held_out_parts(corpus, THOROUGH_WORK)]
    parts = [part for part in parts if 0 < len(part) < len(encoded)]
    words = cross_validate(fit, corpus, parts)

    def read(part: Ints) -> tuple[Floats, Floats]:
        held = encoded.searchsorted(part)
        taught = rows_outside(corpus.folds[encoded], held)
        reading = _fit_reading(vectors[taught], corpus.labels.take(encoded[taught]), corpus.multi_label)
        return reading.opinions(vectors[held])

    linear, nearness = zip((words.scores[:0], words.scores[:0]), *in_parallel(read, parts), strict=True)
    return Trial(words.rows, words.scores, np.concatenate(linear), np.concatenate(nearness))


def _fit_reading(vectors: Ints, labels: Rows, multi_label: bool) -> Reading:
    features = unrounded(vectors)
    centre = features.mean(axis=0)
    weights, bias = descend(features - centre, labels, multi_label, _PACE)
    return Reading(weights, bias - centre @ weights, vectors, labels.transposed())


def _settling_threshold(by_words: Floats, by_both: Floats) -> float:
    """The least clarity from which the words alone are expected to be about as often right as the blend."""
    clear = clarity(by_words)
    order = (-clear).argsort(kind="stable")[: int(len(clear) * _MOST_SETTLED)]
    regret = by_both.max(axis=1) - by_both[np.arange(len(clear)), by_words.argmax(axis=1)]
    # Counting one more loss than was seen keeps a small sample from settling anything.
    affordable = order[regret[order].cumsum() + 0.3 <= _AFFORDABLE_LOSS * len(clear)]
    return max(float(clear[affordable[-1]]), _LEAST_CLARITY) if len(affordable) else 1.0
