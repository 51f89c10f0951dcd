"""A file that is saved without texts answers as the classifier did, and holds no document."""

import gzip
import json
import pickle
import zlib
from base64 import b64decode

import pytest
import Stemmer

import app as sortwell
from app.config import Config
from app.web.application import create_app
from tests.engine.corpora import topics
from tests.support.calls import upload

pytestmark = pytest.mark.filterwarnings("ignore:The texts are sorted without these fields")

SECRET = "kindly refund the parcel that Wilhelmina Okonkwo never once received at home"
ASKED = ["my parcel is late", "a wrong invoice", "the zebra", ""]


def answers(classifier):
    results = classifier.classify(ASKED, fields=[{"desk": "north"}] * len(ASKED), top=0, explain=True)
    return [(each.verdict, each.categories, each.ranking, each.evidence, each.source) for each in results]


def fitted(several=False, **settings):
    examples = topics(12)
    texts, labels = [*examples.texts, SECRET], [*(list(names) for names in examples.categories), ["billing"]]
    labels = [*labels[:-1], ["billing", "shipping"]] if several else [each[0] for each in labels]
    fields = {"desk": [("north", "south")[number % 2] for number in range(len(texts))]}
    rules = [{"contains": "zebra", "category": "shipping"}]
    return sortwell.Classifier(rules=rules, **settings).fit(texts, labels, fields=fields)


def unpacked(path):
    """All that a file holds, with nothing left compressed or encoded."""
    whole = gzip.decompress(path.read_bytes())
    parts = json.loads(whole.splitlines()[0])["sortwell"]["model"]["parts"]
    return whole + b"".join(inflated(b64decode(part)) for part in parts.values())


def inflated(data):
    """The data, and every zlib stream in it."""
    streams = [data]
    for start in (at for at, byte in enumerate(data) if byte == 0x78):
        try:
            streams.append(zlib.decompressobj().decompress(memoryview(data)[start:]))
        except zlib.error:
            continue
    return b"".join(streams)


@pytest.mark.parametrize(
    ("algorithm", "several"),
    [("linear", False), ("linear", True), ("sortdc", False), ("bar", False), ("semantic", False)],
)
def test_it_answers_the_same_and_holds_no_text(request, tmp_path, algorithm, several):
    if algorithm == "semantic":
        request.getfixturevalue("encoders")
    classifier = fitted(several, algorithm=algorithm)
    whole, shared = tmp_path / "whole.sortwell", tmp_path / "shared.sortwell"
    classifier.save(whole), classifier.save(shared, texts=False)
    assert SECRET.encode() in unpacked(whole)
    assert b"never once received at home" not in unpacked(shared)
    assert b"okonkwo" in unpacked(shared).lower()  # as the manual warns

    loaded = sortwell.load(shared)
    assert SECRET.encode() not in pickle.dumps(loaded)
    loaded.save(whole)
    for copy in (loaded, pickle.loads(pickle.dumps(loaded)), sortwell.load(whole)):
        assert answers(copy) == answers(classifier)
        assert list(copy.predict(ASKED)) == list(classifier.predict(ASKED))
        assert (copy.predict_proba(ASKED) == classifier.predict_proba(ASKED)).all()


@pytest.mark.parametrize("algorithm", ["linear", "auto"])
def test_the_server_answers_with_it_under_a_newer_stemmer(
    tmp_path, folder_url, monkeypatch, encoders, algorithm
):
    classifier, path = fitted(algorithm=algorithm, lang="english", stemming=True), tmp_path / "a.sortwell"
    classifier.save(path, texts=False)
    expected = [each.categories for each in classifier.classify(ASKED)]
    monkeypatch.setattr(Stemmer, "version", lambda: "99")
    client = create_app(Config(store=folder_url)).test_client()
    url = upload(client, "/classifiers", path.read_bytes(), path.name).location
    assert client.get(f"{url}/documents").json == []
    assert [each["categories"] for each in client.post(f"{url}/classify", json=ASKED).json] == expected
    sheet = upload(client, f"{url}/classify", "text\n" + "\n".join(ASKED[:3]))
    assert [each["categories"] for each in sheet.json] == expected[:3]
    assert client.post(f"{url}/classify?explain=1", json={"text": ASKED[0]}).json["similar"] == []
    assert (client.get(url).json["state"], client.get(f"{url}/report").status_code) == ("pinned", 200)
    pages = {
        page: client.get(url + page, headers={"Accept": "text/html"}, follow_redirects=True)
        for page in ("", "/report", "/review", "/documents", "/results", "/use", "/settings")
    }
    assert {page: reply.status_code for page, reply in pages.items()} == dict.fromkeys(pages, 200)
    assert "Paste or type a text" in pages[""].text
