"""Makes a model's study: suspect labels, the report's mistakes, and profiles to compare texts with."""

import numpy as np

from .arrays import Floats, Ints, batches, in_parallel
from .lesson import Lesson
from .likeness import rarities_of, unit_tf_idf
from .model import Model
from .reporting import find_mistakes
from .rows import Rows
from .semantic import rows_to_encode
from .study import Study, Suspect
from .tokens import Kind
from .verdicts import Answers, Opinions

_SUSPECT_ODDS = 4  # how much likelier than the given category the suggested one must be
_SUSPECT_FROM = 0.35  # its likelihood
_MOST_SUSPECTS = 10_000
_CHUNK_WORK = 500_000


def make_study(lesson: Lesson, model: Model, held: Ints, opinions: Opinions, answers: Answers) -> Study:
    corpus = lesson.corpus
    mistakes = find_mistakes(answers, corpus.labels.take(held))
    mistakes[:, 0] = lesson.origins[held[mistakes[:, 0]]]
    is_compared = corpus.vocabulary.kinds == Kind.WORD
    counts = corpus.counts
    if corpus.vocabulary.tokenizer.words:
        counts = counts.keep_entries(is_compared.take(counts.columns))
    rarities = rarities_of(counts)
    profiles = unit_tf_idf(counts, rarities)
    return Study(
        categories=lesson.categories,
        doubted=_suspects(lesson, model, held, opinions.likelihoods),
        mistakes=mistakes,
        rows=lesson.origins,
        profiles=profiles.with_values(profiles.values.astype(np.float16)),
        rarities=rarities,
        encoded=rows_to_encode(corpus) if model.meaning else None,
    )


def _suspects(lesson: Lesson, model: Model, held: Ints, held_likelihoods: Floats) -> list[Suspect]:
    """Rows that were not held out are judged by the model that learnt them, which doubts them less."""
    counts, labels = lesson.corpus.counts, lesson.corpus.labels
    is_held = np.zeros(labels.height, bool)
    is_held[held] = True

    def judge(part: slice) -> list[tuple[float, int, int, float]]:
        likelihoods = model.calibration.apply(model.scorer.scores(counts.part(part)))
        doubts = _doubts(np.arange(part.start, part.stop), likelihoods, labels.part(part))
        return [doubt for doubt in doubts if not is_held[doubt[1]]]

    doubts = _doubts(held, held_likelihoods, labels.take(held))
    if not is_held.all():
        for found in in_parallel(judge, batches(counts.lengths + labels.width, _CHUNK_WORK)):
            doubts += found
    return [
        Suspect(int(lesson.origins[row]), lesson.categories[category], round(likelihood, 4))
        for _, row, category, likelihood in sorted(doubts, reverse=True)[:_MOST_SUSPECTS]
    ]


def _doubts(rows: Ints, likelihoods: Floats, truth: Rows) -> list[tuple[float, int, int, float]]:
    """For each suspect row: the odds against its category, the row, a better one and its likelihood."""
    best, highest = likelihoods.argmax(axis=1), likelihoods.max(axis=1)
    own = np.full(len(rows), 1e-12, np.float32)
    np.maximum.at(own, truth.owners, likelihoods[truth.owners, truth.columns])
    odds = highest / own
    doubted = (odds >= _SUSPECT_ODDS) & (highest >= _SUSPECT_FROM)
    return list(zip(*(column[doubted].tolist() for column in (odds, rows, best, highest)), strict=True))
