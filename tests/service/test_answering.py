"""The answering path, with no store."""

import pytest

from app.engine.examples import Examples, TrainingSet
from app.engine.training.pipeline import train
from app.records.documents import Document
from app.records.settings import Settings
from app.records.votes import Vote
from app.service.answering import Answerer, People
from tests.web.conftest import PETS

BARK = Document("the dog barks", id="7")


@pytest.fixture(scope="module")
def model():
    examples = Examples([text for text, _ in PETS], [(name,) for _, name in PETS])
    *_, trained = train(TrainingSet(examples), Settings(algorithm="linear"), None, lambda progress: None)
    return trained.model


@pytest.mark.parametrize(
    ("said", "disagreement", "expected"),
    [
        ({"cats": 1}, 0, ("cats", "sure", "person")),
        ({"cats": 30, "fish": 1}, 0, ("cats", "sure", "person")),
        ({"cats": 2, "dogs": 1}, 0, ("cats", "unsure", None)),
        ({"cats": 1, "dogs": 1}, 0, ("dogs", "unsure", None)),
        ({"cats": 1}, 0.3, ("cats", "unsure", None)),
        ({"cats": 9}, 0.3, ("cats", "sure", "person")),
    ],
)
def test_votes_come_before_the_model_and_set_the_verdict(model, said, disagreement, expected):
    votes = [Vote((name,), count, checked=False) for name, count in said.items()]
    people = People(lambda keys: dict.fromkeys(keys, votes), disagreement)
    [result] = Answerer(model, None, people=people).answer([BARK])
    assert (*result.categories, result.verdict, result.source or None) == expected
    assert (result.id, result.ranking[0].id) == ("7", "dogs")


def test_an_answer_follows_renamed_and_deleted_categories(model):
    [renamed] = Answerer(model, None, {"dogs": "hounds"}).answer([BARK], explain=True)
    assert [each.id for each in renamed.ranking] == ["hounds", "cats"]
    assert renamed.evidence
    [deleted] = Answerer(model, None, {"dogs": None}).answer([BARK])
    assert (deleted.verdict, deleted.categories) == ("none", [])
