"""Spot checks with several coders: what each may see, the figures, settling, and what they survive."""

import csv
import io
import re

import pytest
from nltk.metrics.agreement import AnnotationTask
from sklearn.metrics import cohen_kappa_score

from app.config import Config
from app.stores import open_store
from app.web.application import create_app
from tests.support.calls import upload
from tests.support.piles import HTML, TRUTH, answer, draw

# Ben takes every text with milk for one of dogs.
BENS = {text: "dogs" if "milk" in text else name for text, name in TRUTH.items()}


def coder(client, at, name, scope="teach"):
    key = client.post(f"{at}/keys", json={"scope": scope, "name": name}).json
    theirs = client.application.test_client()
    theirs.environ_base["HTTP_AUTHORIZATION"], theirs.key = f"Bearer {key['key']}", key["href"]
    return theirs


@pytest.fixture
def ana(client, pile):
    return coder(client, pile, "Ana")


@pytest.fixture
def ben(client, pile):
    return coder(client, pile, "Ben")


@pytest.fixture
def check(client, pile):
    return draw(client, pile, size=40, coders=2, seed=0)


@pytest.fixture
def disputed(check, ana, ben):
    """Both have finished."""
    answer(ana, check)
    answer(ben, check, truth=BENS)
    found = [each for each in check["documents"] if "milk" in each["text"]]
    assert 3 < len(found) < 20
    return found


def put(client, href, document, categories):
    return client.put(href, json={"answers": [{"id": document["id"], "categories": categories}]})


def facts(client, check, *names):
    found = client.get(check["href"]).json
    return tuple(found[name] for name in names)


def alpha_of(documents):
    texts = [each["text"] for each in documents]
    data = [(who, text, str(said[text])) for who, said in enumerate((TRUTH, BENS)) for text in texts]
    return pytest.approx(AnnotationTask(data).alpha(), abs=1e-4)


def test_nothing_that_a_key_can_read_depends_on_what_another_coder_said(client, pile, check, ana, ben):
    first, href = check["documents"][0], check["href"]
    paths = [f"{pile}/{each}" for each in ("documents", "results", "results/texts", "categories", "checks")]
    paths += [f"{pile}/{each}" for each in ("report", "changes", f"documents/{first['id']}")]
    paths += [f"{pile}/export?format={each}" for each in ("csv", "jsonl", "sortwell")]
    paths += [pile, href, f"{href}/disagreements", f"{href}/export", f"{pile}/review/uncategorised"]

    def seen_by_ben():
        client.post(f"{pile}/train")
        replies = [
            ben.get(path, headers=kind, follow_redirects=True) for path in paths for kind in ({}, HTML)
        ]
        replies.append(ben.post(f"{pile}/classify", json=[{"text": text} for text in TRUTH]))
        assert sum(each.status_code == 200 for each in replies) >= len(replies) - 6
        return [re.sub(r'revision\W+\d+|"updated":[\d.]+', "", each.text) for each in replies]

    answer(ana, check)
    answer(ben, check, check["documents"][39:])
    before = seen_by_ben()
    answer(ana, check, check["documents"][:39], dict.fromkeys(TRUTH, "dogs"))
    assert ana.get(href).json["documents"][0]["categories"] == ["dogs"]
    assert seen_by_ben() == before
    assert [each["categories"] for each in ben.get(href).json["documents"][:39]] == [None] * 39
    assert ben.get(f"{pile}/export?format=sortwell").status_code == 403
    assert ben.post(f"{href}/close").status_code == 403
    assert put(ben, f"{href}/disagreements", first, ["cats"]).status_code == 409


def test_agreed_texts_are_labelled_and_the_others_once_settled(client, pile, check, ana, disputed):
    said = client.get(f"{check['href']}/disagreements").json
    assert [each["id"] for each in said] == [each["id"] for each in disputed]
    assert said[0]["answers"] == [
        {"coder": "Ana", "categories": ["cats"]},
        {"coder": "Ben", "categories": ["dogs"]},
    ]
    assert client.get(pile).json["uncategorised"] == len(TRUTH) - 40 + len(disputed)
    alpha, accuracy, kappa = facts(client, check, "alpha", "accuracy", "kappa")
    assert alpha["value"] == alpha_of(check["documents"])

    settled = answer(ana, {"href": f"{check['href']}/disagreements"}, disputed)
    assert (settled["disputed"], settled["alpha"]) == (0, alpha)
    for name, before in (("accuracy", accuracy), ("kappa", kappa)):
        assert before["low"] <= settled[name]["low"] < settled[name]["high"] <= before["high"]
    rows = list(
        csv.DictReader(io.StringIO(ana.get(f"{check['href']}/export?format=csv").data.decode("utf-8-sig")))
    )
    people, model = ([row[name] for row in rows] for name in ("category", "model"))
    assert people == [row["coder:Ana"] for row in rows] != [row["coder:Ben"] for row in rows]
    assert settled["kappa"]["value"] == pytest.approx(cohen_kappa_score(model, people), abs=1e-4)

    assert put(ana, f"{check['href']}/disagreements", disputed[0], None).json["disputed"] == 1
    assert client.get(f"{pile}/documents/{disputed[0]['id']}").json["categories"] == []


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl"])
def test_exports_say_who_gave_each_label_and_import_again(client, pile, check, ben, disputed, format):
    put(ben, f"{check['href']}/disagreements", disputed[0], ["cats"])
    exported = client.get(f"{pile}/export?format={format}")
    if format == "csv":
        rows = csv.DictReader(io.StringIO(exported.data.decode("utf-8-sig")))
        by = {row["sortwell_id"]: row["sortwell_labeller"] for row in rows}
        assert (by[disputed[0]["id"]], by[disputed[1]["id"]]) == ("Ben", "")
        assert list(by.values()).count("Ana, Ben") == 40 - len(disputed)
    client.post("/classifiers", json={"id": "copy"})
    upload(client, "/classifiers/copy/documents", exported.data, f"c.{format}")
    for name in ("documents", "uncategorised", "none", "categories"):
        assert client.get("/classifiers/copy").json[name] == client.get(pile).json[name]


def test_an_answer_can_be_changed_until_its_coder_may_have_seen_the_others(client, pile, check, ana, ben):
    first, href = check["documents"][0], check["href"]
    put(ana, href, first, ["cats"])
    for categories, disputes, label in ((["cats"], 0, ["cats"]), (["dogs"], 1, []), (None, 0, [])):
        assert put(ben, href, first, categories).json["disputed"] == disputes
        assert [
            each["id"] for each in client.get(f"{pile}/documents/{first['id']}").json["categories"]
        ] == label
    answer(ana, check)
    alpha = answer(ben, check, truth=BENS)["alpha"]
    assert answer(ben, check, truth=BENS)["refused"] == []
    late = answer(ben, check)
    assert (late["alpha"], len(late["refused"])) == (alpha, late["disputed"])


def test_a_check_that_one_never_finishes_gives_what_it_can(client, pile, check, ana, ben):
    alone = answer(ana, check)
    assert (alone["alpha"], alone["answered"], alone["waiting"]) == (None, 40, 40)
    assert alone["kappa"]["value"] > 0.3
    assert client.get(f"{pile}/results").json["check"] is None
    assert answer(ben, check, check["documents"][:25], BENS)["withheld"]
    alpha, people = facts(client, check, "alpha", "people")
    assert alpha["value"] == alpha_of(check["documents"][:25])
    assert people == [{"name": "Ana", "answered": 40}, {"name": "Ben", "answered": 25}]
    assert client.get(f"{pile}/results").json["check"]["answered"] == 25
    assert len(put(ana, f"{check['href']}/disagreements", check["documents"][30], []).json["refused"]) == 1

    closed = client.post(f"{check['href']}/close").json
    assert (closed["alpha"], closed["waiting"], closed["closed"]) == (alpha, 0, True)
    assert client.get(f"{pile}/results").json["check"]["answered"] == 40
    assert client.get(f"{pile}/documents/{check['documents'][30]['id']}").json["labeller"] == "Ana"
    assert put(ben, check["href"], check["documents"][30], []).status_code == 409
    assert len(ben.get(f"{check['href']}/disagreements").json) == closed["disputed"]


@pytest.mark.parametrize("settled_by", [TRUTH, BENS])
def test_the_shares_ranges_allow_for_either_coder(client, pile, check, disputed, settled_by):
    def ranges():
        found = client.get(f"{pile}/results").json["categories"]
        return {each["id"]: (each["estimate"]["low"], each["estimate"]["high"]) for each in found}

    before = ranges()
    answer(client, {"href": f"{check['href']}/disagreements"}, disputed, settled_by)
    for name, (low, high) in ranges().items():
        assert (
            before[name][0]
            <= low
            <= list(settled_by.values()).count(name) / len(TRUTH)
            <= high
            <= before[name][1]
        )


def test_a_revoked_key_leaves_its_answers_and_frees_its_place(client, pile, check, ana, ben):
    answer(ana, check)
    answer(ben, check, check["documents"][:10], BENS)
    cleo = coder(client, pile, "Cleo")
    assert "its 2 coders already" in answer(cleo, check)["detail"]
    client.delete(ben.key)
    again = coder(client, pile, "Ben")
    assert answer(again, check, check["documents"][10:20], BENS)["people"][1] == {
        "name": "Ben",
        "answered": 20,
    }
    client.delete(again.key)
    reply = answer(cleo, check, truth=BENS)
    assert (len(reply["refused"]), reply["waiting"]) == (20, 0)
    assert reply["alpha"]["value"] == alpha_of(check["documents"])


@pytest.mark.parametrize("name", ["", "Coder"])
def test_keys_with_one_name_are_two_people(client, pile, check, name):
    one, other = coder(client, pile, name), coder(client, pile, name)
    answer(one, check)
    assert all(each["open"] for each in other.get(check["href"]).json["documents"])
    assert len({each["name"] for each in answer(other, check)["people"]}) == 2


def test_alpha_follows_a_merge_and_its_undo(client, pile, check, disputed):
    before = facts(client, check, "alpha", "kappa", "disputed", "outdated")
    client.put(f"{pile}/categories/cats", json={"id": "dogs"})
    assert facts(client, check, "alpha")[0]["value"] == 1
    client.delete(client.get(f"{pile}/changes").json[0]["href"])
    assert facts(client, check, "alpha", "kappa", "disputed", "outdated") == before


def test_a_new_category_asks_each_coder_again_only_where_they_are_still_alone(client, pile, check, ana, ben):
    documents = check["documents"]
    answer(ana, check)
    answer(ben, check, documents[:25], BENS)
    [alpha] = facts(client, check, "alpha")
    client.post(f"{pile}/categories", json={"id": "birds"})
    assert client.get(f"{pile}/results").json["outdated_check"] == check["id"]
    assert answer(ben, check, documents[25:], BENS)["alpha"] == alpha
    assert [each["outdated"] for each in ana.get(check["href"]).json["documents"]] == [False] * 25 + [
        True
    ] * 15
    assert answer(ana, check, documents[25:])["alpha"]["value"] == alpha_of(documents)

    to_settle = ana.get(f"{check['href']}/disagreements").json
    assert sum(each["outdated"] for each in to_settle) == 25
    reply = answer(ana, {"href": f"{check['href']}/disagreements"}, to_settle)
    assert (reply["outdated"], reply["alpha"]["value"]) == (0, alpha_of(documents))
    assert client.get(f"{pile}/results").json["check"]["answered"] == 40


def test_a_category_that_a_coder_made_by_mistake_goes_with_the_answer(client, pile, check, ana, ben):
    answer(ana, check)
    put(ben, check["href"], check["documents"][0], ["catz"])
    put(ben, check["href"], check["documents"][0], None)
    assert client.get(f"{pile}/categories/catz").status_code == 404
    assert not any(each["open"] for each in ana.get(check["href"]).json["documents"])


def test_a_deleted_category_leaves_its_texts_to_answer_again(client, pile, check, ana, disputed):
    client.delete(f"{pile}/categories/dogs")
    for path in ("", "/disagreements", "/export"):
        assert ana.get(check["href"] + path, headers=HTML).status_code == 200


def test_several_categories_a_text(client, pile, ana, ben):
    client.put(pile, json={"multi_label": True})
    check = draw(client, pile, size=30, coders=2, seed=0)
    data = []
    for who, word in ((ana, "milk"), (ben, "mouse")):
        said = {
            each["id"]: ["dogs", "cats"] if word in each["text"] else [*filter(None, [TRUTH[each["text"]]])]
            for each in check["documents"]
        }
        answers = [{"id": id, "categories": names[:: 1 if who is ana else -1]} for id, names in said.items()]
        reply = who.put(check["href"], json={"answers": answers}).json
        data += [(word, id, frozenset(names)) for id, names in said.items()]
    task = AnnotationTask(data, lambda a, b: len(a ^ b))
    assert reply["alpha"]["value"] == pytest.approx(task.alpha(), abs=1e-4)
    assert reply["disputed"] == sum(
        ("milk" in e["text"]) != ("mouse" in e["text"]) for e in check["documents"]
    )


def test_a_half_answered_check_outlasts_a_pin_an_export_and_an_undo(client, pile, check, ana, ben):
    client.put(f"{pile}/pin", json={"model": check["model"]})
    assert client.get(pile).json["state"] == "pinned"
    answer(ana, check)
    answer(ben, check, check["documents"][:25], BENS)
    names = ("alpha", "kappa", "accuracy", "people", "disputed", "waiting", "outdated")
    before = facts(client, check, *names)
    client.post("/classifiers", json={"id": "copy"})
    upload(
        client, "/classifiers/copy/documents", ana.get(f"{pile}/export?format=sortwell").data, "c.sortwell"
    )
    copy = check | {"href": f"/classifiers/copy/checks/{check['id']}"}
    client.delete(f"{pile}/documents")
    client.delete(client.get(f"{pile}/changes").json[0]["href"])
    assert facts(client, check, *names) == facts(client, copy, *names) == before
    finished = answer(coder(client, "/classifiers/copy", "Ben"), copy, truth=BENS)
    assert (finished["refused"], finished["alpha"]["value"]) == ([], alpha_of(check["documents"]))


def test_a_repair_drops_a_damaged_check_and_keeps_the_agreed_labels(pile, folder_url, disputed):
    store = open_store(folder_url)
    for entry in store.list("data/c/"):
        if "/checks/" in entry.key:
            store.put(entry.key, store.get(entry.key)[:-1] + b"!")
    restarted = create_app(Config(store=folder_url)).test_client()
    restarted.delete(f"{pile}/damage")
    assert restarted.get(f"{pile}/checks").json == []
    assert restarted.get(pile).json["uncategorised"] == len(TRUTH) - 40 + len(disputed)


def test_one_coder_has_a_kappa_and_no_alpha(client, pile):
    check = draw(client, pile, size=30, seed=0)
    reply = answer(client, check)
    assert reply["alpha"] is None
    assert reply["kappa"]["low"] < reply["kappa"]["value"] <= reply["kappa"]["high"]
    assert client.post(f"{check['href']}/close").status_code == 409
    assert [client.post(f"{pile}/checks", json={"coders": n}).status_code for n in (0, 11)] == [400, 400]
