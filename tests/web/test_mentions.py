"""A text with several categories shows the passages that earned each."""

import json
from unittest.mock import Mock

import pytest

import app as sortwell
from app.engine.text import passages
from tests.engine.corpora import tagged
from tests.support.calls import upload
from tests.support.opinions import opinions
from tests.support.piles import HTML
from tests.web.test_files import undo_link

SOUP, SERVED, BILL = "The soup was wonderful,", "but the service was awful.", "The bill was far too high."
TEXT = f"{SOUP} {SERVED}"
pytestmark = pytest.mark.usefixtures("encoders")


@pytest.fixture
def named(client):
    client.post("/classifiers", json={"id": "c", "multi_label": True})
    for name in ("Food", "Service", "Price", "Ambience"):
        client.post("/classifiers/c/categories", json={"id": name})
    return "/classifiers/c"


def quoted(result, text):
    return [(each["category"], text[each["start"] : each["end"]]) for each in result["mentions"]]


def mentions(client, at, text=TEXT):
    return quoted(client.post(f"{at}/classify", json={"text": text}).json, text)


def test_names_alone_give_each_topic_with_its_passage(client, named):
    assert mentions(client, named) == [("Food", SOUP), ("Service", SERVED)]
    assert mentions(client, named, f"🙂 Hello there.\n\n{BILL}") == [("Price", BILL)]
    assert mentions(client, named, "") == []


def test_the_page_quotes_passages_as_text(client, named):
    page = client.post(
        f"{named}/classify", data={"text": f"{SOUP} but the <b> service was rude"}, headers=HTML
    )
    assert f'<mark class="passage">{SOUP}</mark>' in page.text
    assert '<mark class="passage">but the &lt;b&gt; service was rude</mark>' in page.text


def test_mentions_follow_a_person_an_undo_and_a_rule(client, named):
    text = f"{TEXT} {BILL}"
    before = mentions(client, named, text)
    reply = client.post(f"{named}/corrections", json={"text": text, "categories": ["Price"]})
    assert mentions(client, named, text) == [("Price", BILL)]
    client.delete(undo_link(reply))
    assert mentions(client, named, text) == before
    client.post(f"{named}/rules", json={"contains": "soup", "category": "Food"})
    assert mentions(client, named) == [("Food", SOUP)]


def test_mentions_of_a_pinned_model_follow_renames_and_merges(client, named):
    client.put(f"{named}/pin", json={"model": client.post(f"{named}/train").json["model"]})
    for old, new in [("Food", "x"), ("Service", "Food"), ("x", "Service")]:
        client.put(f"{named}/categories/{old}", json={"id": new})
    assert mentions(client, named) == [("Service", SOUP), ("Food", SERVED)]
    client.put(f"{named}/categories/Service", json={"id": "Food"})
    assert mentions(client, named) == [("Food", SOUP), ("Food", SERVED)]


def test_words_alone_find_the_passages_too(client, empty):
    examples = tagged(150)
    rows = [
        {"text": text, "categories": names}
        for text, names in zip(examples.texts, examples.categories, strict=True)
    ]
    client.post(f"{empty}/documents", json=rows)
    found = mentions(client, empty, "Hello team. Refund my invoice. The parcel delivery is late.")
    assert found == [("billing", "Refund my invoice."), ("shipping", "The parcel delivery is late.")]


def test_a_download_has_them_without_an_encoder_too(client, pets):
    client.put(pets, json={"multi_label": True, "algorithm": "linear"})
    file = upload(client, f"{pets}/files", "text\na cat purrs\n", "rows.csv").json["href"]
    [result] = client.get(f"{file}/download?format=json").json
    assert result["mentions"] == [{"category": "cats", "start": 0, "end": 11}]


def test_no_passage_is_cut_for_answers_that_show_none(client, pets, monkeypatch):
    client.put(pets, json={"multi_label": True, "algorithm": "linear"})
    examples = tagged(150)
    estimator = sortwell.Classifier(algorithm="linear").fit(examples.texts, examples.categories)
    cut = Mock(wraps=passages.split_passages)
    monkeypatch.setattr(passages, "split_passages", cut)
    assert "cats" in upload(client, f"{pets}/classify?format=csv", "text\na cat purrs\n", "rows.csv").text
    texts = ["Refund my invoice.", "The parcel delivery is late."]
    assert estimator.predict(texts) == [["billing"], ["shipping"]]
    assert len(estimator.predict_proba(texts)) == 2
    cut.assert_not_called()
    assert all(result.mentions for result in estimator.classify(texts))
    cut.assert_called()


def test_a_sorted_file_has_them(client, named):
    reply = upload(client, f"{named}/classify?format=json", json.dumps({"text": TEXT}), "rows.jsonl")
    assert quoted(reply.json[0], TEXT) == [("Food", SOUP), ("Service", SERVED)]


def test_a_topics_rows_show_its_passages_also_by_tone(client, named):
    long = f"{'We came on a Monday. ' * 30}The service was rude."
    client.put(named, json={"tone": True})
    client.post(
        f"{named}/documents", json=[{"text": each} for each in (TEXT, long, "The service was lovely.")]
    )
    address = f"{named}/results/texts?category=service&tone=negative"
    assert [quoted(row, row["text"]) for row in client.get(address).json] == [
        [("Service", SERVED)],
        [("Service", "The service was rude.")],
    ]
    page = client.get(address, headers=HTML).text
    assert f'{SOUP} <mark class="passage">{SERVED}</mark>' in page
    assert '<summary><mark class="passage">The service was rude.</mark>' in page


def test_each_passage_is_encoded_once(client, named, encoders, monkeypatch):
    encoder, read = type(encoders.load("minilm")), []
    encode = encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda self, texts: read.extend(texts) or encode(self, texts))
    client.put(named, json={"tone": True, "encoder": "minilm"})
    client.post(f"{named}/documents", json=[{"text": each} for each in opinions(40, 7, several=True)])
    assert client.get(f"{named}/results/texts?category=Food").json
    client.post(f"{named}/corrections", json={"text": TEXT, "categories": ["Food", "Service"]})
    assert client.get(f"{named}/results/texts?category=Food").json
    assert len(read) == len(set(read)) > 40
