"""Trains a model, and with it makes the report and the study."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from ...errors import Unavailable
from ...records.reports import Report
from ...records.settings import Settings
from ..algorithms import Scorer, find_algorithm
from ..algorithms.semantic.fitting import Learnt, learn_meaning, rows_to_encode
from ..algorithms.semantic.scorer import Meaning, rounded
from ..arrays import Ints
from ..decisions.calibration import Calibration, calibrate
from ..decisions.thresholds import choose_thresholds, sure_thresholds
from ..decisions.unrecognised import is_wordless
from ..decisions.verdicts import Opinions
from ..diagnostics.audit import Study
from ..diagnostics.auditing import make_study
from ..diagnostics.report import FEWEST_JUDGED, write_report
from ..encoders import Encode
from ..examples import Examples
from ..model import Background, Model, form_opinions
from . import selection
from .preparation import Lesson, prepare_lesson

Progress = Callable[[float], None]

_TARGETS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99)  # of precision, for the report's coverage
_TEXTS_PER_STEP = 2_000  # of encoding


@dataclass(frozen=True)
class Trained:
    model: Model
    report: Report
    study: Study
    final: bool


def train(
    examples: Examples, settings: Settings, encode: Encode, progress: Progress = lambda share: None
) -> Iterator[Trained]:
    """Yields each model as it is ready. Every example needs a category, and there must be two categories."""
    algorithm = find_algorithm(settings.algorithm)
    lesson = prepare_lesson(examples, settings, algorithm)
    progress(0.1)
    corpus = lesson.corpus
    scorer, held = algorithm.learn(corpus)
    progress(0.2)
    vectors = _Vectors(lesson, encode, progress)
    if settings.algorithm == "semantic":
        final = _conclude_semantic(lesson, scorer, vectors.learn(), selection.AS_SET)
    else:
        truth = corpus.labels.take(held.rows)
        calibration = calibrate(held.scores, truth, corpus.labels.column_counts(), corpus.multi_label)
        opinions = form_opinions(scorer, calibration, held.scores)
        final = _conclude(lesson, scorer, calibration, None, held.rows, opinions, algorithm.description)
    if settings.algorithm == "auto":
        texts, report = lesson.examples.texts, final.report
        if reason := selection.reason_not_to_try(
            texts, lesson.survey.language, report.accuracy, report.judged
        ):
            final = _explained(final, reason)
        else:
            yield replace(_explained(final, selection.STILL_TRYING), final=False)
            final = _try_meaning(lesson, final, vectors)
    progress(1.0)
    yield final


class _Vectors:
    """Encodes a lesson's texts when they are first needed."""

    def __init__(self, lesson: Lesson, encode: Encode, progress: Progress) -> None:
        self._lesson, self._encode, self._progress = lesson, encode, progress
        self._rows = rows_to_encode(lesson.corpus)
        self._known: dict[int, Ints] = {}

    def of(self, rows: Ints) -> Ints:
        missing = [row for row in rows.tolist() if row not in self._known]
        for start in range(0, len(missing), _TEXTS_PER_STEP):
            step = missing[start : start + _TEXTS_PER_STEP]
            vectors = self._encode("minilm", [self._lesson.examples.texts[row] for row in step])[:, 0]
            self._known.update(zip(step, rounded(vectors), strict=True))
            self._progress(0.2 + 0.65 * min(len(self._known) / len(self._rows), 1))
        return np.array([self._known[row] for row in rows.tolist()])

    def learn(self) -> Learnt:
        return learn_meaning(self._lesson.corpus, self._rows, self.of(self._rows), self._encode)


def _try_meaning(lesson: Lesson, by_words: Trained, vectors: _Vectors) -> Trained:
    corpus = lesson.corpus
    sample = selection.probe_rows(lesson.examples.texts, corpus.labels)
    try:
        if sample is not None and not selection.is_promising(corpus, sample, vectors.of(sample)):
            return _explained(by_words, selection.NO_GAIN)
        learnt = vectors.learn()
    except Unavailable as error:
        return _explained(by_words, f"{selection.NO_ENCODER} {error.detail}")
    if reason := selection.reason_to_keep(learnt, corpus.labels):
        return _conclude_semantic(lesson, by_words.model.scorer, learnt, reason)
    return _explained(by_words, selection.NO_GAIN)


def _explained(trained: Trained, reason: str) -> Trained:
    background = msgspec.structs.replace(trained.model.background, choice=reason)
    model = msgspec.structs.replace(trained.model, background=background)
    return replace(trained, model=model, report=msgspec.structs.replace(trained.report, choice=reason))


def _conclude_semantic(lesson: Lesson, scorer: Scorer, learnt: Learnt, reason: str) -> Trained:
    return _conclude(
        lesson, scorer, learnt.word_calibration, learnt.meaning, learnt.rows, learnt.by_both, reason
    )


def _conclude(
    lesson: Lesson,
    scorer: Scorer,
    calibration: Calibration,
    meaning: Meaning | None,
    held: Ints,
    opinions: Opinions,
    reason: str,
) -> Trained:
    """Sets the thresholds from the opinions of the held-out rows, and reports on those rows."""
    corpus, settings = lesson.corpus, lesson.corpus.settings
    truth, sizes = corpus.labels.take(held), corpus.labels.column_counts()
    thresholds = choose_thresholds(opinions, truth, sizes, corpus.multi_label, by_meaning=meaning is not None)
    answers = thresholds.answer(opinions, np.zeros(len(held), np.int8), 1)
    targets = sorted({*_TARGETS, settings.target_precision})
    model = Model(
        algorithm="semantic" if meaning else "linear" if settings.algorithm == "auto" else settings.algorithm,
        categories=lesson.categories,
        multi_label=corpus.multi_label,
        wordless=any(text and is_wordless(text) for text in lesson.examples.texts),
        vocabulary=corpus.vocabulary,
        scorer=scorer,
        calibration=calibration,
        meaning=meaning,
        thresholds=thresholds,
        target_precision=settings.target_precision,
        targets=targets,
        sure_from=sure_thresholds(answers, truth, sizes, targets),
        background=Background(
            choice=reason, language=corpus.vocabulary.tokenizer.language, telling_words=lesson.telling_words
        ),
    )
    report = write_report(
        model, answers, truth, lesson.categories, sizes, corpus.labels.height, FEWEST_JUDGED
    )
    return Trained(model, report, make_study(lesson, model, held, opinions, answers), final=True)
