"""Finding one category: the order, yes and no, and a bound that stays true."""

import csv
import io
import time

import pytest

from tests.support.piles import HTML, WORDS, pile_of
from tests.web.test_files import undo_link

CATS = " ".join(WORDS["cats"])


def add_file(client, at, texts, name="pile.csv"):
    content = "\n".join(["text", *texts]).encode()
    reply = client.post(f"{at}/files", data={"file": (io.BytesIO(content), name)})
    assert reply.status_code == 201, reply.json
    return reply.json["id"]


class Reader:
    def __init__(self, client, at, truth, headers=None, **query):
        self.client, self.at, self.truth, self.headers = client, at, truth, headers
        self.query = {"find": "cats", **query}

    def get(self, part, **query):
        reply = self.client.get(
            f"{self.at}/review/{part}", query_string=self.query | query, headers=self.headers
        )
        assert reply.status_code == 200, reply.json
        return reply.json

    def next(self, limit=10, **query):
        return self.get("uncategorised", limit=limit, **query)

    def progress(self, **query):
        return self.get("progress", **query)

    def answer(self, items, **more):
        answers = [
            {"id": each["id"], "categories": ["cats"] * self.truth[each["text"]], **more} for each in items
        ]
        reply = self.client.put(f"{self.at}/review", json={"answers": answers}, headers=self.headers).json
        assert not reply["refused"]

    def read(self, rounds, limit=10):
        for _ in range(rounds):
            self.answer(self.next(limit))
        return self.progress()


@pytest.fixture
def reader(client, empty):
    truth = pile_of(30, 270)
    add_file(client, empty, truth)
    assert (
        client.post(f"{empty}/review/find", json={"category": "cats", "description": CATS}).status_code == 201
    )
    return Reader(client, empty, truth)


def test_the_likeliest_come_first_and_the_target_is_met_when_it_says(reader):
    assert reader.progress()["recall_at_least"] == 0
    progress = reader.read(3)
    assert (progress["found"], progress["read"], progress["curve"][-1]) == (30, 30, [30, 30])
    assert progress["recall_at_least"] < 0.2
    needed = progress["more_to_read"]
    assert 0 < needed < 220
    assert reader.read(1, needed - 1)["recall_at_least"] < 0.9
    progress = reader.read(1, 1)
    assert (progress["more_to_read"], progress["statement"]) == (
        0,
        "At least 90% are found, with 95% confidence.",
    )
    assert reader.progress(target=1)["more_to_read"] > 0


def test_one_example_is_enough_and_is_not_counted_as_found(client, empty):
    truth = pile_of(10, 90)
    add_file(client, empty, truth)
    client.post(f"{empty}/review/find", json={"category": "cats", "example": CATS})
    reader = Reader(client, empty, truth)
    assert all(truth[each["text"]] for each in reader.next())
    assert (reader.progress()["found"], reader.progress()["unread"]) == (0, 100)


def test_a_search_says_what_it_needs(client, empty):
    add_file(client, empty, pile_of(2, 8))
    assert "Describe" in client.post(f"{empty}/review/find", json={"category": "cats"}).json["detail"]
    assert client.get(empty).json["categories"] == 0
    assert client.get(f"{empty}/review/uncategorised?find=cats").status_code == 404
    client.post(f"{empty}/categories", json={"id": "cats"})
    reply = client.get(f"{empty}/review/uncategorised?find=cats")
    assert (reply.status_code, "description of it or one example" in reply.json["detail"]) == (409, True)
    assert "or one example" in client.get(f"{empty}/review/uncategorised?find=cats", headers=HTML).text
    assert client.get(f"{empty}/review/progress?find=cats&target=90").status_code == 400


def test_too_many_texts_are_refused(reader, monkeypatch):
    monkeypatch.setattr("app.records.limits.SEARCHED_TEXTS", 299)
    reply = reader.client.get(f"{reader.at}/review/uncategorised?find=cats")
    assert (reply.status_code, "one file at a time" in reply.json["detail"]) == (413, True)


def test_a_pile_with_nothing_to_find_ends_with_a_true_statement(client, empty):
    truth = pile_of(0, 100)
    add_file(client, empty, truth)
    client.post(f"{empty}/review/find", json={"category": "cats", "description": CATS})
    reader = Reader(client, empty, truth)
    progress = reader.read(1, 60)
    assert (progress["recall_at_least"], progress["more_to_read"] > 0) == (0, True)
    assert f"hold at most {progress['missed_at_most']}," in progress["statement"]
    assert reader.read(1, 40)["statement"] == "Every text is read. There was none to find."
    assert reader.next() == []


def test_labels_from_elsewhere_are_no_evidence_about_the_unread(reader):
    reader.read(1)
    documents = reader.client.get(f"{reader.at}/documents?uncategorised=true&limit=1000").json
    reader.answer([each for each in documents if not reader.truth[each["text"]]][:250])
    progress = reader.progress()
    assert (progress["found"], progress["read"], progress["missed_at_most"]) == (10, 260, 40)


def test_imported_examples_do_not_raise_the_bound(reader):
    before = reader.read(1)
    examples = [
        {"text": text, "category": "cats" if is_cat else "(none)"}
        for text, is_cat in pile_of(200, 200, 1).items()
    ]
    assert reader.client.post(f"{reader.at}/documents", json=examples).json["added"] == 400
    assert reader.progress() == before


def test_a_repeated_text_is_read_and_counted_once(client, empty):
    truth = pile_of(5, 15)
    add_file(client, empty, [*truth] * 3)
    client.post(f"{empty}/documents", json=[{"id": f"d{n}", "text": text} for n, text in enumerate(truth)])
    client.post(f"{empty}/review/find", json={"category": "cats", "description": CATS})
    progress = Reader(client, empty, truth).read(2)
    assert (progress["found"], progress["read"], progress["unread"]) == (5, 20, 0)


def test_a_text_that_is_passed_over_or_taken_back_counts_as_missed_and_comes_first(reader):
    first, *others = reader.next(30)
    reader.answer(others)
    for _ in range(2):
        reader.answer(reader.next(120, skip=first["id"]))
    progress = reader.progress()
    assert (progress["found"], progress["skipped"], progress["recall_at_least"] <= 29 / 30) == (29, 1, True)
    assert reader.next(1) == [first]
    reader.answer([first])
    whole = reader.progress()
    reader.answer(others[:9], categories=None, undo=True)
    assert reader.progress()["recall_at_least"] <= 21 / 30
    assert {each["id"] for each in reader.next(9)} == {each["id"] for each in others[:9]}
    reader.answer(others[:9])
    assert reader.progress() == whole


def test_earlier_reading_says_nothing_of_a_new_file(reader):
    before = reader.read(5, 50)
    assert before["recall_at_least"] >= 0.9
    more = pile_of(20, 20, 2)
    file = add_file(reader.client, reader.at, more, "more.csv")
    reader.truth |= more
    assert reader.progress()["recall_at_least"] <= 30 / 50
    reader.next()
    assert reader.progress()["recall_at_least"] <= 30 / 50
    alone = Reader(reader.client, reader.at, more, file=file).read(1, 40)
    assert (alone["found"], alone["unread"]) == (20, 0)
    assert reader.progress()["missed_at_most"] == before["missed_at_most"]


def test_what_a_colleague_holds_is_not_spoken_for(reader):
    client, at = reader.client, reader.at
    keys = [client.post(f"{at}/keys", json={"name": name, "scope": "teach"}).json["key"] for name in "ab"]
    ann, ben = (Reader(client, at, reader.truth, {"Authorization": f"Bearer {key}"}) for key in keys)
    held = ann.next(20)
    progress = ben.read(6, 40)
    assert (progress["found"], progress["recall_at_least"] <= 10 / 30) == (10, True)
    ann.answer(held)
    assert ben.progress()["recall_at_least"] >= 0.9


def test_a_rename_and_the_clean_up_keep_the_trail(reader):
    before = reader.read(2, 100)
    reader.client.put(f"{reader.at}/categories/cats", json={"id": "felines"})
    installation = reader.client.application.extensions["sortwell"]
    for days in (10, 20):
        installation.sweep(time.time() + days * 86400, force=True)
    assert reader.progress() == before | {"category": "felines"}


def test_no_leaves_the_other_categories_open(client, pets):
    client.post(f"{pets}/documents", json={"text": "a parrot sings", "category": "birds"})
    client.post(f"{pets}/documents", json=[{"id": "x", "text": "a dog barks at the puppy and wags"}])

    def say(about, categories, **more):
        answer = {"id": "x", "about": about, "categories": categories, **more}
        return client.put(f"{pets}/review", json={"answers": [answer]}).json["refused"]

    def unread(name):
        return client.get(f"{pets}/review/progress?find={name}").json["unread"]

    assert not say("cats", [])
    assert (unread("cats"), unread("dogs")) == (0, 1)
    result = client.post(f"{pets}/classify", json={"text": "a dog barks at the puppy and wags"}).json
    assert (result["categories"], result.get("source")) == (["dogs"], None)
    assert "answered no" in say("cats", ["cats"], expected=[None])[0]["detail"]
    assert "only that category" in say("cats", ["dogs"])[0]["detail"]
    assert not say("cats", None, undo=True)
    assert client.get(pets).json["uncategorised"] == 1


def test_of_two_categories_no_means_the_other(client, pets):
    client.post(f"{pets}/documents", json=[{"id": "x", "text": "a dog barks"}])
    assert "No, it is <bdi>dogs" in client.get(f"{pets}/review/uncategorised?find=cats", headers=HTML).text
    client.put(f"{pets}/review", json={"answers": [{"id": "x", "about": "cats", "categories": []}]})
    assert client.get(f"{pets}/documents/x").json["category"]["id"] == "dogs"


@pytest.mark.parametrize("algorithm", ["linear", "auto"])
def test_one_category_answers_with_it_or_none_everywhere(client, encoders, algorithm):
    at, truth = "/classifiers/one", pile_of(20, 80)
    client.post("/classifiers", json={"id": "one", "algorithm": algorithm, "categories": f"cats: {CATS}"})
    file = add_file(client, at, truth)
    assert Reader(client, at, truth).read(1, 60)["found"] == 20
    cat, dog = client.post(f"{at}/classify", json=["a kitten purrs on the sofa", "the puppy barks"]).json
    assert (cat["categories"], dog["categories"], dog["verdict"]) == (["cats"], [], "none")
    assert [each["id"] for each in dog["ranking"]] == ["cats"]
    results = client.get(f"{at}/results").json
    assert [(each["id"], each["documents"]) for each in results["categories"]] == [("cats", 20)]
    rows = list(csv.reader(io.StringIO(client.get(f"{at}/files/{file}/download").text)))[1:]
    assert {row[0] for row in rows if row[1] == "cats"} == {text for text in truth if truth[text]}
    tests = [
        {"text": text, "category": "cats" if is_cat else "(none)"}
        for text, is_cat in pile_of(5, 20, 3).items()
    ]
    assert client.post(f"{at}/evaluate", json=tests).json["answered_right"] == 1
    for page in ("report", "report/confused?actual=cats&predicted=(none)", "review/suspects", "review/find"):
        assert client.get(f"{at}/{page}", headers=HTML).status_code == 200


def test_a_merge_sets_the_evidence_aside_until_it_is_undone(client, empty):
    truth = pile_of(30, 270)
    add_file(client, empty, truth)
    client.post(
        f"{empty}/categories", json=[{"id": "cats", "description": CATS}, {"id": "dogs"}, {"id": "owls"}]
    )
    reader = Reader(client, empty, truth)
    before = reader.read(5, 50)
    assert before["recall_at_least"] >= 0.9
    merged = client.put(f"{empty}/categories/dogs", json={"id": "cats"})
    assert reader.progress()["missed_at_most"] == before["unread"]
    client.delete(undo_link(merged))
    assert reader.progress() == before


def test_a_search_learns_under_a_pin_and_spoils_no_spot_check(reader):
    client, at = reader.client, reader.at
    reader.read(1, 40)
    assert (
        client.put(f"{at}/pin", json={"model": client.post(f"{at}/train").json["model"]}).status_code == 200
    )
    check = client.post(f"{at}/checks", json={"size": 40, "seed": 1}).json
    offered = reader.next(260)
    reader.answer(offered, about="cats")
    assert client.get(check["href"]).status_code == 200
    assert (reader.progress()["found"], reader.progress()["unread"]) == (30, 0)
    [cats] = client.get(f"{at}/results").json["categories"]
    assert (cats["estimate"]["low"], cats["estimate"]["high"]) == (0.1, 0.1)


def test_quality_leads_with_the_rare_category_under_its_present_name(client, empty):
    examples = [
        {"text": text, "category": "in" if is_cat else "out"} for text, is_cat in pile_of(20, 180).items()
    ]
    client.post(f"{empty}/documents", json=examples)
    client.post(f"{empty}/train")
    client.put(f"{empty}/pin", json={"model": 1})
    client.put(f"{empty}/categories/in", json={"id": "include"})
    rare = client.get(f"{empty}/report").json["rare"]
    assert (rare["common"], rare["common_share"], rare["categories"]) == ("out", 0.9, ["include"])
    page = client.get(f"{empty}/report", headers=HTML).text
    assert "100% right on the rare examples" in page
    assert page.index("It finds 20 of 20 texts of “include”") < page.index("right on your examples")
    tests = [{"text": "a tax audit", "category": name} for name in ["include", *["out"] * 3]]
    assert client.post(f"{empty}/evaluate", json=tests).json["rare"]["found"] == 0
