"""How training uses the encoder, and what happens without it."""

import numpy as np
import pytest

from app.config import Config
from app.engine.encoders.bert import Bert as Encoder
from app.errors import Unavailable
from app.ingest.sources import path_sources
from app.records.documents import Document
from app.records.imports import ReadOptions
from app.repository.vectors import StoredVectors
from app.service import documents, encoders
from app.service.classifiers import change_settings, open_classifier
from app.service.classifying import classify
from app.service.imports.importing import import_files
from app.service.installation import Installation
from app.service.reports import final_report
from app.service.training import learning
from tests.support.missing import missing, sized
from tests.support.serving import EXAMPLE

QUESTION = [Document("the thing I bought never came")]


@pytest.fixture
def encoded(classifier, monkeypatch):
    """Every text that reaches the real encoder, once the classifier has the sample and is set to `auto`."""
    try:
        encoders.Encoders(None).load("e5")
    except Unavailable:
        missing("a download from huggingface.co")
    import_files(classifier, path_sources([EXAMPLE]), ReadOptions())
    change_settings(classifier, {"algorithm": "auto"})
    texts, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, given: texts.extend(given) or encode(self, given))
    return texts


@pytest.fixture
def reopened(folder_url):
    """The classifier's trainer in another process."""

    def reopened(**config):
        installation = Installation(Config(store=folder_url, **config))
        return installation.trainer(open_classifier(installation.catalog, "c"))

    return reopened


def test_no_document_is_encoded_twice(reopened, encoded):
    assert final_report(reopened()).algorithm == "semantic"
    at_first = len(encoded)
    assert at_first >= 100
    added = sized(3, 15)  # fifteen small shards are enough to be joined
    for number in range(added):
        fresh = reopened()
        documents.add_document(fresh.classifier, Document(f"Parcel number {number} is late", ("Delivery",)))
        final_report(fresh)
    assert len(encoded) == len(set(encoded)) == at_first + added


def test_long_encoding_takes_up_what_others_have_encoded_meanwhile(classifier):
    texts, read = [f"text {number}" for number in range(2500)], []

    def encode(name, given):
        read.extend(given)
        return np.array([[[float(text.split()[1]) % 1000]] for text in given], np.float32)

    def meanwhile(name, left):
        StoredVectors(classifier).of(name, texts[-300:], encode)

    found = StoredVectors(classifier).of("minilm", texts, encode, meanwhile)
    assert found.ravel().tolist() == [number % 1000 for number in range(2500)]
    assert sorted(read) == sorted(texts)


def test_a_text_that_comes_again_is_not_encoded_again(reopened, encoded):
    trainer = reopened()
    final_report(trainer)
    encoded.clear()
    first, again = classify(trainer, QUESTION * 2)
    assert first == again == classify(trainer, QUESTION)[0]
    assert encoded == [QUESTION[0].text]


def test_the_quick_model_answers_while_the_better_one_trains(installation, classifier, encoded, monkeypatch):
    monkeypatch.setattr(learning, "_ENCODED_CHARACTERS_A_SECOND", 1)
    tickets = []
    installation.runners.dispatch = tickets.append
    [quick] = classify(installation.trainer(classifier), QUESTION)
    assert (quick.pending, classifier.head.latest.algorithm, encoded) == (0, "linear", [])
    documents.add_document(classifier, Document("Thanks for the lovely flowers", ("Praise",)))
    [meanwhile] = classify(installation.trainer(classifier), [Document("Thanks for the lovely flowers")])
    assert (meanwhile.categories, meanwhile.pending, encoded) == (["Praise"], 1, [])
    installation.run_job(tickets[0])
    assert [model.algorithm for model in classifier.refresh().models] == ["semantic"]


def test_without_the_encoder_auto_says_so_and_a_semantic_model_does_not_answer(reopened, encoded, tmp_path):
    final_report(reopened())
    offline = reopened(encoder=str(tmp_path))
    with pytest.raises(Unavailable, match="SORTWELL_ENCODER"):
        classify(offline, QUESTION)
    documents.add_document(offline.classifier, Document("Something new is late", ("Delivery",)))
    report = final_report(offline)
    assert report.algorithm == "linear"
    assert "encoder" in report.choice
