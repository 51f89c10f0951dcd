"""Tones as a person's word, in the results, in a spot check and in the file that comes back."""

import csv
import io
from collections import Counter

import openpyxl
import pytest

from tests.support.calls import upload
from tests.support.opinions import opinions
from tests.support.piles import draw
from tests.web.test_coders import coder
from tests.web.test_files import keep, undo_link
from tests.web.test_results import rows_of, sheet

BOTH = "The soup was wonderful. The waiter was awful."
pytestmark = pytest.mark.usefixtures("warm_encoders")


def start(client, *, several):
    settings = {"id": "c", "algorithm": "linear", "encoder": "minilm", "tone": True, "multi_label": several}
    assert client.post("/classifiers", json=settings).status_code == 201
    rows = [{"text": text, "categories": list(it)} for text, it in opinions(40, 0, several=several).items()]
    client.post("/classifiers/c/documents", json=rows)
    return "/classifiers/c"


@pytest.fixture
def one(client):
    return start(client, several=False)


@pytest.fixture
def several(client):
    return start(client, several=True)


def tones(client, at, text=BOTH):
    return client.post(f"{at}/classify", json={"text": text}).json["tones"]


def say(client, at, said, text=BOTH, **more):
    reply = client.post(
        f"{at}/corrections", json={"text": text, "categories": list(said), "tones": said} | more
    )
    assert reply.status_code == 200, reply.json
    return reply


def tone_counts(client, at):
    shares = client.get(f"{at}/results").json["categories"]
    return Counter(
        {(each["id"], tone): rows for each in shares for tone, rows in each["tones"].items() if rows}
    )


def test_a_persons_tones_answer_at_once_and_can_be_undone(client, several):
    before = tones(client, several)
    reply = say(client, several, {"Food": "mixed", "Staff": "neutral"})
    assert reply.json["tones"] == tones(client, several) == {"Food": "mixed", "Staff": "neutral"}
    assert client.post(f"{several}/classify", json={"text": BOTH}).json["tone"] == "mixed"
    client.delete(undo_link(reply))
    assert tones(client, several) == before


def test_a_correction_keeps_the_tones_that_it_does_not_name(client, several):
    say(client, several, {"Food": "mixed", "Staff": "neutral"})
    second = say(client, several, {"Staff": "positive"}, categories=["Food", "Staff"])
    assert second.json["tones"] == {"Food": "mixed", "Staff": "positive"}
    client.delete(undo_link(second))
    assert tones(client, several) == {"Food": "mixed", "Staff": "neutral"}


def test_a_text_takes_its_tone_to_another_category(client, one):
    say(client, one, {"Food": "mixed"})
    assert say(client, one, {}, categories=["Staff"]).json["tones"] == {"Staff": "mixed"}


def test_tones_follow_a_rename_a_merge_and_its_undo(client, several):
    client.post(f"{several}/documents", json={"text": "The bill was high.", "category": "Bill"})
    say(client, several, {"Food": "negative", "Staff": "positive"})
    client.put(f"{several}/categories/Food", json={"id": "Meals"})
    assert tones(client, several) == {"Meals": "negative", "Staff": "positive"}
    merge = client.put(f"{several}/categories/Staff", json={"id": "Meals"})
    assert tones(client, several) == {"Meals": "mixed"}
    client.delete(undo_link(merge))
    assert tones(client, several) == {"Meals": "negative", "Staff": "positive"}


def test_a_rules_category_gets_a_tone_and_a_pin_keeps_a_persons(client, one):
    client.post(f"{one}/categories", json={"id": "Parking"})
    client.post(f"{one}/rules", json={"contains": "car park", "category": "Parking"})
    assert tones(client, one, "The car park was awful.") == {"Parking": "negative"}
    number = client.post(f"{one}/classify", json={"text": BOTH}).json["model"]
    assert client.put(f"{one}/pin", json={"model": number}).status_code == 200
    say(client, one, {"Staff": "neutral"})
    assert tones(client, one) == {"Staff": "neutral"}


@pytest.mark.parametrize("body", [{"Food": "happy"}, {"Food": 1}])
def test_an_unknown_tone_is_refused_with_the_four_that_exist(client, one, body):
    document = {"text": BOTH, "category": "Food", "tones": body}
    for reply in (
        client.post(f"{one}/documents", json=document),
        client.post(f"{one}/documents", json=[document]),
        client.put(f"{one}/review", json={"answers": [{"id": "x", "categories": ["Food"], "tones": body}]}),
    ):
        assert reply.status_code == 400
        assert all(tone in reply.json["detail"] for tone in ("positive", "negative", "neutral", "mixed"))


def test_a_tone_needs_its_category(client, one):
    reply = client.post(
        f"{one}/documents", json={"text": BOTH, "category": "Food", "tones": {"Staff": "mixed"}}
    )
    assert (reply.status_code, "“Staff”" in reply.json["detail"]) == (400, True)


def test_a_fetched_document_can_be_sent_back_changed(client, several):
    href = say(client, several, {"Food": "mixed", "Staff": "neutral"}).json["href"]
    fetched = client.get(href)
    assert client.put(href, json={"tones": {"Food": "positive"}}).json["tones"] == {"Food": "positive"}
    assert (
        client.put(href, json=fetched.json, headers={"If-Match": fetched.headers["ETag"]}).status_code == 412
    )
    changed = fetched.json | {"categories": ["Food"], "category": "Food"}
    assert client.put(href, json=changed).json["tones"] == {"Food": "positive"}


def test_rows_give_tones_to_texts_that_are_stored_already(client, one):
    client.post(f"{one}/documents", json={"text": BOTH, "category": "Food"})
    before = tones(client, one)
    added = client.post(
        f"{one}/documents", json=[{"text": BOTH, "category": "Food", "tones": {"Food": "neutral"}}]
    )
    assert tones(client, one) == {"Food": "neutral"} != before
    client.delete(f"{one}/imports/{added.json['id']}")
    assert tones(client, one) == before


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl", "sortwell"])
def test_an_export_carries_the_tones(client, several, format):
    client.post(f"{several}/categories", json={"id": "Price: a | b"})
    said = {"Food": "mixed", "Price: a | b": "neutral"}
    say(client, several, said)
    content = client.get(f"{several}/export?format={format}").data
    client.post("/classifiers", json={"id": "d", "algorithm": "linear"})
    assert upload(client, "/classifiers/d/documents", content, f"all.{format}").status_code == 201
    [copy] = client.get("/classifiers/d/documents?order=newest&limit=1").json
    assert copy["tones"] == said


def test_another_tools_tones_are_passed_over(client, one):
    lines = '{"text": "Lovely soup", "label": "Food", "tones": {"joy": 0.9}}\n'
    lines += '{"text": "Rude host", "label": "Staff", "tones": {"Staff": "furious"}}\n'
    summary = upload(client, f"{one}/documents", lines, "tool.jsonl").json
    assert (summary["added"], summary["categories"]) == (1, {"Food": 1})
    assert "positive, negative, neutral or mixed" in summary["problems"][0]["reason"]


@pytest.mark.parametrize("is_several", [False, True])
def test_results_rows_and_the_file_agree_on_every_tone(client, is_several):
    at = start(client, several=is_several)
    texts = list(opinions(60, 1, several=is_several))
    file = keep(client, at, sheet([{"answer": text} for text in [*texts, texts[0], texts[0]]]))
    corrected = client.put(
        f"{file}/results/texts/0", json={"categories": ["Food"], "tones": {"Food": "mixed"}}
    )
    assert corrected.json["tones"] == {"Food": "mixed"}
    counted, rows = tone_counts(client, file), rows_of(client.get(f"{file}/download"))
    cells = (each["tones"] if is_several else f"{each['category']}: {each['tone']}" for each in rows)
    assert counted == Counter(
        tuple(it.split(": ")) for cell in cells for it in cell.split(" | ") if it[:1].isalpha()
    )
    assert counted["Food", "mixed"] >= 3
    for (category, tone), count in counted.items():
        listed = client.get(f"{file}/results/texts?category={category}&tone={tone}").json
        assert [each["tones"][category] for each in listed] == [tone] * count
    behind = rows_of(client.get(f"{file}/results/texts?category=Food&tone=mixed&format=csv"))
    assert ["Food: mixed" in each["tones"] for each in behind] == [True] * counted["Food", "mixed"]
    for each in rows_of(client.get(f"{file}/results?format=csv"))[:-1]:
        assert int(each["negative"]) == counted[each["category"], "negative"]
    assert "guesses until a spot check" in client.get(f"{file}/results?format=svg").text
    book = openpyxl.load_workbook(io.BytesIO(client.get(f"{file}/results?format=xlsx").data))
    assert ("Category", "Positive", "Mixed", "Neutral", "Negative") in book["Tones"].values


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("is_several", [False, True])
def test_a_tone_that_is_corrected_in_a_sorted_file_is_kept_and_taught(client, is_several, header):
    at = start(client, several=is_several)
    texts = [BOTH, *opinions(8, 2, several=is_several)]
    content = "answer,n\n" * header + "".join(f"{text},{n}\n" for n, text in enumerate(texts))

    def sort(content):
        reply = upload(client, f"{at}/classify", content, "survey.csv", format="csv")
        return list(csv.reader(io.StringIO(reply.data.decode("utf-8-sig"))))

    def saved(rows):
        csv.writer(out := io.StringIO()).writerows(rows)
        return out.getvalue()

    rows = sort(content)[not header :]
    row = rows[header]
    category = row[2].split(" | ")[0]
    row[-2] = row[-2].replace(row[-2].split(" | ")[0], f"{category}: Neutral" if is_several else "Neutral")
    again = sort(saved(rows))
    assert (len(again[1]), again[1][-2:]) == (len(row), row[-2:])
    assert upload(client, f"{at}/documents", saved(again[not header :]), "survey.csv").json["added"] == 1
    [stored] = client.get(f"{at}/documents", query_string={"q": BOTH, "order": "newest"}).json[:1]
    assert stored["tones"] == {category: "neutral"}


def test_a_persons_own_tone_column_is_left_alone(client, pets):
    first = upload(client, f"{pets}/classify", "text,tone\na cat naps,calm\n", "a.csv", format="csv")
    [row] = rows_of(upload(client, f"{pets}/classify", first.data, "a.csv", format="csv"))
    assert row["tone"] == "calm"


def label(client, at, documents, truth, *, toned):
    answers = [
        {"id": each["id"], "categories": list(truth[each["text"]])}
        | ({"tones": truth[each["text"]]} if toned else {})
        for each in documents
    ]
    assert client.put(at, json={"answers": answers}).status_code == 200


@pytest.mark.parametrize("is_several", [False, True])
def test_a_spot_check_gives_the_tones_ranges_that_hold_the_truth(client, is_several):
    at, truth = start(client, several=is_several), opinions(300, 3, several=is_several)
    file = keep(client, at, sheet([{"answer": text} for text in truth]))
    true = Counter(pair for tones in truth.values() for pair in tones.items())
    assert tone_counts(client, file)["Food", "negative"] < 0.8 * true["Food", "negative"]
    check = draw(client, at, size=100, seed=1)

    label(client, check["href"], check["documents"], truth, toned=False)
    results = client.get(f"{file}/results").json
    assert results["untoned_check"] == check["id"]
    assert all(each["estimate"] and "tone_estimates" not in each for each in results["categories"])

    label(client, check["href"], check["documents"], truth, toned=True)
    assert 0.3 < client.get(check["href"]).json["tones_right"]["value"] < 0.9
    for each in client.get(f"{file}/results").json["categories"]:
        estimates = each["tone_estimates"]
        assert sum(it["value"] for it in estimates.values()) == pytest.approx(
            each["estimate"]["value"], abs=1e-5
        )
        for tone, it in estimates.items():
            assert it["low"] <= true[each["id"], tone] / 300 <= it["high"] < it["low"] + 0.25


def test_the_ranges_close_when_every_tone_is_given(client, one):
    truth = opinions(30, 4, several=False)
    file = keep(client, one, sheet([{"answer": text} for text in truth]))
    label(client, f"{one}/review", client.get(f"{one}/review/uncategorised").json, truth, toned=False)
    assert "tone_estimates" not in client.get(f"{file}/results").json["categories"][0]
    check = draw(client, one)
    assert len(check["documents"]) == 30
    label(client, check["href"], check["documents"], truth, toned=True)
    true = Counter(pair for tones in truth.values() for pair in tones.items())
    for each in client.get(f"{file}/results").json["categories"]:
        for tone, it in each["tone_estimates"].items():
            assert list(it.values()) == pytest.approx([true[each["id"], tone] / 30] * 3, abs=1e-5)


def test_taking_an_answer_back_takes_its_tones_too(client, one):
    keep(client, one, sheet([{"answer": text} for text in opinions(30, 4, several=False)]))
    check = draw(client, one)
    first = check["documents"][0]
    before = tones(client, one, first["text"])
    label(client, check["href"], [first], {first["text"]: {"Price": "mixed"}}, toned=True)
    label(client, check["href"], [first], {first["text"]: ["Price"]}, toned=False)
    assert client.get(check["href"]).json["documents"][0]["tones"] == {"Price": "mixed"}
    client.put(check["href"], json={"answers": [{"id": first["id"], "categories": None}]})
    assert not client.get(f"{one}/documents/{first['id']}").json.get("tones")
    assert tones(client, one, first["text"]) == before


def test_a_tone_on_which_coders_differ_is_settled_before_it_counts(client, one):
    truth = opinions(30, 4, several=False)
    file = keep(client, one, sheet([{"answer": text} for text in truth]))
    check = draw(client, one, coders=2)
    ana, ben, first = coder(client, one, "Ana"), coder(client, one, "Ben"), check["documents"][0]
    label(ana, check["href"], check["documents"], truth, toned=True)
    assert not any(each["tones"] for each in ben.get(check["href"]).json["documents"])
    bens = dict.fromkeys(truth[first["text"]], "mixed")
    label(ben, check["href"], check["documents"], truth | {first["text"]: bens}, toned=True)
    assert "tone_estimates" not in client.get(f"{file}/results").json["categories"][0]

    [differing] = client.get(f"{check['href']}/disagreements").json
    assert [each["tones"] for each in differing["answers"]] == [truth[first["text"]], bens]
    label(client, f"{check['href']}/disagreements", [first], truth, toned=True)
    assert client.get(check["href"]).json["untoned"] == 0
    assert tones(client, one, first["text"]) == truth[first["text"]]
    assert "tone_estimates" in client.get(f"{file}/results").json["categories"][0]
