from app.config import Config
from app.ingest.sources import path_sources
from app.records.documents import Document
from app.records.imports import ReadOptions
from app.service import classifiers, documents
from app.service.classifying import classify
from app.service.imports.importing import import_files
from app.service.installation import Installation
from tests.support.serving import EXAMPLE


def test_the_main_job_survives_a_restart_on_every_store(store_url):
    installation = Installation(Config(store=store_url))
    first = classifiers.create_classifier(installation.catalog, "Help", {"algorithm": "linear"})
    assert import_files(first, path_sources([EXAMPLE]), ReadOptions()).added == 100
    documents.add_document(first, Document("Where is my parcel?", ("Delivery",)))
    question = [Document("I forgot my password")]
    [before] = classify(installation.trainer(first), question)
    assert before.categories == ["Account"]

    installation = Installation(Config(store=store_url))
    [restarted] = classifiers.list_classifiers(installation.catalog)
    assert restarted.head.documents == 101
    assert classify(installation.trainer(restarted), question) == [before]
