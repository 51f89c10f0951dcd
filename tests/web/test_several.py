"""Texts that mention several things: the question, and themes of their passages."""

import json
import random
from itertools import combinations

import pytest
from click.testing import CliRunner

import app as sortwell
from app.cli import main
from tests.support.piles import HTML

PASSAGES = {
    "food": [
        "The food was delicious.",
        "Our food was tasty.",
        "The food tasted bland.",
        "Lovely fresh food.",
        "The food came cold.",
        "Such spicy food.",
        "Their food is greasy.",
    ],
    "parking": [
        "Parking was easy.",
        "There is no parking.",
        "The parking was full.",
        "Parking is far away.",
        "We found parking.",
        "Free parking outside.",
        "Tight parking spaces.",
    ],
    "music": [
        "The music was loud.",
        "Nice live music.",
        "We liked the music.",
        "Soft music played.",
        "The music never stops.",
        "Great jazz music.",
        "Old music all night.",
    ],
}
QUESTION = "Can a text be about several things?"
C = "/classifiers/c"
pytestmark = pytest.mark.usefixtures("encoders")


def reviews():
    """By text, its topics."""
    chance = random.Random(0)
    topics = [chance.sample(list(PASSAGES), 2) for _ in range(60)]
    return {" ".join(chance.choice(PASSAGES[name]) for name in own): set(own) for own in topics}


REVIEWS = reviews()


def start(client, texts, names=()):
    client.post("/classifiers", json={"id": "c", "encoder": "minilm"})
    client.post(f"{C}/documents", json=[{"text": text} for text in texts])
    for name in names:
        client.post(f"{C}/categories", json={"id": name})


def is_asked(client):
    advice = client.post(f"{C}/train").json["advice"]
    on_page = QUESTION in client.get(f"{C}/results", headers=HTML).text
    assert on_page == any(each["kind"] == "several" for each in advice)
    return on_page


def counted(client):
    return {each["id"].lower(): each["documents"] for each in client.get(f"{C}/results").json["categories"]}


def true_counts():
    return {name: sum(name in topics for topics in REVIEWS.values()) for name in PASSAGES}


@pytest.mark.parametrize("answer", ["true", "false"])
def test_it_asks_until_it_has_an_answer(client, answer):
    start(client, REVIEWS, PASSAGES)
    assert is_asked(client)
    client.put(C, data={"multi_label": answer})
    assert not is_asked(client)
    assert (counted(client) == true_counts()) == (answer == "true")


def test_it_does_not_ask_of_texts_that_keep_to_one_subject(client):
    texts = [" ".join(pair) for own in PASSAGES.values() for pair in combinations(own, 2)]
    start(client, texts, PASSAGES)
    assert not is_asked(client)


def test_themes_are_of_passages_and_count_a_text_once_in_each(client):
    start(client, REVIEWS)
    found = client.post(f"{C}/themes", json={"count": 3}).json
    assert (found["multi_label"], found["texts"], found["unthemed"]) == (True, len(REVIEWS), 0)
    assert {each["words"][0].lower(): each["size"] for each in found["themes"]} == true_counts()
    for theme in found["themes"]:
        assert set(theme["examples"]) <= set(PASSAGES[theme["words"][0].lower()])
        members = client.get(f"{C}/themes/{theme['id']}/documents?limit=100").json
        assert len({each["id"] for each in members}) == len(members) == theme["size"]
    assert QUESTION in client.get(f"{C}/themes", headers=HTML).text

    whole = client.post(f"{C}/themes", json={"count": 3, "multi_label": False}).json
    assert sum(each["size"] for each in whole["themes"]) + whole["unthemed"] == len(REVIEWS)


def test_accepted_themes_of_passages_sort_as_they_did_and_stay_themselves(client):
    start(client, REVIEWS)
    for theme in client.post(f"{C}/themes", json={"count": 3}).json["themes"]:
        client.put(f"{C}/themes/{theme['id']}", json={"name": theme["words"][0]})
    client.post(f"{C}/themes/accept")
    assert counted(client) == true_counts()
    again = client.post(f"{C}/themes", json={"count": 3}).json["themes"]
    assert [each["category"] for each in again] == [each["words"][0] for each in again]


def test_undoing_accepted_themes_of_passages_takes_their_setting_back(client):
    def setting():
        return client.get(C).json["multi_label"]

    start(client, REVIEWS)
    client.post(f"{C}/themes", json={"count": 3})
    client.post(f"{C}/themes/accept")
    assert setting() is True
    undone = client.delete(client.get(f"{C}/changes").json[0]["href"]).json
    assert setting() is None
    client.delete(undone["redo"])
    assert setting() is True


def test_a_deleted_text_leaves_the_themes_of_all_its_passages(client):
    start(client, REVIEWS)
    before = client.post(f"{C}/themes", json={"count": 3}).json["themes"]
    client.delete(client.get(f"{C}/documents").json[0]["href"])
    after = client.get(f"{C}/themes").json["themes"]
    assert sum(each["size"] for each in before) - sum(each["size"] for each in after) == 2


def test_python_and_the_command_give_all_the_themes_of_a_text():
    found = sortwell.find_themes(list(REVIEWS), 3)
    topic = {each.name: each.words[0].lower() for each in found.themes}
    assert [{topic[name] for name in names} for names in found.all_names] == list(REVIEWS.values())
    lines = "\n".join(json.dumps({"text": text}) for text in REVIEWS)
    printed = (
        CliRunner().invoke(main, ["themes", "--count=3", "--passages", "--json", "-"], input=lines).stdout
    )
    assert [json.loads(line)["themes"] for line in printed.splitlines()] == found.all_names


def test_the_pile_still_teaches_once_a_label_has_several_categories(client):
    texts = [f"{text} Table {number}" for number in range(6) for text in REVIEWS]
    start(client, texts, PASSAGES)
    client.post(f"{C}/corrections", json={"text": texts[0], "categories": list(next(iter(REVIEWS.values())))})
    assert f"{len(texts) - 1} texts that have no category" in client.post(f"{C}/train").json["choice"]
