"""Whatever can change a model's answer also changes its report."""

from dataclasses import replace

import numpy as np

from app.engine.algorithms.semantic import fitting
from app.engine.diagnostics.evaluation import evaluate
from app.engine.stacking.joint import Joint
from tests.engine.corpora import Examples, joined, learn, topics


def test_the_joint_model_is_held_out(monkeypatch):
    once = topics(40)
    fields = [{"desk": f"desk {row // 120}"} for row in range(240)]
    examples = replace(joined(once, once), fields=fields)
    assert learn(examples).report.accuracy > 0.9
    monkeypatch.setattr(Joint, "revise", lambda _, likelihoods, *rest: np.roll(likelihoods, 1, axis=1))
    report = learn(examples).report
    assert max(report.accuracy, report.repeats.seen_accuracy) < 0.1


def test_words_settle_held_out_texts_as_they_settle_new_ones(monkeypatch, encode):
    """The words are blind to capitals, and this encoder is not."""

    def shouted(each, seed):
        texts = topics(each, seed).texts
        return Examples(
            [text.upper() if row % 2 else text for row, text in enumerate(texts)],
            [("loud" if row % 2 else "quiet",) for row in range(len(texts))],
        )

    def hearing(name, texts):
        embeddings = encode(name, texts).copy()
        embeddings[[text.isupper() for text in texts], :, :50] += 0.2
        return embeddings

    assert learn(shouted(40, 0), hearing, "semantic").report.accuracy > 0.95
    monkeypatch.setattr(fitting, "_settling_threshold", lambda *_: -9.0)
    trained = learn(shouted(40, 0), hearing, "semantic")
    assert trained.report.accuracy < 0.8
    assert abs(evaluate(trained.model, shouted(100, 1), hearing).accuracy - trained.report.accuracy) < 0.2
