"""The semantic model, and how `auto` chooses."""

import numpy as np
import pytest

from app.engine.diagnostics.evaluation import evaluate
from app.engine.examples import TrainingSet
from app.engine.model_file import dump_model
from app.engine.training.pipeline import train
from app.errors import Unavailable
from app.records.settings import Settings
from tests.engine.corpora import (
    MESSAGES,
    TOPICS,
    answer,
    examples_of,
    learn,
    overlapping,
    support_messages,
    topics,
)  # fmt: skip


def unavailable(name, texts):
    raise Unavailable("There is no encoder here.")


def recorded(encode, seen):
    def record(name, texts):
        seen.extend(texts)
        return encode(name, texts)

    return record


def meaningless(name, texts):
    vectors = np.random.default_rng(len(texts)).normal(size=(len(texts), 1, 384)).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=2, keepdims=True)


@pytest.mark.parametrize(
    ("text", "category"), [("reimbursement", "billing"), ("postman", "shipping"), ("computer glitch", "bug")]
)
def test_unseen_words_are_known_by_their_meaning(semantic, encode, text, category):
    assert answer(semantic, text, encode).categories == [category]


def test_auto_gives_the_quick_model_before_it_encodes(encode):
    seen = []
    models = train(TrainingSet(support_messages()), Settings(), recorded(encode, seen))
    quick = next(models)
    assert (quick.model.algorithm, quick.final, seen) == ("linear", False, [])
    [final] = models
    assert (final.model.algorithm, final.final) == ("semantic", True)
    assert final.report.accuracy > quick.report.accuracy
    assert "meaning" in final.report.choice
    assert len(seen) == len(set(seen))


def test_auto_keeps_the_words_where_the_encoder_adds_nothing():
    examples = overlapping(dict.fromkeys(TOPICS, 100))
    trained = learn(examples, meaningless, "auto")
    assert (trained.model.algorithm, trained.model.encoder) == ("linear", None)
    assert trained.report.accuracy == learn(examples).report.accuracy


def test_auto_finds_that_out_from_a_sample_of_a_large_set():
    seen = []
    examples = overlapping(dict.fromkeys(TOPICS, 5000))
    assert learn(examples, recorded(meaningless, seen), "auto").model.algorithm == "linear"
    assert 0 < len(seen) < len(examples.texts) / 2


def test_without_the_encoder_auto_says_so_and_semantic_fails(semantic):
    trained = learn(support_messages(), unavailable, "auto")
    assert (trained.model.algorithm, trained.final) == ("linear", True)
    assert "There is no encoder here." in trained.report.choice
    with pytest.raises(Unavailable):
        learn(support_messages(), unavailable, "semantic")
    with pytest.raises(Unavailable):
        answer(semantic, "I want a refund", unavailable)


def test_training_is_repeatable(semantic, encode):
    backwards = support_messages().take(range(35, -1, -1))
    assert dump_model(learn(backwards, encode, "semantic").model) == dump_model(semantic.model)


def test_one_example_a_category_is_enough(encode):
    trained = learn(
        examples_of({"money": ["I want a refund"], "bug": ["The app crashes"]}), encode, "semantic"
    )
    assert answer(trained, "give my money back", encode).categories == ["money"]


@pytest.mark.parametrize("each", [1, 3, 8])
@pytest.mark.parametrize("beside", [{}, MESSAGES])
def test_emoji_are_told_apart_by_their_tokens(encode, each, beside):
    faces = {"happy": "😀🎉👍", "sad": "😢💔👎"}
    taught = {name: [(own * 4)[at : 2 * at + 1] for at in range(each)] for name, own in faces.items()}
    trained = learn(examples_of(taught | beside), encode, "auto")
    assert [answer(trained, text, encode).categories for text in ("😀😀", "😢😢")] == [["happy"], ["sad"]]
    assert answer(trained, "🦆", encode).reason == "unrecognised"


def test_the_words_settle_clear_cases_alone(encode):
    seen = []
    model = learn(topics(200), encode, "semantic").model
    test = topics(50, seed=1)
    assert evaluate(model, test, recorded(encode, seen)).accuracy == 1
    assert len(seen) < len(test.texts) / 2


def test_a_text_unlike_every_example_is_never_sure(encode):
    trained = learn(topics(30), encode, "semantic", pile=topics(30, seed=9).texts)
    assert answer(trained, topics(1, seed=1).texts[0], encode).verdict == "sure"
    strange = answer(
        trained, "Medieval monks kept every wool tax receipt, invoice and overdue bill in Latin", encode
    )
    assert strange.ranking[0].likelihood > 0.9
    assert strange.verdict != "sure"
