"""Groups of categories: their verdict, their figures, and moving a category."""

import csv
import io
import random

import openpyxl
import pytest

from app.config import Config
from app.web.application import create_app

C = "/classifiers/c"
WORDS = {
    "Billing": ["invoice", "charged", "payment", "receipt", "price", "card"],
    "Delivery": ["parcel", "courier", "tracking", "shipping", "box", "driver"],
    "Praise": ["lovely", "wonderful", "great", "superb", "kind", "helpful"],
}
NAMES = ["Billing > Refund", "Billing > Fees", "Delivery > Late", "Delivery > Lost", "Praise"]
BILL = "invoice charged payment receipt price card"


def texts(count, seed):
    """The words tell the group, and nothing tells the category within it."""
    chance = random.Random(seed)
    names = chance.choices(NAMES, k=count)
    return {
        f"{' '.join(chance.choices(WORDS[name.split(' > ')[0]], k=5))} {seed}x{n}": name
        for n, name in enumerate(names)
    }


def taught(client, count=300, pile=200):
    client.post("/classifiers", json={"id": "c", "algorithm": "linear"})
    client.post(f"{C}/documents", json=[{"text": t, "category": n} for t, n in texts(count, 0).items()])
    if pile:
        client.post(f"{C}/documents", json=list(texts(pile, 1)))
    client.post(f"{C}/train")
    return client


@pytest.fixture
def client(tmp_path):
    return taught(create_app(Config(store=str(tmp_path))).test_client())


def answer(client, text=BILL, **query):
    return client.post(f"{C}/classify", json={"text": text}, query_string=query).json


def group_of(result):
    return result["group"]["id"], result["group"]["verdict"]


def test_a_text_can_be_sure_of_its_group_and_unsure_of_its_category(client):
    result = answer(client, top=0)
    assert (result["verdict"], group_of(result)) == ("unsure", ("Billing", "sure"))
    together = sum(each["likelihood"] for each in result["ranking"] if each["id"].startswith("Billing"))
    assert result["group"]["likelihood"] == pytest.approx(together, abs=1e-5)
    assert answer(client, top=1)["group"]["likelihood"] == pytest.approx(together, abs=1e-5)
    assert answer(client, "invoice parcel payment courier")["group"]["verdict"] == "unsure"
    for text in ("lovely wonderful great kind", ""):
        assert group_of(answer(client, text)) == (None, "none")


def test_no_group_is_sure_without_evidence_from_real_texts(tmp_path):
    client = taught(create_app(Config(store=str(tmp_path))).test_client(), pile=0)
    assert group_of(answer(client)) == ("Billing", "unsure")


def test_the_group_follows_a_rule_and_a_persons_word(client):
    client.post(f"{C}/rules", json={"contains": "zebra", "category": "Delivery > Late"})
    assert group_of(answer(client, f"{BILL} zebra")) == ("Delivery", "sure")
    client.post(f"{C}/corrections", json={"text": BILL, "category": "Delivery > Lost"})
    assert group_of(answer(client)) == ("Delivery", "sure")
    client.post(f"{C}/corrections", json={"text": BILL, "category": "Praise"})
    assert group_of(answer(client)) == (None, "none")


def test_a_pinned_model_is_sure_only_of_groups_that_have_stayed_together(client):
    client.put(f"{C}/pin", json={"model": client.post(f"{C}/train").json["model"]})
    [given] = answer(client)["categories"]
    [other] = set(NAMES[:2]) - {given}
    moved = client.put(f"{C}/categories/{other}", json={"group": "money"})
    assert (moved.json["id"], moved.json["group"]) == (other.replace("Billing", "money"), "money")
    assert group_of(answer(client)) == ("Billing", "unsure")
    figures = client.get(f"{C}/results").json
    sure = {each["id"]: each["sure"] for each in figures["groups"] + figures["categories"]}
    assert sure["Billing"] == sure[given]
    client.put(f"{C}/categories/{given}", json={"group": "MONEY"})
    assert group_of(answer(client)) == ("money", "sure")
    client.put(f"{C}/categories/{moved.json['id']}", json={"id": "Delivery > Late"})
    assert answer(client)["group"]["verdict"] == "unsure"


def test_a_move_can_be_undone_and_never_merges(client):
    moved = client.put(f"{C}/categories/Billing > Fees", data={"group": ""})
    assert moved.json["id"] == "Fees"
    client.delete(moved.headers["Link"][1:].partition(">")[0])
    assert [each["id"] for each in client.get(f"{C}/categories").json] == sorted(NAMES)
    client.post(f"{C}/categories", json={"id": "Late"})
    assert client.put(f"{C}/categories/Late", json={"group": "Delivery"}).status_code == 409
    assert client.put(f"{C}/categories/Late", json={"group": "A", "id": "B"}).status_code == 400


def test_a_comparison_in_a_name_is_no_group(tmp_path):
    client = create_app(Config(store=str(tmp_path))).test_client()
    client.post("/classifiers", json={"id": "c", "algorithm": "linear"})
    rows = {"big invoice": "Amount > 100", "small receipt": "Amount < 100"}
    client.post(f"{C}/documents", json=[{"text": text, "category": name} for text, name in rows.items()])
    result = answer(client, "a big invoice")
    assert (result["categories"], "group" in result) == (["Amount > 100"], False)
    assert client.get(f"{C}/results").json["groups"] == []
    assert client.get(f"{C}/results?groups=true&format=svg").status_code == 400
    assert (
        client.put(f"{C}/categories/Amount > 100", json={"group": "Size"}).json["id"] == "Size > Amount > 100"
    )


def test_results_count_groups_and_list_their_rows(client):
    figures = client.get(f"{C}/results").json
    truth = [name.split(" > ")[0] for name in texts(200, 1).values()]
    assert {each["id"]: each["documents"] for each in figures["groups"]} == {
        name: truth.count(name) for name in ("Billing", "Delivery")
    }
    for group in figures["groups"]:
        assert group["sure"] > sum(
            each["sure"] for each in figures["categories"] if each["group"] == group["id"]
        )
        for standing in ("sure", "unsure"):
            rows = client.get(f"{C}/results/texts?in_group={group['id']}&standing={standing}&limit=1000").json
            assert len(rows) == group[standing]
    assert client.get(f"{C}/results/texts?in_group=Praise").status_code == 404


def test_a_groups_range_is_narrower_than_those_of_its_categories(client):
    truth, check = texts(200, 1), client.post(f"{C}/checks", json={"size": 100, "seed": 1}).json
    answers = [{"id": each["id"], "categories": [truth[each["text"]]]} for each in check["documents"]]
    client.put(check["href"], json={"answers": answers})
    figures = client.get(f"{C}/results").json
    for group in figures["groups"]:
        value, low, high = group["estimate"].values()
        parts = [each["estimate"] for each in figures["categories"] if each["group"] == group["id"]]
        assert low <= sum(name.startswith(group["id"]) for name in truth.values()) / 200 <= high
        assert value == pytest.approx(sum(each["value"] for each in parts), abs=1e-5)
        assert high - low < min(each["high"] - each["low"] for each in parts)
    assert group_of(answer(client)) == ("Billing", "sure")


def test_a_row_counts_once_in_a_group(tmp_path):
    client = create_app(Config(store=str(tmp_path))).test_client()
    client.post("/classifiers", json={"id": "c", "algorithm": "linear"})
    rows = {"one": NAMES[:2], "two": NAMES[1:3], "three": NAMES[4:]}
    client.post(f"{C}/documents", json=[{"text": text, "categories": names} for text, names in rows.items()])
    groups = client.get(f"{C}/results").json["groups"]
    assert [(each["id"], each["documents"]) for each in groups] == [("Billing", 2), ("Delivery", 1)]
    assert "group" not in answer(client, "one")


def test_the_picture_the_sheet_and_the_workbook_have_the_groups(client):
    counts = {each["id"]: each["documents"] for each in client.get(f"{C}/results").json["groups"]}
    picture = client.get(f"{C}/results?groups=true&format=svg").text
    assert ">Billing<" in picture
    assert "Refund" not in picture
    sheet = csv.DictReader(
        io.StringIO(client.get(f"{C}/results?groups=true&format=csv").data.decode("utf-8-sig"))
    )
    assert counts.items() < {each["category"]: int(each["documents"]) for each in sheet}.items()
    book = openpyxl.load_workbook(io.BytesIO(client.get(f"{C}/results?format=xlsx").data))
    assert counts.items() < {row[0]: row[2] for row in book["Groups"].values}.items()


def test_a_row_has_one_tone_in_a_group(tmp_path, encoders):
    client = create_app(Config(store=str(tmp_path))).test_client()
    client.post("/classifiers", json={"id": "c", "tone": True})
    rows = {
        "one": {NAMES[0]: "positive", NAMES[1]: "negative"},
        "two": {NAMES[0]: "negative", NAMES[1]: "neutral", NAMES[2]: "positive"},
    }
    documents = [{"text": text, "categories": list(tones), "tones": tones} for text, tones in rows.items()]
    client.post(f"{C}/documents", json=documents)
    billing = client.get(f"{C}/results").json["groups"][0]
    assert billing["tones"] == {"positive": 0, "negative": 1, "neutral": 0, "mixed": 1}
    assert billing["tone_estimates"]["mixed"]["value"] == 0.5
    for tone, rows in billing["tones"].items():
        assert len(client.get(f"{C}/results/texts?in_group=Billing&tone={tone}").json) == rows
    assert "Groups and their tones" in client.get(f"{C}/results", headers={"Accept": "text/html"}).text
