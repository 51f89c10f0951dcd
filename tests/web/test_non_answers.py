"""Non-answers get no category and form no themes, and the results count them."""

import csv
from pathlib import Path

import sortwell

SURVEY = Path(__file__).parents[1] / "ingest" / "files" / "themes-non-answers.csv"
TEXTS = [row["Answer"] for row in csv.DictReader(SURVEY.read_text("utf-8-sig").splitlines())]
SHORT = [text for text in TEXTS if len(text) < 15]


def answer(client, url, text):
    result = client.post(f"{url}/classify", json={"text": text}).json
    return result["categories"], result["reason"]


def test_a_non_answer_gets_no_category_although_its_words_are_known(client, pets):
    client.post(f"{pets}/documents", json={"text": "the cat has nothing to eat", "category": "cats"})
    assert answer(client, pets, "Nothing to add") == ([], "non_answer")
    assert answer(client, pets, "nothing to eat") == (["cats"], None)


def test_a_rule_and_a_persons_word_win(client, pets):
    client.post(f"{pets}/rules", json={"contains": "idk", "category": "dogs"})
    client.post(f"{pets}/corrections", json={"text": "No", "category": "cats"})
    answers = [answer(client, pets, text)[0] for text in ("idk", "No", "no!", "n/a")]
    assert answers == [["dogs"], ["cats"], ["cats"], []]


def test_results_say_how_many_there_were(client, pets):
    with SURVEY.open("rb") as file:
        results = f"{client.post(f'{pets}/files', data={'file': (file, 'a.csv')}).json['href']}/results"
    assert client.get(results).json["non_answers"] == len(SHORT) > 80
    rows = client.get(f"{results}/texts?non_answers=true").json
    assert [each["text"] for each in rows] == SHORT

    def correct(text, categories):
        row = next(each["row"] for each in rows if each["text"] == text)
        client.put(f"{results}/texts/{row}", json={"categories": categories})
        return client.get(results).json["non_answers"]

    assert correct("Nothing to add", []) == len(SHORT)
    assert correct("idk", ["cats"]) == len(SHORT) - SHORT.count("idk")


def test_they_form_no_themes(encoders):
    names = sortwell.find_themes(TEXTS).names
    assert {name for text, name in zip(TEXTS, names, strict=True) if text in SHORT} == {None}
    assert len(set(names)) > 2


def test_it_has_no_topic_and_no_tone_of_one(client, encoders):
    settings = {"id": "s", "categories": ["Food", "Service"], "multi_label": True, "tone": True}
    url = client.post("/classifiers", json=settings).location
    result = client.post(f"{url}/classify", json={"text": "No, nothing to add."}).json
    assert (result["reason"], result["categories"], result["mentions"]) == ("non_answer", [], [])
    assert not result["tones"]
