"""Repeated rows as votes, and corrections that hold."""

import io

import pytest

MARKET = "corner market 12"
ROWS = [(MARKET, "Food")] * 30 + [(MARKET, "Cleaning"), (MARKET, "Other"), ("fresh bakery", "Food")]
ROWS += [("city market cleaning", "Cleaning"), ("corner hardware", "Other"), ("market research ltd", "Other")]


def sheet(rows):
    return io.BytesIO("".join(f"{text},{name}\n" for text, name in [("text", "category"), *rows]).encode())


@pytest.fixture
def teach(client, empty):
    def send(*files):
        return client.post(
            f"{empty}/documents", data={"file": [(sheet(rows), f"{n}.csv") for n, rows in enumerate(files)]}
        )

    return send


@pytest.fixture
def ask(client, empty):
    return lambda text: client.post(f"{empty}/classify", json={"text": text}).json


def votes(result):
    return {each["categories"][0]: each["votes"] for each in result.get("votes", [])}


def test_repeats_are_votes_and_no_contradiction(client, empty, teach, ask):
    summary = teach(ROWS).json
    assert [summary[name] for name in ("rows", "added", "duplicates", "repeats", "notes")] == [
        36,
        7,
        29,
        29,
        [],
    ]
    result = ask(MARKET)
    assert (result["categories"], result["verdict"], result["source"]) == (["Food"], "sure", "person")
    assert votes(result) == {"Food": 30, "Cleaning": 1, "Other": 1}
    assert result["ranking"][0]["id"] == "Food"
    assert client.get(f"{empty}/review/contradictions").json == []
    teach([(MARKET, "Other")] * 20)
    assert len(client.get(f"{empty}/review/contradictions").json) == 1
    assert ask(MARKET)["verdict"] == "unsure"


def test_no_file_counts_twice_and_a_longer_one_can_be_undone(client, empty, teach, ask):
    teach(ROWS, ROWS)
    assert teach(ROWS).json["repeats"] == 0
    for format in ("csv", "jsonl", "sortwell"):
        exported = io.BytesIO(client.get(f"{empty}/export?format={format}").data)
        assert client.post(f"{empty}/documents", data={"file": (exported, f"e.{format}")}).json["added"] == 0
    assert votes(ask(MARKET))["Food"] == 30
    longer = teach(ROWS + [(MARKET, "food")] * 5)
    assert votes(ask(MARKET))["Food"] == 35
    client.delete(longer.headers["Location"])
    assert votes(ask(MARKET))["Food"] == 30


def test_a_correction_holds_at_once_and_against_the_old_file(client, empty, teach, ask):
    teach(ROWS)
    ask(MARKET)
    client.post(f"{empty}/documents", json={"text": f" {MARKET}", "category": "Other"})
    unlearnt = client.post(f"{empty}/classify?wait=0", json={"text": MARKET}).json
    assert (unlearnt["categories"], unlearnt["verdict"], unlearnt["source"]) == (["Other"], "sure", "person")
    teach(ROWS)
    assert votes(ask(MARKET)) == {"Other": 32}
    client.post(f"{empty}/documents", json={"text": MARKET, "none": True})
    assert (ask(MARKET)["verdict"], ask(MARKET)["source"]) == ("none", "person")


def test_one_vote_is_not_sure_where_repeats_often_disagree(teach, ask):
    teach(
        [(f"shop {n}", name) for n in range(20) for name in ("Food", "Other")]
        + [("baker", "Food")]
        + [("grocer", "Food")] * 12
    )
    assert (ask("baker")["categories"], ask("baker")["verdict"]) == (["Food"], "unsure")
    assert ask("grocer")["verdict"] == "sure"


def test_a_persons_word_comes_before_a_pinned_model(client, pets, ask):
    earlier, later, similar = (
        "the dog barks at the postman",
        "the dog fetches sticks",
        "the dog barks at dawn",
    )
    client.post(f"{pets}/documents", json={"text": earlier, "category": "cats"})
    before = [ask(text) for text in (earlier, later, similar)]
    client.put(f"{pets}/pin", json={"model": before[0]["model"]})
    assert [ask(text) for text in (earlier, later, similar)] == before
    assert (before[0]["source"], before[1]["categories"]) == ("person", ["dogs"])
    client.post(f"{pets}/documents", json={"text": later, "category": "cats"})
    assert (ask(later)["categories"], ask(later)["source"]) == (["cats"], "person")
    assert ask(similar) == before[2] | {"pending": 1}


def test_a_classify_key_gets_the_same_categories_and_no_source(client, empty, teach):
    teach(ROWS)
    client.post(f"{empty}/rules", json={"contains": "bread", "category": "Other"})
    key = {"Authorization": "Bearer " + client.post(f"{empty}/keys", json={}).json["key"]}
    texts = [{"text": "corner hardware"}, {"text": "fresh bakery bread"}]
    own, theirs = (client.post(f"{empty}/classify", json=texts, headers=each).json for each in ({}, key))
    assert [each["source"] for each in own] == ["person", "rule"]
    assert theirs == [{k: v for k, v in each.items() if k not in ("source", "votes", "rule")} for each in own]


def test_sortdc_counts_every_repeat_and_keeps_its_formula(client, empty, teach, ask):
    client.put(empty, json={"algorithm": "sortdc"})
    teach(ROWS)
    client.post(f"{empty}/rules", json={"contains": "12", "category": "Other"})
    shown = client.get(f"{empty}/categories", json={"text": "12"}).json
    assert {each["id"]: each["likelihood"] for each in shown} == {
        "Food": 30 / 32,
        "Cleaning": 1 / 32,
        "Other": 1 / 32,
    }
