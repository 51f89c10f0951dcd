"""The answering path, with no store."""

import pytest

from app.engine.examples import Examples, TrainingSet
from app.engine.training.pipeline import train
from app.records.documents import Document
from app.records.settings import Settings
from app.service.answering import Answerer, labels_of
from tests.web.conftest import PETS

BARK = Document("the dog barks", id="7")


@pytest.fixture(scope="module")
def model():
    examples = Examples([text for text, _ in PETS], [(name,) for _, name in PETS])
    *_, trained = train(TrainingSet(examples), Settings(algorithm="linear"), None, lambda progress: None)
    return trained.model


@pytest.mark.parametrize(
    ("said", "expected"),
    [([], ["dogs"]), (["cats"], ["cats"]), (["cats", "cats"], ["cats"]), (["cats", "fish"], ["dogs"])],
)
def test_people_who_agree_come_before_the_model(model, said, expected):
    labels = labels_of([Document("the  dog barks ", (name,)) for name in said])
    [result] = Answerer(model, None, labels=labels).answer([BARK])
    assert (result.id, result.categories, result.source == "person") == ("7", expected, expected == ["cats"])


def test_an_answer_follows_renamed_and_deleted_categories(model):
    [renamed] = Answerer(model, None, {"dogs": "hounds"}).answer([BARK], explain=True)
    assert [each.id for each in renamed.ranking] == ["hounds", "cats"]
    assert renamed.evidence
    [deleted] = Answerer(model, None, {"dogs": None}).answer([BARK])
    assert (deleted.verdict, deleted.categories) == ("none", [])
