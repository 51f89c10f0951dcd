"""Python and the server give the same answers, and read each other's files."""

import doctest
import io

import msgspec
import pytest

import app as sortwell
from app.config import Config
from app.web.application import create_app
from tests.support.serving import EXAMPLE, ROOT

C = "/classifiers/c"
ASKED = ["I cannot sign in", "my parcel is late and I want my money back", "Grüße aus Köln", ""]


@pytest.fixture
def server(folder_url):
    client = create_app(Config(store=folder_url)).test_client()
    client.post("/classifiers", json={"id": "c"})
    return client


def answers(results):
    """Without the model's number, which counts trainings."""
    results = msgspec.json.decode(msgspec.json.encode(results))
    return [{key: value for key, value in each.items() if key != "model"} for each in results]


def served(server, texts=ASKED):
    server.post(f"{C}/train")
    return answers(server.post(f"{C}/classify", json=[{"text": text} for text in texts]).json)


def teach(server, texts, labels, **settings):
    server.put(C, json=settings)
    rows = [{"text": text, "category": label} for text, label in zip(texts, labels, strict=True)]
    assert server.post(f"{C}/documents", json=rows).json["added"]


def exported(server, folder):
    (folder / "c.sortwell").write_bytes(server.get(f"{C}/export?format=sortwell").data)
    return sortwell.load(folder / "c.sortwell")


@pytest.mark.parametrize("algorithm", ["auto", "linear", "sortdc"])
def test_the_same_messy_documents_give_the_same_answers(server, examples, algorithm):
    texts = [*examples[0], *examples[0][:9], "Is there a shop near me?"]
    labels = [*examples[1], *(label.upper() for label in examples[1][:9]), None]
    teach(server, texts, labels, algorithm=algorithm, target_precision=0.8)
    fitted = sortwell.Classifier(algorithm=algorithm, target_precision=0.8).fit(texts, labels)
    assert answers(fitted.classify([*ASKED, texts[0]])) == served(server, [*ASKED, texts[0]])


def test_described_categories_give_the_same_answers_and_survive_a_file(server, examples, tmp_path):
    described = {"Account": "Signing in and passwords", "Billing": "", "Praise": "Thanks and compliments"}
    for name, description in described.items():
        assert (
            server.post(f"{C}/categories", json={"id": name, "description": description}).status_code == 201
        )
    teach(server, *examples)
    fitted = sortwell.Classifier(categories=described).fit(*examples)
    assert answers(fitted.classify(ASKED)) == served(server)
    assert "Praise" in fitted.classes_
    fitted.save(tmp_path / "saved.sortwell")
    assert sortwell.load(tmp_path / "saved.sortwell").categories.items() >= described.items()


def test_an_export_loads_with_its_model_and_settings(server, examples, tmp_path, monkeypatch):
    teach(server, *examples, algorithm="linear", target_precision=0.8)
    assert server.put(f"{C}/categories/Account", json={"id": "Access"}).status_code == 200
    expected = served(server)
    monkeypatch.setattr("app.service.training.learning._Training", None)
    loaded = exported(server, tmp_path)
    assert answers(loaded.classify(ASKED)) == expected
    assert (loaded.target_precision, loaded.report_.documents) == (0.8, 100)
    assert loaded.classify(ASKED[:1], explain=True)[0].evidence


def test_an_export_with_a_pin_answers_with_the_pinned_model(server, examples, tmp_path):
    teach(server, *examples, algorithm="linear")
    server.put(f"{C}/pin", json={"model": server.post(f"{C}/train").json["model"]})
    teach(server, ["I cannot sign in at all"], ["Delivery"])
    assert server.put(f"{C}/categories/Account", json={"id": "Access"}).status_code == 200
    assert answers(exported(server, tmp_path).classify(ASKED)) == served(server)
    assert served(server)[0]["pending"]


def test_a_saved_classifier_goes_on_at_the_server(server, linear, examples, tmp_path):
    linear.fit(*examples).save(tmp_path / "saved.sortwell")
    file = (io.BytesIO((tmp_path / "saved.sortwell").read_bytes()), "saved.sortwell")
    assert server.post(f"{C}/documents", data={"file": file}).json["added"] == 100
    assert served(server) == answers(linear.classify(ASKED))
    assert server.get(C).json["state"] == "ready"


def test_an_export_of_the_first_release_loads():
    loaded = sortwell.load(ROOT / "tests" / "formats" / "1.sortwell")
    assert loaded.predict_proba(["hello"]).shape == (1, 3)  # one of its categories has no examples


def test_other_files_are_refused(linear, examples, tmp_path):
    with pytest.raises(ValueError, match=r"not a \.sortwell file"):
        sortwell.load(EXAMPLE)
    with pytest.raises(FileNotFoundError):
        sortwell.load(tmp_path / "absent.sortwell")
    linear.fit(*examples).save(cut := tmp_path / "cut.sortwell")
    cut.write_bytes(cut.read_bytes()[:-200])
    with pytest.raises(ValueError, match=r"cut\.sortwell"):
        sortwell.load(cut)


def test_the_examples_of_the_manual_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = doctest.testfile(str(ROOT / "docs" / "python.md"), module_relative=False, encoding="utf-8")
    assert outcome.failed == 0 < outcome.attempted
