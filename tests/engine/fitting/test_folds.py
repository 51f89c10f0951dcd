"""No text stands on both sides of a held-out split."""

import random

from app.engine.algorithms import find_algorithm
from app.engine.examples import TrainingSet
from app.engine.training.preparation import prepare
from app.records.settings import Settings
from tests.engine.corpora import TOPICS, examples_of, joined, learn, overlapping, topics

NAMES = ["Ada Lovell", "Bo", "Chidi Okafor", "Dana", "Emre Yilmaz", "Farah", "Gus", "Hana Sato", "Ivo", "Jo"]


def folds_of(special):
    examples = joined(topics(40), examples_of(special))
    prepared = prepare(TrainingSet(examples), Settings(), find_algorithm("linear"))
    wanted = {text for texts in special.values() for text in texts}
    return {
        fold
        for text, fold in zip(prepared.dataset.texts, prepared.dataset.folds, strict=True)
        if text in wanted
    }


def test_copies_share_a_fold_even_across_categories():
    copies = ["Where is my order", "where is  my ORDER", "Where is my order"]
    assert len(folds_of({"billing": copies, "shipping": copies})) == 1


def test_copies_with_a_changed_number_share_a_fold():
    assert len(folds_of({"billing": [f"Order {n} costs ${n * 7}.50" for n in range(20)]})) == 1


def test_copies_with_a_changed_name_share_a_fold():
    texts = [
        f"Dear {name}, your statement number {n} for March is ready to view"
        for n, name in enumerate(NAMES * 3)
    ]
    assert len(folds_of({"billing": texts})) == 1


def test_different_texts_are_spread_over_the_folds():
    assert len(folds_of({"billing": topics(30, seed=1).texts[:30]})) == 10


def test_copies_do_not_flatter_the_report():
    meaningless = overlapping(dict.fromkeys(TOPICS, 40), noise=1)
    chance = random.Random(0)
    copies = [
        examples_of({names[0]: [f"{text} {chance.choice(NAMES).split()[0]} {n}" for n in range(5)]})
        for text, names in zip(meaningless.texts, meaningless.categories, strict=True)
    ]
    assert learn(joined(*copies)).report.accuracy < 0.5


def test_a_long_shared_frame_does_not_make_copies():
    frame = "this message and any files are confidential and meant only for the addressee " * 10
    assert (
        len(folds_of({"billing": [f"{frame} {text} {frame}" for text in topics(30, seed=1).texts[:30]]}))
        == 10
    )
