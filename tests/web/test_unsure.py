"""Wherever a page says “unsure”, it says why, or what would change that."""

import random
import re

from tests.engine.corpora import topics
from tests.support.piles import TRUTH, texts_of

PAGE = {"Accept": "text/html"}


def words(page, id):
    inner = re.search(rf'id="{id}">(.*?)</p>', page.text, re.DOTALL)
    return " ".join(re.sub("<[^>]*>", "", inner[1]).split()) if inner else ""


def doubt(client, classifier, text="the cat purrs", **headers):
    return words(client.post(f"{classifier}/classify", data={"text": text}, headers=PAGE | headers), "doubt")


def test_with_only_examples_it_asks_for_real_texts(client, pets):
    assert doubt(client, pets) == (
        "No answer is sure yet. That takes a spot check of 30 real texts, so add a file of them."
    )


def test_results_quality_review_and_try_name_the_same_way_to_sure(client, empty):
    tidy = [{"text": text, "category": name} for text, name in texts_of(120, 0, ("cats", "dogs")).items()]
    messy = {f"{text} hello again, thanks {n}x": name for n, (text, name) in enumerate(TRUTH.items())}
    client.post(f"{empty}/documents", json=tidy + [{"text": text} for text in messy])

    def told():
        client.post(f"{empty}/train")
        client.get(f"{empty}/results")
        results, review = (client.get(f"{empty}/{at}", headers=PAGE) for at in ("results", "review/progress"))
        lines = {
            words(results, "doubt"),
            words(client.get(f"{empty}/report", headers=PAGE), "doubt"),
            words(review, "progress"),
            doubt(client, empty, tidy[0]["text"] + " too"),
        }
        assert len(lines) == 1, lines
        return lines.pop()

    assert told() == "No answer is sure yet. That takes a spot check of 30 texts."
    check = client.post(f"{empty}/checks", json={"seed": 0}).json
    answers = [
        {"id": each["id"], "categories": [messy[each["text"]] or "(none)"]} for each in check["documents"]
    ]
    client.put(check["href"], json={"answers": answers[:22]})
    assert told() == "No answer is sure yet. That takes 8 more answers in your spot check."
    assert "After 8 more" in client.get(check["href"], headers=PAGE).text
    client.put(check["href"], json={"answers": answers[22:30]})
    client.post(f"{empty}/train")
    assert client.get(f"{empty}/results").json["sure"]
    assert not words(client.get(f"{empty}/results", headers=PAGE), "doubt")
    assert "can now be sorted alone" in client.get(f"{empty}/review/progress", headers=PAGE).text


def test_a_model_that_is_often_wrong_asks_for_examples_and_not_for_a_check(client, empty):
    texts = topics(500).texts[:1000]
    rows = [
        {"text": f"{text} {n}", "category": random.Random(n).choice("ab")} for n, text in enumerate(texts)
    ]
    client.post(f"{empty}/documents", json=rows)
    client.post(f"{empty}/train")
    assert doubt(client, empty, texts[0]) == "No answer is sure yet. That takes more examples: label some."


def test_a_model_that_can_be_sure_says_why_it_is_not(client, empty):
    examples = topics(60)
    rows = zip(examples.texts, examples.categories, strict=True)
    client.post(f"{empty}/documents", json=[{"text": text, "categories": names} for text, names in rows])
    client.post(f"{empty}/documents", json=[{"text": text} for text in topics(20, seed=1).texts])
    assert "is not likely enough for a sure answer" in doubt(
        client, empty, "please invoice refund parcel courier"
    )


def test_a_key_that_only_classifies_learns_nothing_of_the_examples(client, pets):
    key = client.post(f"{pets}/keys", json={"name": "Ann", "scope": "classify"}).json["key"]
    told = doubt(client, pets, Authorization=f"Bearer {key}")
    assert told == "Sortwell has too little evidence to be sure of this text."
