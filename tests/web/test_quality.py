"""What the report counts and says, test files, and the search for wrong labels."""

import pytest

from tests.support.calls import upload
from tests.support.piles import HTML, answer, draw

TEST_FILE = """message,truth,note
cat kitten purrs meows milk,cats,a
dog puppy barks wags leash,dogs,b
dog puppy barks bone stick,Other,c
invoice tax salary audit,(none),d
printer office budget meeting,,e
cat purrs whiskers sofa,Junk,f
"""


def test_the_headline_says_what_it_was_measured_on(client, pile):
    report = client.get(f"{pile}/report").json
    assert (report["measured_on"], report["check"]) == ("examples", None)
    assert "% right on your real texts" not in client.get(f"{pile}/report", headers=HTML).text
    figures = answer(client, draw(client, pile, size=30))
    assert client.get(f"{pile}/report").json["check"]["accuracy"] == figures["accuracy"]
    page = client.get(f"{pile}/report", headers=HTML).text
    assert page.index("right on your real texts</h2>") < page.index("on your examples")


def test_a_test_file_is_previewed_and_its_rows_without_a_category_count(client, pile):
    before = client.get(pile).json["documents"]
    staged = upload(client, f"{pile}/uploads", TEST_FILE, "test.csv", purpose="test").json
    assert f'action="{pile}/evaluate"' in client.get(f"{staged['href']}?purpose=test", headers=HTML).text
    choices = {"text_column": "message", "category_column": "truth"}
    merges = {"merge": "Other", "into": "(none)", "ignore": "Junk"}
    report = client.post(f"{pile}/evaluate", data={"upload": staged["id"], **choices, **merges}).json
    assert (report["measured_on"], report["judged"], report["out_of_scope"]) == ("test_file", 2, 3)
    assert (report["accuracy"], report["answered_right"]) == (1, 0.8)
    assert client.get(pile).json["documents"] == before


def test_a_test_asks_the_model_and_counts_the_texts_that_are_examples(client, pile):
    mislabelled = {"text": "cat kitten purrs meows whiskers milk mouse sofa", "category": "dogs"}
    client.post(f"{pile}/documents", json=mislabelled)
    report = client.post(f"{pile}/evaluate", json=[mislabelled]).json
    assert (report["accuracy"], report["also_examples"]) == (0, 1)


def test_a_test_applies_the_rules(client, pile):
    tests = [
        {"text": "dog puppy barks wags leash", "category": "dogs"},
        {"text": "cat kitten purrs meows Rex", "category": "dogs"},
        {"text": "tax audit for Rex", "none": True},
        {"text": "tax audit budget", "none": True},
    ]
    assert client.post(f"{pile}/evaluate", json=tests).json["accuracy"] == 0.5
    client.post(f"{pile}/rules", json={"contains": "Rex", "category": "dogs"})
    report = client.post(f"{pile}/evaluate", json=tests).json
    assert (report["accuracy"], report["answered_right"], report["out_of_scope_none"]) == (1, 0.75, 1)
    assert report["sure_share"] * (1 - report["sure_precision"]) == pytest.approx(0.25, abs=0.01)


@pytest.fixture
def slip(client, pile):
    """A text about cats that was labelled twice, as after a lost reply, with the key for dogs."""
    href = client.post(f"{pile}/documents", json={"text": "cat kitten purrs meows whiskers milk"}).json[
        "href"
    ]
    for _ in range(2):
        client.put(href, json={"category": "dogs"})
    return href


def test_a_label_from_review_is_doubted_until_a_person_confirms_it(client, pile, slip):
    def suspects():
        client.post(f"{pile}/train")
        return [each["href"] for each in client.get(f"{pile}/review/suspects").json]

    assert suspects() == [slip]
    client.put(slip, json={"category": "dogs"})
    client.post(f"{pile}/documents", json={"text": "a puppy barks", "category": "dogs"})
    assert suspects() == []
