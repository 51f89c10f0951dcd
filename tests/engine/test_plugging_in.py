"""An algorithm is a module and a row in a table, and an encoder is a class and a row in another."""

import dataclasses
import sys
from types import SimpleNamespace
from typing import get_args

import numpy as np

from app.engine.algorithms import ALGORITHMS
from app.engine.algorithms.protocol import Algorithm
from app.engine.algorithms.scorers import Calibrated, Scorer, cross_validated
from app.engine.arrays import Floats
from app.engine.encoders import ENCODERS
from app.engine.model_file import dump_model, load_model
from app.engine.text.tokens import Tokenizer
from app.records import settings
from tests.engine.corpora import TOPICS, learn, topics


class WordShares(Scorer, frozen=True):
    shares: Floats

    def scores(self, counts):
        return counts.times(self.shares)

    def contributions(self, counts, category):
        return counts.values * (
            self.shares[counts.columns, category] - self.shares[counts.columns].mean(axis=1)
        )


def fit_shares(dataset):
    together = dataset.counts.to_dense().T @ dataset.labels.to_dense()
    return WordShares(together / np.maximum(together.sum(axis=1, keepdims=True), 1))


class TopicCounter:
    """Knows one synonym, which no example has."""

    def encode(self, texts):
        lists = [[*words.split(), *["reimbursement"] * (name == "billing")] for name, words in TOPICS.items()]
        counts = [
            [*(sum(word in text for word in words) for words in lists), len(text) / 99] for text in texts
        ]
        vectors = np.array(counts, np.float32).reshape(-1, 1, 4) + 0.01
        return np.repeat(vectors / np.linalg.norm(vectors, axis=2, keepdims=True), 16, axis=2) / 4


def test_a_toy_algorithm_gets_verdicts_a_report_evidence_and_a_file(monkeypatch):
    toy = Algorithm(
        description="It counts.",
        tokenizer=lambda statistics: Tokenizer(),
        predictor=Calibrated[WordShares],
        fit=cross_validated(fit_shares),
    )
    monkeypatch.setitem(sys.modules, "toy", SimpleNamespace(ALGORITHM=toy))
    monkeypatch.setitem(ALGORITHMS, "toy", "toy")
    trained = learn(topics(60), algorithm="toy", pile=topics(30, seed=9).texts)
    assert (trained.report.algorithm, trained.report.choice, trained.report.accuracy) == (
        "toy",
        "It counts.",
        1,
    )
    model = load_model(dump_model(trained.model))
    [result] = model.classify(
        ["please refund the invoice for my subscription, the discount is overdue"], None
    )
    assert (result.verdict, result.categories) == ("sure", ["billing"])
    assert model.explain("my refund", "billing", None)[0].text == "refund"


def test_a_toy_encoder_is_used_and_recorded(monkeypatch):
    row = dataclasses.replace(ENCODERS["minilm"], reading="toy", load=lambda data: TopicCounter())
    monkeypatch.setitem(ENCODERS, "toy", row)

    def encode(name, texts):
        return ENCODERS[name].load(b"").encode(texts)

    trained = learn(topics(10), encode, "auto", encoder="toy")
    model = load_model(dump_model(trained.model))
    assert (trained.report.algorithm, trained.report.encoder, model.encoder) == ("semantic", "toy", "toy")
    assert model.classify(["reimbursement"], encode)[0].ranking[0].id == "billing"


def test_the_settings_offer_every_row():
    assert set(get_args(settings.Algorithm)) == {"auto", *ALGORITHMS}
    assert set(get_args(settings.EncoderName)) == set(ENCODERS)
