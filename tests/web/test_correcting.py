"""Corrections that can be undone, and the picker's promise that a typo makes no category."""

import pytest

from tests.web.conftest import PETS

PAGE = {"HX-Request": "true"}


def undo_of(reply):
    return reply.headers["Link"].partition(">")[0].removeprefix("<")


def state(client, classifier):
    return [client.get(f"{classifier}/{part}").json for part in ("documents", "categories", "changes")]


@pytest.mark.parametrize("text", [PETS[0][0], "a text that is new"])
@pytest.mark.parametrize("label", [{"category": "dogs"}, {"categories": ["dogs", "fish"]}, {"none": True}])
def test_undoing_a_correction_leaves_all_as_it_was(client, pets, text, label):
    client.post(f"{pets}/documents", json=[{"id": "copy", "text": PETS[0][0], "category": "dogs"}])
    before = state(client, pets)
    reply = client.post(f"{pets}/corrections", json={"text": text, **label})
    assert state(client, pets)[0] != before[0]
    assert state(client, pets)[2] == before[2]
    assert client.delete(undo_of(reply)).status_code == 200
    assert state(client, pets) == before
    assert client.delete(undo_of(reply)).status_code == 404


@pytest.mark.parametrize("text", [PETS[0][0], "a text that is new"])
def test_an_undo_keeps_a_later_label(client, pets, text):
    first = client.post(f"{pets}/corrections", json={"text": text, "category": "dogs"})
    client.post(f"{pets}/documents", json={"text": text, "category": "fish"})
    assert "keeps that" in client.delete(undo_of(first), headers=PAGE).text
    assert client.get(first.json["href"]).json["category"]["id"] == "fish"


def test_an_undo_keeps_the_text_for_a_file_that_came_since(client, pets):
    first = client.post(f"{pets}/corrections", json={"text": "a new cat purrs", "category": "dogs"})
    client.post(f"{pets}/files", data="text\na new cat purrs\na new dog barks\n", content_type="text/csv")
    client.delete(undo_of(first))
    shares = client.get(f"{pets}/results").json
    assert (shares["documents"], shares["labelled"], shares["deleted"]) == (2, 0, 0)


def test_a_colleague_undoes_a_correction_but_no_other_change(client, pets):
    key = {"Authorization": f"Bearer {client.post(f'{pets}/keys', json={'scope': 'teach'}).json['key']}"}
    reply = client.post(f"{pets}/corrections", json={"text": "a fox", "category": "dogs"}, headers=key)
    assert client.delete(undo_of(reply), headers=key).status_code == 200
    [imported] = client.get(f"{pets}/changes").json
    assert client.delete(f"{pets}/corrections/{imported['id']}", headers=key).status_code == 404


@pytest.mark.parametrize(
    ("method", "place", "form"),
    [
        ("POST", "corrections", {"text": "a fox", "categories": "fxo"}),
        ("POST", "documents", {"text": "a fox", "category": "fxo"}),
        ("PUT", "documents/p0", {"categories": "fxo"}),
        ("POST", "selection", {"action": "categorise", "ids": "p0", "categories": "fxo"}),
        ("POST", "rules", {"contains": "fox", "category": "fxo"}),
    ],
)
def test_a_picker_makes_a_category_only_on_purpose(client, pets, method, place, form):
    def send(create):
        return client.open(f"{pets}/{place}", method=method, data=form | {"create": create}, headers=PAGE)

    assert send("").status_code == 400
    assert client.get(f"{pets}/categories/fxo").status_code == 404
    assert send("fxo").status_code in (200, 201)
    assert client.get(f"{pets}/categories/fxo").status_code == 200


def test_undoing_an_answer_drops_only_a_category_that_was_made_for_it(client, pets):
    client.post(f"{pets}/categories", json={"id": "birds"})
    for name in ("birds", "fish"):
        client.put(f"{pets}/review", json={"answers": [{"id": "p0", "categories": [name]}]})
        client.put(f"{pets}/review", json={"answers": [{"id": "p0", "categories": ["cats"], "undo": True}]})
    assert [each["id"] for each in client.get(f"{pets}/categories").json] == ["birds", "cats", "dogs"]


def test_a_wrong_label_is_found_under_a_pin(client, pets):
    kinds = {"cats": "cat purrs", "dogs": "dog barks"}
    right = [{"text": f"the {does} {n}", "category": name} for name, does in kinds.items() for n in range(15)]
    client.post(f"{pets}/documents", json=right)
    client.put(f"{pets}/pin", json={"model": client.post(f"{pets}/train").json["model"]})
    client.post(f"{pets}/documents", json=[{"id": "wrong", "text": "my cat purrs", "category": "dogs"}])
    assert "wrong" in [each["id"] for each in client.get(f"{pets}/review/suspects").json]
