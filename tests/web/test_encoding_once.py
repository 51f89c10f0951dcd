"""No text or passage is encoded twice, even where each request meets a process that remembers nothing."""

from collections import Counter

import pytest

from app.config import Config
from app.engine.encoders.minilm import MiniLM
from app.service.installation import Installation
from app.web.application import create_app
from tests.support.opinions import opinions
from tests.web.test_files import keep
from tests.web.test_results import sheet

C = "/classifiers/c"
TEXTS = list(opinions(60, 0, several=True))


@pytest.mark.usefixtures("encoders")
@pytest.mark.parametrize(
    ("names", "settings"),
    [(["Food", "Staff"], {"multi_label": True, "tone": True}), (["positive", "negative"], {})],
    ids=["topics with tones", "categories that are tones"],
)
def test_from_a_file_to_its_download(names, settings, folder_url, monkeypatch):
    encoded, encode = Counter(), MiniLM.encode
    monkeypatch.setattr(MiniLM, "encode", lambda self, given: encoded.update(given) or encode(self, given))
    config = Config(store=folder_url)

    def client():
        return create_app(config).test_client()

    def ask(method, url, **request):
        reply = client().open(url, method=method, **request)
        assert reply.status_code < 300, (url, reply.text)
        assert [text for text, count in encoded.items() if count > 1] == [], url

    ask("POST", "/classifiers", json={"id": "c", "encoder": "minilm"} | settings)
    for name in names:
        ask("POST", f"{C}/categories", json={"id": name})
    file = keep(client(), C, sheet([{"answer": text} for text in TEXTS]))
    for text, name in zip(TEXTS, names, strict=False):
        ask("POST", f"{C}/train")
        for url in (f"{C}/results", f"{C}/results/texts", f"{C}/review/uncategorised", f"{file}/download"):
            ask("GET", url)
            ask("GET", url, headers={"Accept": "text/html"})
        ask("POST", f"{C}/corrections", json={"text": text, "categories": [name]})
        Installation(config).sweep(force=True)
    ask("POST", f"{C}/checks", json={"size": 20})
    ask("POST", f"{C}/themes")
    assert {*TEXTS, *(text.partition(". ")[0] + "." for text in TEXTS)} <= set(encoded)
