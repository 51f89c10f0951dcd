"""Starting with names alone, or names and a pile. The encoders are toys that match words."""

import io

import pytest

from app.config import Config
from app.web.application import create_app
from app.web.category_lists import descriptions_in

C = "/classifiers/c"
PAGE = {"Accept": "text/html"}
PLACES = ["garden", "kitchen", "street", "park", "house", "car", "field", "barn", "attic", "hall"]
PILE = [f"{kind} {place} {kind}" for kind in ("cat", "cat small", "dog") for place in PLACES]


@pytest.fixture
def client(hub, folder_url):
    """Its jobs run in the foreground."""
    app = create_app(Config(store=folder_url))
    app.extensions["sortwell"].runners.dispatch = None
    return app.test_client()


@pytest.fixture
def named(client):
    assert client.post("/classifiers", json={"id": "c", "categories": ["cat", "dog"]}).status_code == 201


@pytest.fixture
def piled(client, named):
    assert client.post(f"{C}/documents", json=[{"text": text} for text in PILE]).json["added"] == len(PILE)


def answer(client, text):
    return client.post(f"{C}/classify", json={"text": text}).json


@pytest.mark.parametrize("start", ["named", "piled"])
def test_everything_works_with_no_examples(client, start, request):
    request.getfixturevalue(start)
    result, report = answer(client, "dog"), client.post(f"{C}/train").json
    assert (result["verdict"], result["categories"]) == ("unsure", ["dog"])
    assert (report["accuracy"], report["documents"]) == (None, 0)
    assert "Too few examples to tell" in client.get(f"{C}/report", headers=PAGE).text
    for page in ("", "/split", "/review/uncategorised", "/review/suspects", "/use", "/settings", "/export"):
        shown = client.get(C + page, headers=PAGE, follow_redirects=True)
        assert client.get(C + page).status_code == shown.status_code == 200
    assert [each["documents"] for each in client.get(f"{C}/categories").json] == [0, 0]

    exported = client.get(f"{C}/export?format=sortwell").data
    client.post("/classifiers", data={"id": "copy", "file": (io.BytesIO(exported), "c.sortwell")})
    assert (
        client.post("/classifiers/copy/classify", json={"text": "dog"}).json["ranking"] == result["ranking"]
    )


def test_a_category_with_no_examples_can_be_the_answer(client, named):
    client.post(f"{C}/documents", json=[{"text": text, "category": "cat"} for text in PILE[:20]])
    assert answer(client, "dog")["ranking"][0]["id"] == "dog"


@pytest.mark.parametrize("algorithm", ["linear", "sortdc", "bar"])
def test_the_other_algorithms_say_that_they_need_examples(client, named, algorithm):
    client.put(C, json={"algorithm": algorithm})
    for reply in (client.post(f"{C}/classify", json={"text": "dog"}), client.get(f"{C}/split")):
        assert reply.status_code == 409
        assert f"“{algorithm}” needs examples of two categories" in reply.json["detail"]


def test_each_edit_of_the_pile_is_learnt(client, piled):
    numbers = [answer(client, "cat")["model"]]
    href = client.post(f"{C}/documents", json={"text": "a dog again"}).json["href"]
    numbers.append(answer(client, "cat")["model"])
    client.put(href, json={"text": "a cat again"})
    numbers.append(answer(client, "cat")["model"])
    client.delete(href)
    numbers.append(answer(client, "cat")["model"])
    assert numbers == sorted(set(numbers))


def test_with_examples_enough_only_the_language_of_the_pile_matters(client, named):
    rows = [
        {"text": f"the {name} number {n}", "category": name} for name in ("cat", "dog") for n in range(50)
    ]
    client.post(f"{C}/documents", json=rows)
    client.post(f"{C}/train")
    client.post(f"{C}/documents", json=[{"text": text} for text in PILE])
    assert client.get(C).json["pending"] == 0
    client.post(f"{C}/documents", json=[{"text": f"die Katze ist nicht mit der {n}"} for n in range(20)])
    assert client.post(f"{C}/train").json["encoder"] == "multilingual"


def test_the_split_counts_guesses_and_says_what_a_correction_moved(client, piled):
    client.post(f"{C}/categories", json=["K9"])
    before = client.get(f"{C}/split").json
    assert (before["pile"], before["sampled"], before["moved"]) == (30, 30, None)
    cat, dog, code = before["categories"]
    assert [part["documents"] for part in before["categories"]] == [20, 10, 0]
    assert all("dog" in guess["text"] for guess in dog["texts"])
    assert (cat["needs_description"], code["needs_description"]) == (False, True)
    assert client.get(f"{C}/report").json["advice"][0]["kind"] == "describe"

    client.put(f"{C}/categories/K9", json={"description": "cat small"})
    after = client.get(f"{C}/split").json
    assert (after["moved"]["cause"], after["moved"]["estimated"]) == ("change", False)
    taken = after["categories"][2]
    assert after["moved"]["moves"][0] == {"was": "cat", "now": "K9", "documents": taken["documents"]}
    assert all(guess["moved"] and "small" in guess["text"] for guess in taken["texts"])
    assert client.get(C).json["uncategorised"] == 30


def test_the_next_step_follows_the_path(client, named):
    def page():
        return client.get(f"{C}/results", headers=PAGE).text

    assert "Drop a file of your texts" in page()
    client.post(f"{C}/documents", json=[{"text": text} for text in PILE[1:]])
    assert "Label the rest" in page()
    client.post(f"{C}/documents", json=PILE[:1])
    assert "Correct a few" in page()
    rows = [{"text": f"{name} {n}", "category": name} for name in ("cat", "dog") for n in range(3)]
    client.post(f"{C}/documents", json=rows)
    assert "Start a spot check" in page()


def test_folders_are_no_categories_for_texts_that_are_said_to_have_none(client, named):
    files = [(io.BytesIO(text.encode()), f"mail/{text[:3]}/{n}.txt") for n, text in enumerate(PILE)]
    summary = client.post(f"{C}/documents", data={"file": files, "category_column": ""}).json
    assert (summary["uncategorised"], summary["categories"]) == (30, {})


def test_a_large_pile_is_estimated_from_a_sample(client, piled, monkeypatch):
    monkeypatch.setattr("app.service.table.opening._AT_ONCE", 15)
    split = client.get(f"{C}/split").json
    assert (split["sampled"], sum(part["documents"] for part in [*split["categories"], split["none"]])) == (
        15,
        30,
    )
    assert client.get(f"{C}/split").json["sampled"] == 30


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("a, b; c", {"a": "", "b": "", "c": ""}),
        (
            "- Late: slow, lost\r\n\r\n2. Tax, VAT\nLOC:city",
            {"Late": "slow, lost", "Tax, VAT": "", "LOC:city": ""},
        ),
        (
            "A1 = bills: old\nB\tfrom a sheet\nC – dash",
            {"A1": "bills: old", "B": "from a sheet", "C": "dash"},
        ),
    ],
)
def test_a_list_is_read_as_people_type_it(typed, meant):
    assert descriptions_in(typed) == meant


@pytest.mark.parametrize(
    ("categories", "cause"),
    [("ok\nlong: " + "x" * 1001, "too long"), ("ok\n: nameless", "no name"), ("ok\n(none)", "no category")],
)
def test_a_bad_list_leaves_nothing_behind(client, categories, cause):
    assert cause in client.post("/classifiers", data={"categories": categories}).json["detail"]
    assert client.get("/classifiers").json == []


def test_without_an_encoder_names_alone_say_why_they_cannot_answer(hub, client, piled):
    hub.fault = "down"
    reply = client.get(f"{C}/split")
    assert (reply.status_code, "encoder" in reply.json["detail"]) == (503, True)
    assert reply.json["detail"][:40] in client.get(f"{C}/results", headers=PAGE).text
    assert len(client.get(f"{C}/review/uncategorised").json) == len(PILE)


def test_the_page_after_a_list_of_categories_asks_what_a_code_means(client, named):
    assert "only a code" not in client.get(C, headers=PAGE).text
    client.post(f"{C}/categories", json=["K9"])
    assert "Describe “K9”; its name is only a code." in client.get(C, headers=PAGE).text
    client.put(f"{C}/categories/K9", json={"id": "K9", "description": "police dogs"})
    assert "only a code" not in client.get(C, headers=PAGE).text
