"""Spot checks through the API: the draw, the answers, the figures, and what they survive."""

import time

import pytest

from app.config import Config
from app.records.limits import DAY
from app.service.installation import Installation
from app.stores import open_store
from app.web.application import create_app
from tests.support.calls import upload
from tests.support.piles import HTML, TRUTH, answer, draw, texts_of


def shares(check):
    return {name: check[name] for name in ("answered", "accuracy", "sure_right", "sure_share", "none_share")}


def test_the_figures_judge_the_answers_from_before_it_learnt(client, pile):
    check = draw(client, pile, size=40)
    texts = [each["text"] for each in check["documents"]]
    assert check["sure_right"] == {"value": None, "low": 0, "high": 1}
    before = client.post(f"{pile}/classify", json=[{"text": text} for text in texts]).json
    # The person disagrees about every text with milk, which the model goes on to learn.
    truth = {text: "dogs" if "milk" in text else name for text, name in TRUTH.items()}
    early = answer(client, check, check["documents"][:10], truth)
    client.post(f"{pile}/train")
    late = answer(client, check, check["documents"][10:], truth)

    right = [(got["categories"] or [None]) == [truth[text]] for text, got in zip(texts, before, strict=True)]
    sure = [ok for ok, got in zip(right, before, strict=True) if got["verdict"] == "sure"]
    assert (early["answered"], late["answered"]) == (10, 40)
    assert late["accuracy"]["value"] == sum(right) / 40
    assert late["sure_right"]["value"] == pytest.approx(sum(sure) / len(sure), abs=1e-4)
    assert late["sure_share"]["value"] == len(sure) / 40
    assert late["none_share"]["value"] == sum(truth[text] is None for text in texts) / 40
    assert shares(client.get(check["href"]).json) == shares(late)


def test_answers_teach_and_a_second_check_draws_other_texts(client, pile):
    first = draw(client, pile, size=30)
    answer(client, first)
    second = draw(client, pile, size=10**6)
    assert (len(second["documents"]), client.get(pile).json["uncategorised"]) == (90, 90)
    assert not {each["id"] for each in first["documents"]} & {each["id"] for each in second["documents"]}
    assert [each["id"] for each in client.get(f"{pile}/checks").json] == [second["id"], first["id"]]
    assert (
        client.get(f"{pile}/export?format=jsonl").text.count('"none":true') == client.get(pile).json["none"]
    )


def test_an_answer_can_be_changed_and_taken_back(client, pile):
    check = draw(client, pile, size=5)
    id = check["documents"][0]["id"]
    for categories, answered in ((["cats"], 1), ([], 1), (None, 0)):
        reply = client.put(check["href"], json={"answers": [{"id": id, "categories": categories}]})
        assert reply.json["answered"] == answered
        assert client.get(check["href"]).json["documents"][0]["categories"] == categories
    assert client.get(pile).json["uncategorised"] == len(TRUTH)


def test_a_label_from_elsewhere_is_no_answer(client, pile):
    check = draw(client, pile, size=5)
    client.put(f"{pile}/documents/{check['documents'][3]['id']}", json={"category": "cats"})
    assert client.get(check["href"]).json["answered"] == 0


def test_an_empty_pile_says_what_to_add(client, pets):
    refused = client.post(f"{pets}/checks", json={"size": 100})
    assert (refused.status_code, "without a category" in refused.json["detail"]) == (409, True)


def test_an_answer_from_outside_is_refused_and_a_deleted_document_drops_out(client, pile):
    check = draw(client, pile, size=6)
    first, second = check["documents"][:2]
    answers = [{"id": first["id"], "categories": ["cats"]}, {"id": "stranger", "categories": []}]
    assert client.put(check["href"], json={"answers": answers}).status_code == 400
    assert client.get(check["href"]).json["answered"] == 0
    answer(client, check, [first])
    for each in (first, second):
        client.delete(f"{pile}/documents/{each['id']}")
    reply = answer(client, check)
    assert (reply["size"], reply["answered"], len(reply["refused"])) == (4, 4, 2)
    assert first["text"] not in client.get(check["href"]).text


def test_it_follows_renames_and_merges(client, pile):
    check = draw(client, pile, size=30)
    figures = answer(client, check, truth={text: name and "dogs" for text, name in TRUTH.items()})
    client.put(f"{pile}/categories/dogs", json={"id": "hounds"})
    assert shares(client.get(check["href"]).json) == shares(figures)
    client.put(f"{pile}/categories/cats", json={"id": "hounds"})
    assert client.get(check["href"]).json["accuracy"]["value"] > figures["accuracy"]["value"]


def test_it_outlasts_export_emptying_and_the_clean_up(client, pile, folder_url):
    check = draw(client, pile, size=30)
    figures = shares(answer(client, check))
    exported = client.get(f"{pile}/export?format=sortwell").data
    client.post("/classifiers", json={"id": "copy"})
    upload(client, "/classifiers/copy/documents", exported, "c.sortwell")
    client.delete(f"{pile}/documents")
    assert client.get(f"{pile}/checks").json == []
    for day in (1, 2):
        Installation(Config(store=folder_url)).sweep(time.time() + day * DAY, force=True)
    client.delete(client.get(f"{pile}/changes").json[0]["href"])
    for at in (pile, "/classifiers/copy"):
        assert shares(client.get(f"{at}/checks/{check['id']}").json) == figures


def test_a_sorted_file_is_checked_without_the_rows_that_people_answered(client, pile):
    answer(client, first := draw(client, pile, size=20))
    fresh = {f"{text} today": name for text, name in texts_of(40, seed=2).items()}
    sheet = "\n".join(["text", *fresh, *fresh, *(each["text"] for each in first["documents"])])
    staged = upload(client, f"{pile}/uploads", sheet, "week.csv").json["id"]
    job = client.post(f"{pile}/classify", data={"upload": staged}, headers=HTML).location
    while client.get(job).json["state"] == "running":
        time.sleep(0.05)
    check = draw(client, pile, size=500, job=job.rpartition("/")[2])
    assert (check["population"], check["size"], len(check["documents"])) == (80, 40, 40)
    assert answer(client, check, check["documents"][:1], fresh)["answered"] == 1
    assert answer(client, check, truth=fresh)["answered"] == 40


def test_a_check_is_offered_and_again_after_drift(client, pile):
    def due():
        return client.get(f"{pile}/report").json["check_due"]

    assert due() == "first"
    check = draw(client, pile, size=60, seed=0)
    assert due() == "unfinished"
    answer(client, check)
    client.post(f"{pile}/documents", json=[{"text": text} for text in texts_of(60, seed=3)])
    assert due() is None
    client.post(f"{pile}/documents", json=[{"text": text} for text in texts_of(200, 4, kinds=(None,))])
    assert due() == "drift"
    assert "differ from those that you checked" in client.get(f"{pile}/report", headers=HTML).text


def test_a_damaged_check_costs_only_its_own_figures(client, pile, folder_url):
    check = draw(client, pile, size=30)
    answer(client, check)
    store = open_store(folder_url)
    for entry in store.list("data/c/"):
        if "/checks/" in entry.key:
            store.put(entry.key, store.get(entry.key)[:-1] + b"!")
    restarted = create_app(Config(store=folder_url)).test_client()
    assert restarted.get(check["href"]).status_code == 503
    assert restarted.get(f"{pile}/report").json["check"] is None
    assert ["/checks/" in each["object"] for each in restarted.delete(f"{pile}/damage").json] == [True]
    assert (restarted.get(f"{pile}/checks").json, restarted.get(pile).json["uncategorised"]) == ([], 90)
