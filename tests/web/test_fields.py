"""Fields: other columns that help to decide."""

import io
import random
import re
from pathlib import Path

import pytest

import app as sortwell
from app.records.numbers import read_number

COLUMNS = ("date", "merchant", "Cost centre", "amount", "note", "category")
CHOSEN = ["Cost centre", "amount"]


def payments(count=240):
    """Large amounts are Capital. Among the others the cost centre decides, and the merchant says nothing."""
    draw = random.Random(1)
    for number in range(count):
        centre, large = draw.choice(["Parks", "Schools"]), draw.random() < 0.3
        amount = draw.uniform(2000, 9000) if large else draw.uniform(1, 90)
        merchant = draw.choice(["acme", "bolt", "crown", "delta"]) + draw.choice(
            [" store", " ltd", " online"]
        )
        category = "Capital" if large else {"Parks": "Plants", "Schools": "Books"}[centre]
        written = f"{amount:,.2f}".translate(str.maketrans(",.", ".,"))
        yield f"2014-04-{number % 28 + 1:02}", merchant, centre, written, f"secret{number}", category


def sheet(rows, columns=COLUMNS):
    return io.BytesIO("\n".join(map(";".join, [columns, *rows])).encode()), "cards.csv"


@pytest.fixture
def teach(client, empty):
    def send(rows=None, **more):
        form = {"file": sheet(rows or payments()), "text_column": "merchant", "category_column": "category"}
        return client.post(f"{empty}/documents", data=form | more)

    return send


@pytest.fixture
def cards(teach, empty):
    assert teach(field_column=CHOSEN).json["field_columns"] == CHOSEN
    return empty


def ask(client, at, text, fields, query=""):
    return client.post(f"{at}/classify{query}", json={"text": text, "fields": fields}).json


@pytest.mark.parametrize(
    ("written", "mark", "size"),
    [
        ("1,234.50", ",", 1234.5),
        ("1.234,50 €", ".", 1234.5),
        ("1 234,5", ".", 1234.5),
        ("CHF 1'234.50", ",", 1234.5),
        ("1,234", ".", 1234),
        ("1,234", ",", 1.234),
        ("0,125", ".", 0.125),
        ("1.234.567", ".", 1234567),
        ("(£19.90)", ".", -19.9),
        ("19,90-", ".", -19.9),
        ("AB12", ".", None),
        ("2014-04-29", ".", None),
        ("29.04.2014", ".", None),
    ],
)
def test_an_amount_is_read_in_either_style(written, mark, size):
    assert read_number(written, mark) == size


@pytest.mark.parametrize("text", ["acme store", "a shop that is new"])
@pytest.mark.parametrize(
    ("centre", "amount", "category"),
    [
        ("parks", "19.90", "Plants"),
        ("Schools", 7, "Books"),
        ("Parks", "4,321.00", "Capital"),
        ("Parks", "12.345,6", "Capital"),
    ],
)
def test_fields_decide_and_amounts_count_by_size(client, cards, text, centre, amount, category):
    assert ask(client, cards, text, {"cost centre": centre, "amount": amount})["categories"] == [category]


def test_evidence_names_the_field_and_the_page_teaches_with_it(client, cards):
    evidence = ask(client, cards, "acme store", {"cost centre": "Parks", "amount": "5"}, "?explain=1")[
        "evidence"
    ]
    assert {each.get("field") for each in evidence if each["weight"] > 1} >= {"Cost centre"}
    form = {"text": "acme store", "fields.Cost centre": "Parks", "fields.amount": "5"}
    page = client.post(f"{cards}/classify?explain=1", data=form, headers={"HX-Request": "true"}).text
    assert '<input type="hidden" name="fields.amount" value="5">' in page
    client.post(f"{cards}/documents", data=form | {"category": "Books"})
    corrected = ask(client, cards, "acme store", {"amount": 5, "cost centre": "Parks", "other": "x"})
    assert (corrected["categories"], corrected["source"]) == (["Books"], "person")
    other = ask(client, cards, "acme store", {"amount": 60, "cost centre": "Parks"})
    assert (other["categories"], other.get("source")) == (["Plants"], None)


def test_unchosen_columns_are_not_stored(client, cards, folder_url):
    assert {tuple(each["fields"]) for each in client.get(f"{cards}/documents").json} == {tuple(CHOSEN)}
    stored = b"".join(path.read_bytes() for path in Path(folder_url).glob("objects/data/**/*.bin"))
    assert b"Schools" in stored
    assert b"secret" not in stored


def test_the_preview_says_which_columns_would_help(client, empty):
    upload = client.post(f"{empty}/uploads", data={"file": sheet(payments())}).json["id"]
    address = f"{empty}/uploads/{upload}?text_column=merchant&category_column=category"
    assert sorted(client.get(address).json["files"][0]["helpful_fields"]) == CHOSEN
    assert client.get(address, headers={"Accept": "text/html"}).text.count("Would help") == 2


def test_later_files_follow_and_a_missing_field_gets_a_notice(client, cards):
    later = sheet([("bolt ltd", "Parks", "Plants")], ("merchant", "cost_centre", "category"))
    summary = client.post(f"{cards}/documents", data={"file": later}).json
    assert (summary["field_columns"], '"amount"' in summary["notes"][0]) == (["cost_centre"], True)
    whole = client.post(
        f"{cards}/classify",
        data={"file": sheet([("3.000", "new", "Parks")], ("Amount", "merchant", "cost centre"))},
    )
    assert (whole.json[0]["categories"], whole.headers.get("Sortwell-Notice")) == (["Capital"], None)
    lacking = client.post(
        f"{cards}/classify", data={"file": sheet([("crown ltd", "Schools")], ("merchant", "cost centre"))}
    )
    assert lacking.json[0]["categories"] == ["Books"]
    assert '"amount"' in lacking.headers["Sortwell-Notice"]


def test_another_choice_of_fields_doubles_nothing(client, empty, teach):
    def votes():
        return sum(each.get("repeats", 1) for each in client.get(f"{empty}/documents?limit=1000").json)

    imports = []
    for chosen in ([""], CHOSEN[:1], CHOSEN, CHOSEN, CHOSEN[1:], [""]):
        imports.append(teach(field_column=chosen).headers["Location"])
        assert votes() == 240, chosen
    for each in reversed(imports[1:]):
        client.delete(each)
        assert votes() == 240
    assert not any("fields" in each for each in client.get(f"{empty}/documents").json)


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl", "sortwell"])
def test_an_export_carries_fields_and_repeats(client, empty, teach, format):
    def held(at):
        listed = client.get(f"{at}/documents?limit=1000").json
        return [
            (each["text"], each["category"]["id"], each["fields"], each.get("repeats")) for each in listed
        ]

    teach(field_column=CHOSEN[:1])
    exported = client.get(f"{empty}/export?format={format}").data
    client.post("/classifiers", json={"id": "copy"})
    for at in ("/classifiers/copy", empty):
        client.post(f"{at}/documents", data={"file": (io.BytesIO(exported), f"e.{format}")})
    assert held("/classifiers/copy") == held(empty)
    assert sum(each[3] or 1 for each in held(empty)) == 240


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({f"f{n}": "x" for n in range(21)}, "at most 20"),
        ({"a": "x" * 1001}, "1,000"),
        ({" ": "x"}, "blank"),
        ({"a": [1]}, "fields"),
    ],
)
def test_bad_fields_are_refused(client, pets, fields, cause):
    for route in ("documents", "classify"):
        reply = client.post(f"{pets}/{route}", json={"text": "cat", "category": "cats", "fields": fields})
        assert (reply.status_code // 100, cause in reply.json["detail"]) == (4, True)


def test_repeats_never_flatter_the_report(client, empty):
    draw = random.Random(2)
    rows = [
        {"text": "".join(draw.choices("bcdfgklmnp", k=9)), "category": draw.choice("abcd")}
        for _ in range(120)
    ]
    client.post(f"{empty}/documents", json=rows * 5)
    report = client.get(f"{empty}/report").json
    assert report["accuracy"] < 0.45
    assert report["repeats"] == {"seen_share": 1, "seen_accuracy": 1, "new_accuracy": report["accuracy"]}


def test_fields_decide_among_several_categories(client, empty):
    rows = [
        {
            "text": text,
            "categories": [centre, *["large"] * (category == "Capital")],
            "fields": {"c": centre, "a": amount},
        }
        for _, text, centre, amount, _, category in payments()
    ]
    client.post(f"{empty}/documents", json=rows)
    assert set(ask(client, empty, "acme ltd", {"c": "Parks", "a": 5000})["categories"]) == {"Parks", "large"}
    assert ask(client, empty, "acme ltd", {"c": "Schools", "a": 5})["categories"] == ["Schools"]


def test_python_takes_fields_and_rules_and_saves_them(tmp_path):
    _, texts, centres, amounts, _, labels = zip(*payments(), strict=True)
    rules = [{"contains": "zoo", "category": "Animals", "field": "centre"}]
    fitted = sortwell.Classifier(algorithm="linear", rules=rules)
    fitted.fit(texts, labels, fields={"centre": centres, "amount": amounts}).save(tmp_path / "c.sortwell")
    loaded = sortwell.load(tmp_path / "c.sortwell")
    fields = [{"centre": "Parks", "amount": 3}, {"amount": 5000.0, "centre": float("nan")}, {"centre": "Zoo"}]
    for each in (fitted, loaded):
        assert list(each.predict(["acme ltd"] * 3, fields=fields)) == ["Plants", "Capital", "Animals"]
    assert loaded.rules == rules


def test_the_payee_of_a_statement_is_its_text(client, empty):
    rows = [
        (f"shop {'abcdefg'[n % 7]}{'hijkl'[n % 5]}", f"The Centre for Parks {n % 9}", "ab"[n % 2])
        for n in range(40)
    ]
    sent = {"file": sheet(rows, ("Payee", "Cost centre", "Category"))}
    assert client.post(f"{empty}/documents", data=sent).json["text_columns"] == ["Payee"]


def test_a_corrected_row_keeps_fields_that_came_only_through_json(client, empty):
    examples = [
        {"text": merchant, "fields": {"Cost centre": centre}, "category": category}
        for _, merchant, centre, _, _, category in payments()
    ]
    client.post(f"{empty}/documents", json=examples)
    client.post(f"{empty}/train")
    columns = ("merchant", "Cost centre", "note", "category", "likelihood", "verdict", "sortwell_guess")
    rows = [("echo garden shop", "Parks", "secret", "Tools", "0.6", "unsure", "Plants")]
    reply = client.post(f"{empty}/documents", data={"file": sheet(rows, columns), "text_column": "merchant"})
    assert reply.json["field_columns"] == ["Cost centre"]
    assert ask(client, empty, "echo garden shop", {"Cost centre": "Parks"})["categories"] == ["Tools"]
    assert "votes" not in ask(client, empty, "echo garden shop", {"Cost centre": "Schools"})


class TestOlderTabs:
    @pytest.fixture
    def tab(self, client, pets):
        """Opens the page of an example, and gives a function that saves its form with some changes."""
        document = {
            "id": "x",
            "text": "a bowl",
            "category": "cats",
            "fields": {"vendor": "Acme", "amount": "10"},
        }
        client.post(f"{pets}/documents", json=document)

        def open_tab():
            page = client.get(f"{pets}/documents/x", headers={"Accept": "text/html"}).text
            form = dict(re.findall(r'name="(version|fields\.\w+)" value="(.*?)"', page))
            form |= {"text": "a bowl", "category": "cats"}
            return lambda changes: client.put(f"{pets}/documents/x", data=form | changes)

        return open_tab

    @pytest.mark.parametrize(
        ("theirs", "fields"),
        [
            ({"fields.vendor": "Apex"}, {"vendor": "Apex", "amount": "12"}),
            ({"fields.vendor": ""}, {"amount": "12"}),
            ({"fields.city": "Oslo"}, {"vendor": "Acme", "amount": "12", "city": "Oslo"}),
        ],
    )
    def test_both_changes_stand(self, tab, theirs, fields):
        newer, older, oldest = tab(), tab(), tab()
        changed = newer(theirs).json["fields"]
        saved = older({"category": "dogs"}).json
        assert (saved["category"]["id"], saved["fields"]) == ("dogs", changed)
        saved = oldest({"fields.amount": "12"}).json
        assert (saved["category"]["id"], saved["fields"]) == ("dogs", fields)

    @pytest.mark.parametrize(("theirs", "ours"), [("Apex", "Ajax"), ("", "Ajax"), ("Apex", "")])
    def test_two_changes_of_one_field_are_asked_about(self, tab, theirs, ours):
        newer, older = tab(), tab()
        newer({"fields.vendor": theirs, "fields.amount": "12"})
        refused = older({"fields.vendor": ours})
        assert refused.status_code == 412
        assert f"its field “vendor” to “{theirs}”" in refused.json["detail"]
        saved = older({"fields.vendor": ours, "version": refused.json["version"]}).json["fields"]
        assert (saved.get("vendor", ""), saved["amount"]) == (ours, "12")

    def test_if_match_notices_a_changed_field(self, client, pets, tab):
        fetched = client.get(f"{pets}/documents/x")
        tab()({"fields.vendor": "Apex"})
        reply = client.put(
            fetched.json["href"], json=fetched.json, headers={"If-Match": fetched.headers["ETag"]}
        )
        assert reply.status_code == 412
