"""Answers from Review, groups of similar texts, and progress."""

import pytest


@pytest.fixture
def pile(client, pets):
    rows = [
        {"id": f"{pet}{n}", "text": f"{n} a {pet} {does}"}
        for pet, does in [("cat", "purrs"), ("dog", "barks")]
        for n in range(15)
    ]
    client.post(f"{pets}/documents", json=rows)
    return pets


def put(client, classifier, *answers):
    reply = client.put(f"{classifier}/review", json={"answers": answers})
    assert reply.status_code == 200
    return reply.json


def label(client, classifier, id):
    document = client.get(f"{classifier}/documents/{id}").json
    return [each["id"] for each in document["categories"]] or ([] if document["none"] else None)


def test_the_last_answer_counts_and_sending_it_again_changes_nothing(client, pile):
    answers = [
        {"id": "cat0", "categories": ["typo"], "expected": [None]},
        {"id": "cat0", "categories": ["CATS"], "expected": [None, ["typo"]]},
        {"id": "cat1", "categories": [], "expected": [None]},
        {"id": "p0", "categories": None},
    ]
    assert put(client, pile, *answers) == {"saved": 3, "refused": []}
    assert client.post(f"{pile}/train").json
    assert put(client, pile, *answers) == {"saved": 3, "refused": []}
    assert [label(client, pile, id) for id in ("cat0", "cat1", "p0")] == [["cats"], [], None]
    assert (client.get(pile).json["categories"], client.get(pile).json["pending"]) == (2, 0)


def test_a_refused_answer_holds_up_no_other_and_leaves_no_category(client, pile):
    reply = put(
        client,
        pile,
        {"id": "gone", "categories": ["cats"]},
        {"id": "p0", "categories": ["new"], "expected": [None]},
        {"id": "dog0", "categories": ["dogs"]},
    )
    assert [(each["id"], each.get("stored")) for each in reply["refused"]] == [
        ("gone", None),
        ("p0", ["cats"]),
    ]
    assert (reply["saved"], label(client, pile, "dog0")) == (1, ["dogs"])
    assert client.get(pile).json["categories"] == 2


def test_an_answer_follows_a_rename_but_not_a_name_that_another_has_taken(client, pile):
    client.put(f"{pile}/categories/cats", json={"id": "felines"})
    put(client, pile, {"id": "cat0", "categories": ["cats"], "revision": 1})
    assert label(client, pile, "cat0") == ["felines"]
    client.put(f"{pile}/categories/dogs", json={"id": "hounds"})
    client.post(f"{pile}/categories", json={"id": "dogs"})
    [refusal] = put(client, pile, {"id": "dog0", "categories": ["dogs"], "revision": 1})["refused"]
    assert "another category" in refusal["detail"]


def test_groups_are_disjoint_and_of_one_answer(client, pile):
    groups = client.get(f"{pile}/review/groups?skip=cat0").json
    ids = [each["id"] for group in groups for each in group["documents"]]
    assert len(ids) == len(set(ids)) == 29
    assert sorted(len(group["documents"]) for group in groups) == [2, 3, 12, 12]
    for group in groups:
        assert [*{each["id"][:3] + "s" for each in group["documents"]}] == group["suggested"]


def test_groups_need_no_model(client, empty):
    texts = ["red apple pie", "red apple tart", "blue whale song", "blue whale call", "nothing like it"]
    client.post(f"{empty}/documents", json=[{"text": text} for text in texts])
    groups = client.get(f"{empty}/review/groups").json
    assert sorted(sorted(each["text"] for each in group["documents"]) for group in groups) == [
        sorted(texts[2:4]),
        texts[:2],
    ]
    assert client.get(f"{empty}/review/progress").json == {"uncategorised": 5, "sure_share": None}


def test_progress_is_the_share_of_the_pile_that_is_sure(client, pile):
    examples = [
        {"text": f"{pet} {does} {'so ' * n}", "category": pet + "s"}
        for pet, does in [("cat", "purrs"), ("dog", "barks")]
        for n in range(40)
    ]
    client.post(f"{pile}/documents", json=[*examples, {"text": "unheard words"}])
    waiting = client.get(f"{pile}/documents?uncategorised=true").json
    results = client.post(f"{pile}/classify", json=[{"text": each["text"]} for each in waiting]).json
    sure = sum(each["verdict"] == "sure" for each in results)
    assert 0 < sure < 31
    assert client.get(f"{pile}/review/progress").json == {"uncategorised": 31, "sure_share": sure / 31}
