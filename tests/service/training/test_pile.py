"""Learning from a pile that takes long to encode. The encoders are toys."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.records.documents import Document
from app.records.pile import ENOUGH_EXAMPLES, pile_helps
from app.repository.compaction import compact
from app.service.categories import add_categories
from app.service.classifiers import change_settings
from app.service.classifying import classify
from app.service.documents import add_document
from app.service.imports.importing import import_documents
from app.service.reports import final_report
from app.service.review import worth_labelling
from app.service.table.split import split_pile
from app.service.training import learning
from tests.support.hub import Toy

MAIL = "\n\nOn Monday, Ann <ann@example.com> wrote:\n> Is it a bird?"
PILE = [f"my {kind} is number {n}" for kind in ("cat", "dog", "fish") for n in range(10)]


@pytest.fixture
def encoded(hub, installation, classifier, monkeypatch):
    """Every text that reaches an encoder, once the classifier has three names and a pile."""
    for name in ("minilm", "e5"):
        installation.encoders.load(name)
    change_settings(classifier, {"algorithm": "auto"})
    add_categories(classifier, {"cat": "", "dog": "It barks", "fish": ""})
    import_documents(classifier, [Document(text) for text in PILE])
    texts, encode = [], Toy.encode
    monkeypatch.setattr(Toy, "encode", lambda self, given: texts.extend(given) or encode(self, given))
    return texts


@pytest.mark.parametrize("algorithm", ["auto", "semantic"])
def test_names_answer_while_the_pile_waits(installation, classifier, encoded, monkeypatch, algorithm):
    change_settings(classifier, {"algorithm": algorithm})
    monkeypatch.setattr(learning, "_ENCODED_CHARACTERS_A_SECOND", 1)
    tickets = []
    installation.runners.dispatch = tickets.append
    for pending, example in enumerate(
        [Document("a purring pet", ("cat",)), Document("a barking pet", ("dog",)), None]
    ):
        [result] = classify(installation.trainer(classifier), [Document("fish")])
        assert (result.ranking[0].id, result.pending, classifier.head.latest.final) == (
            "fish",
            pending,
            False,
        )
        if example:
            add_document(classifier, example)
    assert not set(encoded) & set(PILE)
    installation.run_job(tickets[0])
    classifier.refresh()
    assert "30 texts that have no category" in final_report(installation.trainer(classifier)).choice


def test_a_request_encodes_only_a_part_of_a_slow_pile(installation, classifier, encoded, monkeypatch):
    monkeypatch.setattr(learning, "_ENCODED_CHARACTERS_A_SECOND", 200)
    installation.runners.dispatch = [].append
    trainer = installation.trainer(classifier)
    split = split_pile(trainer)
    assert 0 < split.sampled == len(set(encoded) & set(PILE)) < 5
    assert len(worth_labelling(trainer, 3)) == 3
    assert len(set(encoded) & set(PILE)) < 15


def test_the_clean_up_keeps_every_vector_that_the_next_training_needs(installation, classifier, encoded):
    import_documents(classifier, [Document(text + MAIL) for text in PILE])
    final_report(installation.trainer(classifier))
    compact(classifier)
    encoded.clear()
    add_document(classifier, Document("one more cat"))
    final_report(installation.trainer(classifier))
    assert encoded == ["one more cat"]


@given(st.lists(st.integers(0, 150), min_size=1))
def test_the_pile_helps_until_the_lower_quartile_has_enough(sizes):
    assert pile_helps(sizes) == (np.quantile(sizes, 0.25) < ENOUGH_EXAMPLES)
