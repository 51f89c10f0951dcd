"""What changed from each model to the next, and which change a fall in accuracy is laid to."""

import random

import pytest

HTML = {"Accept": "text/html"}


def rows(seed, count, *, swapped=False):
    words = {"cats": ["cat", "purrs", "kitten", "meows"], "dogs": ["dog", "barks", "puppy", "bone"]}
    draw, names = random.Random(seed), list(words)
    return [
        {
            "text": f"{' '.join(draw.choices(words[name], k=3))} {draw.random()}",
            "category": names[at ^ swapped],
        }
        for at, name in enumerate(names)
        for _ in range(count)
    ]


@pytest.fixture
def taught(client, empty):
    client.post(f"{empty}/documents", json=rows(0, 40))
    client.post(f"{empty}/train")
    return empty


def fall(client, classifier):
    client.post(f"{classifier}/train")
    return (
        client.get(f"{classifier}/report", headers=HTML).text.partition('id="fall"')[2].partition("</div>")[0]
    )


def test_each_model_says_what_it_was_the_first_to_learn(client, taught):
    client.put(f"{taught}/categories/cats", json={"id": "felines"})
    client.post(f"{taught}/corrections", json={"text": "a fox", "category": "dogs"})
    client.post(f"{taught}/train")
    client.put(taught, json={"algorithm": "sortdc"})
    client.post(f"{taught}/train")
    one = "1 change to labels, categories or settings"
    assert [each["changed"] for each in client.get(f"{taught}/models").json[:2]] == [
        [one, "Now learns with sortdc"],
        ["Renamed “cats” to “felines”", one],
    ]
    client.post(f"{taught}/corrections", json={"text": "a wolf", "category": "dogs"})
    client.post(f"{taught}/train")
    assert client.get(f"{taught}/models").json[0]["changed"] == ["1 new example"]


def test_a_fall_is_laid_to_its_change_until_that_is_undone_and_again_after_a_redo(client, taught):
    assert not fall(client, taught)
    bad = client.post(f"{taught}/documents", json=rows(1, 20, swapped=True)).json["id"]
    client.put(f"{taught}/categories/cats", json={"id": "felines"})
    client.post(f"{taught}/train")
    client.post(f"{taught}/documents", json=rows(2, 2))
    assert f"/changes/{bad}" in fall(client, taught)
    redo = client.delete(f"{taught}/changes/{bad}").json["redo"]
    assert not fall(client, taught)
    client.delete(redo)
    assert f"/changes/{bad}" in fall(client, taught)


def test_a_small_change_is_not_blamed_for_many_wrong_labels(client, taught):
    client.post(f"{taught}/documents", json=rows(2, 1))
    for row in rows(1, 15, swapped=True):
        client.post(f"{taught}/documents", json=row)
    told = fall(client, taught)
    assert "30 changes to labels" in told
    assert "/changes/" not in told


def test_quality_and_a_check_show_no_share_of_texts_without_a_category(client, pile):
    check = client.post(f"{pile}/checks", json={"size": 20}).json
    client.put(
        check["href"], json={"answers": [{"id": each["id"], "categories": []} for each in check["documents"]]}
    )
    for url in (f"{pile}/report", check["href"]):
        page = client.get(url, headers=HTML).text
        assert "Right answers" in page
        assert "fit no category" not in page
        assert "with no category" not in page
