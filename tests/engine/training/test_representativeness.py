"""No answer is sure without evidence from texts like those that are asked about."""

import random
from dataclasses import replace

import pytest

from app.engine.diagnostics.evaluation import evaluate
from tests.engine.corpora import Examples, learn, tagged, topics

TESTS = topics(40, seed=1)
MESSY = [f"{text} wibble frobnicate zorblax quuxing" for text in topics(30, seed=2).texts]


def sure_share(trained):
    return evaluate(trained.model, TESTS, None).sure_share


@pytest.mark.parametrize("algorithm", ["linear", "sortdc", "bar"])
def test_examples_alone_are_no_evidence_and_the_report_says_what_is(algorithm):
    trained = learn(topics(100), algorithm=algorithm)
    assert sure_share(trained) == trained.report.sure_share == 0
    assert "Add a file of real texts, or do a spot check" in trained.report.notes[0]


def test_a_pile_is_evidence_only_if_it_is_like_the_examples():
    alike, unlike = (learn(topics(100), pile=pile) for pile in (topics(30, seed=2).texts, MESSY))
    assert (sure_share(alike) > 0.5, alike.report.notes) == (True, [])
    assert sure_share(unlike) == 0
    assert "differ from the examples" in unlike.report.notes[0]


def test_a_spot_check_is_evidence():
    examples = replace(topics(100), sampled=[row % 5 == 0 for row in range(300)])
    assert sure_share(learn(examples, pile=MESSY)) > 0.5


@pytest.mark.parametrize("examples", [topics(340), replace(topics(100), repeats=[4] * 300)])
def test_so_are_many_rows(examples):
    assert sure_share(learn(examples)) > 0.5


def test_with_several_categories_sure_is_about_the_whole_row():
    """Nothing in a text shows whether it is `urgent`, so an answer without that may have missed it."""

    def with_urgent(count, seed):
        chance, examples = random.Random(seed), tagged(count, seed)
        names = [
            (*own, "urgent") if "bug" in own and chance.random() < 0.25 else own
            for own in examples.categories
        ]
        return Examples(examples.texts, names)

    trained, tests = learn(with_urgent(1500, 0)), with_urgent(600, 1)
    results = zip(trained.model.classify(tests.texts, None), tests.categories, strict=True)
    sure = [(result, names) for result, names in results if result.verdict == "sure"]
    assert len(sure) > 150
    assert sum(set(result.categories) == set(names) for result, names in sure) >= 0.95 * len(sure)
    assert not any(result.unsure for result, _ in sure)
