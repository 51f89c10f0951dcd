"""Sure answers keep their promise."""

import random
from collections import Counter

import pytest

from app.engine.diagnostics.evaluation import evaluate
from tests.engine.corpora import TOPICS, answer, examples_of, joined, learn, overlapping, sentence, topics

SIZES = dict.fromkeys(TOPICS, 500)
REAL = topics(30, seed=9).texts


@pytest.mark.parametrize("algorithm", ["linear", "sortdc", "bar"])
@pytest.mark.parametrize("target", [0.9, 0.95])
def test_sure_answers_are_right_as_often_as_asked(algorithm, target):
    model = learn(overlapping(SIZES), algorithm=algorithm, target_precision=target).model
    tested = evaluate(model, overlapping(SIZES, seed=1), None)
    assert tested.sure_precision >= target - 0.015
    assert tested.sure_share > 0.2


def test_a_coin_flip_is_unsure_however_good_the_average():
    torn = "please cancel everything immediately"
    trained = learn(joined(topics(100), examples_of({"billing": [torn] * 3, "bug": [torn] * 3})), pile=REAL)
    assert trained.report.accuracy > 0.97
    assert answer(trained, torn).verdict == "unsure"
    assert answer(trained, "refund the invoice payment").verdict == "sure"


def test_a_category_that_misses_the_target_is_not_sure():
    chance = random.Random(0)
    # A quarter of the texts that look like bugs are filed under something else.
    twins = {
        name: [sentence(chance, "bug") for _ in range(size)] for name, size in (("bug", 180), ("other", 45))
    }
    clean = {name: [sentence(chance, name) for _ in range(1200)] for name in ("billing", "shipping")}
    trained = learn(examples_of(twins | clean))
    assert trained.report.accuracy > 0.96
    verdicts = Counter(answer(trained, sentence(chance, "bug")).verdict for _ in range(50))
    assert verdicts["sure"] == 0


def test_little_data_supports_no_sure_answer():
    result = answer(learn(topics(4), pile=REAL), TOPICS["billing"])
    assert (result.verdict, result.categories) == ("unsure", ["billing"])


def test_doubtful_texts_do_not_all_go_to_the_largest_category():
    model = learn(overlapping({"billing": 300, "bug": 15})).model
    tested = evaluate(model, overlapping({"billing": 200, "bug": 200}, seed=1), None)
    assert min(category.recall for category in tested.categories) > 0.6
