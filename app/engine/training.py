"""Trains a model, and with it makes the report and the study."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import xxhash

from ..records.reports import Report
from ..records.settings import Settings
from .algorithms import Corpus, find_algorithm
from .calibration import calibrate
from .examples import Encode, Examples
from .folds import assign_folds
from .likeness import rarities_of, unit_tf_idf
from .model import Background, Model, form_opinions
from .reporting import FEWEST_JUDGED, find_mistakes, write_report
from .study import Study, Suspect
from .survey import settle_tokenizer, survey_texts
from .telling import telling_words
from .thresholds import choose_thresholds, is_true, sure_thresholds
from .vocabulary import learn_vocabulary

_TARGETS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99)


@dataclass(frozen=True)
class Trained:
    model: Model
    report: Report
    study: Study
    final: bool


def train(
    examples: Examples,
    settings: Settings,
    encode: Encode,
    progress: Callable[[float], None] = lambda share: None,
) -> Iterator[Trained]:
    """Yields each model as it is ready. Every example needs a category, and there must be two categories."""
    hashes = [xxhash.xxh3_64_intdigest(text.encode(errors="replace")) for text in examples.texts]
    order = np.array(
        sorted(range(len(hashes)), key=lambda row: (hashes[row], sorted(examples.categories[row])))
    )
    examples = examples.take(order.tolist())
    names = sorted({name for own in examples.categories for name in own})
    labels = examples.labels(names)
    multi_label = bool(labels.lengths.max() > 1) if settings.multi_label is None else settings.multi_label
    algorithm = find_algorithm(settings.algorithm)
    survey = survey_texts(examples.texts)
    tokenizer = settle_tokenizer(algorithm.tokenizer(survey), settings, survey)
    words = tokenizer.split(examples.texts)
    vocabulary, counts, word_columns = learn_vocabulary(tokenizer, words, examples.tokens)
    telling = telling_words(counts, labels, words, word_columns)
    corpus = Corpus(counts, labels, assign_folds(words, labels), vocabulary, multi_label, settings)
    if algorithm.select:
        wanted = algorithm.select(corpus)
        corpus = corpus._replace(counts=counts.keep_columns(wanted), vocabulary=vocabulary.keep(wanted))
    progress(0.3)
    scorer, held = algorithm.learn(corpus)
    truth, sizes = labels.take(held.rows), labels.column_counts()
    calibration = calibrate(held.scores, truth, sizes.astype(float), multi_label)
    opinions = form_opinions(scorer, calibration, held.scores)
    thresholds = choose_thresholds(opinions, truth, multi_label)
    answers = thresholds.answer(opinions, np.zeros(len(held.rows), int), 1)
    targets = sorted({*_TARGETS, settings.target_precision})
    model = Model(
        algorithm=settings.algorithm if settings.algorithm in ("sortdc", "bar") else "linear",
        categories=names,
        multi_label=multi_label,
        vocabulary=corpus.vocabulary,
        scorer=scorer,
        calibration=calibration,
        thresholds=thresholds,
        target_precision=settings.target_precision,
        targets=targets,
        sure_from=sure_thresholds(answers, truth, targets),
        background=Background(
            choice=algorithm.description, language=tokenizer.language, telling_words=telling
        ),
    )
    report = write_report(model, answers, truth, names, sizes, labels.height, FEWEST_JUDGED)
    mistakes = find_mistakes(answers, truth)
    mistakes[:, 0] = order[held.rows[mistakes[:, 0]]]
    first, likelihood = answers.ranking[:, 0], answers.likelihoods[:, 0]
    doubted = (~is_true(truth, np.arange(truth.height), first) & (likelihood > 0.6)).nonzero()[0]
    suspects = [Suspect(int(order[held.rows[at]]), names[first[at]], float(likelihood[at])) for at in doubted]
    rarities = rarities_of(corpus.counts)
    study = Study(
        categories=names,
        doubted=sorted(suspects, key=lambda suspect: -suspect.likelihood),
        mistakes=mistakes,
        rows=order,
        profiles=unit_tf_idf(corpus.counts, rarities),
        rarities=rarities,
    )
    progress(1.0)
    yield Trained(model, report, study, True)
