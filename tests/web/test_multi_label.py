"""With several categories a text, each has its own verdict, evidence and answer in a spot check."""

import pytest

from tests.support.piles import HTML, draw, texts_of

BOTH = "cat kitten purrs meows dog puppy barks wags"


@pytest.fixture
def tagged(client, empty):
    single = list(texts_of(150, seed=0, kinds=("cats", "dogs")).items())
    rows = [{"text": text, "categories": [name]} for text, name in single[:100]]
    rows += [
        {"text": f"{a} {b}", "categories": [x, y]}
        for (a, x), (b, y) in zip(single[:50], single[100:], strict=True)
    ]
    client.post(f"{empty}/documents", json=rows)
    return empty


def test_each_category_given_has_its_own_evidence(client, tagged):
    result = client.post(f"{tagged}/classify?explain=1", json={"text": BOTH}).json
    evidence = result["evidence_by_category"]
    assert list(evidence) == result["categories"]
    assert evidence[result["categories"][0]] == result["evidence"]
    assert evidence["cats"][0]["text"] in "cat kitten purrs meows"
    assert evidence["dogs"][0]["text"] in "dog puppy barks wags"
    page = client.post(f"{tagged}/classify?explain=1", data={"text": BOTH}, headers=HTML).text
    assert ("Why <bdi>cats" in page, "Why <bdi>dogs" in page) == (True, True)


def test_a_doubtful_category_leaves_the_other_sure_and_follows_a_rename(client, tagged):
    toys = [f"{text} toy basket" for text in texts_of(40, seed=5, kinds=("cats",))]
    rows = [{"text": text, "categories": ["cats", "dogs"][: 1 + n % 2]} for n, text in enumerate(toys)]
    pile = [{"text": text} for text in texts_of(60, seed=6, kinds=("cats", "dogs"))]
    client.post(f"{tagged}/documents", json=rows + pile)
    client.put(f"{tagged}/pin", json={"model": client.post(f"{tagged}/train").json["model"]})
    client.put(f"{tagged}/categories/dogs", json={"id": "hounds"})
    text = "cat kitten purrs meows toy basket"
    assert client.post(f"{tagged}/classify", json={"text": text}).json["unsure"] == ["hounds"]
    page = client.post(f"{tagged}/classify", data={"text": text}, headers=HTML).text
    assert 'class="pill sure">Sure' in page
    assert "Perhaps also" in page or "Unsure: please check" in page


def test_a_check_counts_only_the_whole_set_as_right(client, tagged):
    client.post(f"{tagged}/documents", json=[{"text": BOTH}, {"text": f"{BOTH} leash milk"}])
    check = draw(client, tagged)
    given = (["dogs", "cats"], ["cats"])
    answers = [
        {"id": each["id"], "categories": names} for each, names in zip(check["documents"], given, strict=True)
    ]
    assert client.put(check["href"], json={"answers": answers}).json["accuracy"]["value"] == 0.5
