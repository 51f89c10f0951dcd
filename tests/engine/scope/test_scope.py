"""Off-topic texts, examples of "none", and thresholds from spot checks."""

import dataclasses
import random

import pytest

from app.engine.diagnostics.evaluation import evaluate
from app.engine.examples import Examples
from tests.engine.corpora import (
    MESSAGES,
    TOPICS,
    answer,
    examples_of,
    joined,
    learn,
    overlapping,
    sentence,
    tagged,
    topics,
)

OFF_TOPIC = [
    "What time do you close on Sunday?",
    "Who painted the ceiling of that chapel?",
    "My tortoise refuses to eat lettuce",
    "How deep is the Baltic Sea?",
    "We should plant more oaks along the avenue",
    "Play some jazz in the living room",
    "Is rye bread healthier than wheat?",
    "The senator resigned on Friday",
]


def verdicts(trained, texts, encode=None):
    return [result.verdict for result in trained.model.classify(texts, encode)]


def near_misses(count, seed):
    """They have a keyword or two of billing, but are about something else."""
    chance = random.Random(seed)
    texts = [
        f"{sentence(chance, 'billing')} {chance.choice(['vacancy', 'salary'])} career" for _ in range(count)
    ]
    return Examples(texts, [()] * count)


def checked(examples, *drawn):
    both = joined(examples, *drawn)
    return dataclasses.replace(both, sampled=[row >= len(examples.texts) for row in range(len(both.texts))])


def test_two_categories_and_twenty_examples_refuse_other_subjects(encode):
    trained = learn(examples_of({name: MESSAGES[name][:10] for name in ("billing", "bug")}), encode, "auto")
    found = verdicts(trained, OFF_TOPIC, encode)
    assert found.count("none") >= 6
    assert "sure" not in found
    assert "none" not in verdicts(trained, [*MESSAGES["billing"][10:11], *MESSAGES["bug"][10:]], encode)


def test_words_alone_refuse_other_subjects(linear):
    assert set(verdicts(linear, OFF_TOPIC)) == {"none"}
    assert verdicts(linear, topics(100, seed=1).texts).count("none") <= 6


@pytest.mark.parametrize("target", [0.9, 0.95, 0.99])
def test_each_sure_answer_is_itself_likely(target):
    sizes = dict.fromkeys(TOPICS, 500)
    model = learn(overlapping(sizes, noise=0.15), target_precision=target).model
    results = model.classify(overlapping(sizes, seed=1, noise=0.15).texts, None)
    assert min(each.ranking[0].likelihood for each in results if each.verdict == "sure") >= 2 * target - 1


def test_examples_of_none_teach_what_to_refuse(encode):
    jobs = [
        f"{start} in your billing department?" for start in ("Any vacancy", "Can I work", "Are there jobs")
    ]
    question = "Is there a job opening in your billing department?"
    before = learn(examples_of(MESSAGES), encode, "auto")
    after = learn(joined(examples_of(MESSAGES), Examples(jobs, [()] * 3)), encode, "auto")
    assert verdicts(before, [question], encode) != ["none"]
    assert verdicts(after, [question, "I was billed two times"], encode)[0] == "none"
    assert (after.report.out_of_scope, after.report.documents) == (3, 36)


def test_a_check_sets_the_thresholds_for_real_texts():
    real = joined(topics(100, seed=1), near_misses(200, seed=1))
    before = evaluate(learn(topics(60), pile=topics(20, seed=3).texts).model, real, None)
    after = evaluate(
        learn(checked(topics(60), topics(20, seed=2), near_misses(40, seed=2))).model, real, None
    )
    assert before.answered_right < 0.8 < 0.9 < after.answered_right
    assert after.sure_precision >= 0.93
    assert after.sure_share > 0.3


def test_the_headline_counts_what_a_person_would_have_seen(linear):
    tests = Examples(["refund the invoice", "zxkq", *OFF_TOPIC[:2]], [("billing",), ("bug",), (), ()])
    assert evaluate(linear.model, tests, None).answered_right == 0.75
    one_of_two = Examples(["refund the invoice payment"], [("billing", "bug")])
    report = evaluate(learn(tagged(300)).model, one_of_two, None)
    assert (report.accuracy, report.answered_right) == (1, 0)


def test_each_of_several_categories_has_its_own_verdict():
    chance, examples = random.Random(0), tagged(900)
    names = [
        (*own, "urgent") if "bug" in own and chance.random() < 0.6 else own for own in examples.categories
    ]
    trained = learn(Examples(examples.texts, names), pile=tagged(100, seed=1).texts)
    doubtful, clear = (answer(trained, sentence(chance, name)) for name in ("bug", "billing"))
    assert (doubtful.categories[0], doubtful.unsure) == ("bug", ["urgent"])
    assert (clear.verdict, clear.categories, clear.unsure) == ("sure", ["billing"], [])
