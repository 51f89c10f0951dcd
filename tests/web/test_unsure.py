"""Wherever a page says “unsure”, it says why, or what would change that."""

import re

from tests.engine.corpora import topics
from tests.support.piles import TRUTH, answer_of
from tests.web.conftest import PETS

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


def test_results_review_and_try_name_the_same_way_to_sure(client, pets):
    tidy = [{"text": f"{text} {n}", "category": name} for text, name in PETS for n in range(12)]
    client.post(f"{pets}/documents", json=tidy + [{"text": text} for text in TRUTH])

    def told():
        client.post(f"{pets}/train")
        client.get(f"{pets}/results")
        results, review = (client.get(f"{pets}/{at}", headers=PAGE) for at in ("results", "review/progress"))
        [line] = {words(results, "doubt"), words(review, "progress"), doubt(client, pets)}
        return line

    assert told() == "No answer is sure yet. That takes a spot check of 30 texts."
    check = client.post(f"{pets}/checks", json={"seed": 0}).json
    answers = [answer_of(each) for each in check["documents"]]
    client.put(check["href"], json={"answers": answers[:22]})
    assert told() == "No answer is sure yet. That takes 8 more answers in your spot check."
    assert "After 8 more" in client.get(check["href"], headers=PAGE).text
    client.put(check["href"], json={"answers": answers[22:30]})
    client.put(pets, json={"target_precision": 0.999})
    assert told() == "No answer is sure yet. That takes more examples: label some."


def test_a_model_that_can_be_sure_says_why_it_is_not(client, empty):
    examples = topics(60)
    rows = zip(examples.texts, examples.categories, strict=True)
    client.post(f"{empty}/documents", json=[{"text": text, "categories": names} for text, names in rows])
    client.post(f"{empty}/documents", json=[{"text": text} for text in topics(20, seed=1).texts])
    texts = dict(zip(map(tuple, examples.categories), examples.texts, strict=True))
    assert "is not likely enough for a sure answer" in doubt(client, empty, " ".join(texts.values()))


def test_a_key_that_only_classifies_learns_nothing_of_the_examples(client, pets):
    key = client.post(f"{pets}/keys", json={"name": "Ann", "scope": "classify"}).json["key"]
    told = doubt(client, pets, Authorization=f"Bearer {key}")
    assert told == "Sortwell has too little evidence to be sure of this text."
