"""Makes a model's study: suspect labels, the report's mistakes, and profiles to compare texts with."""

import numpy as np

from ..algorithms.semantic.fitting import rows_to_encode
from ..arrays import Ints
from ..decisions.verdicts import Answers, Opinions
from ..model import Model
from ..text.tf_idf import rarities_of, unit_tf_idf
from ..text.tokens import Kind
from ..training.preparation import Lesson
from .audit import Study
from .label_issues import find_suspects
from .report import find_mistakes


def make_study(lesson: Lesson, model: Model, held: Ints, opinions: Opinions, answers: Answers) -> Study:
    corpus = lesson.corpus
    mistakes = find_mistakes(answers, corpus.labels.take(held))
    mistakes[:, 0] = lesson.origins[held[mistakes[:, 0]]]
    is_compared = corpus.vocabulary.kinds == Kind.WORD
    counts = corpus.counts
    if corpus.vocabulary.tokenizer.words:
        counts = counts.keep_entries(is_compared.take(counts.columns))
    rarities = rarities_of(counts)
    return Study(
        categories=lesson.categories,
        doubted=find_suspects(lesson, model, held, opinions.likelihoods),
        mistakes=mistakes,
        rows=lesson.origins,
        profiles=counts.revalued(lambda part: unit_tf_idf(part, rarities).values.astype(np.float16)),
        rarities=rarities,
        encoded=rows_to_encode(corpus) if model.meaning else None,
    )
