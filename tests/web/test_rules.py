"""Rules, as a script and a page use them."""

import io
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.config import Config
from app.records import limits
from app.records.rules import Rule, fold
from app.service.rules.matching import Rulebook
from app.web.application import create_app

PAGE = {"HX-Request": "true"}


@pytest.fixture
def rule(client, pets):
    def add(contains, category, **more):
        reply = client.post(f"{pets}/rules", json={"contains": contains, "category": category, **more})
        assert reply.status_code == 201, reply.json
        return reply.json

    return add


@pytest.fixture
def ask(client, pets):
    def answer(text, at=pets, **more):
        result = client.post(f"{at}/classify", json={"text": text, **more}).json
        return result["categories"], result["verdict"], result.get("source")

    return answer


def test_a_rule_decides_until_it_is_deleted_and_leaves_the_ranking_alone(client, pets, rule, ask):
    text = "the dog barks in the CAFÉ  Noir"
    ranking = client.post(f"{pets}/classify", json={"text": text}).json["ranking"]
    added = rule("cafe noir", "Cats")
    result = client.post(f"{pets}/classify", json={"text": text}).json
    assert (result["categories"], result["verdict"], result["source"]) == (["cats"], "sure", "rule")
    assert (result["ranking"], result["rule"]["id"]) == (ranking, added["id"])
    assert client.get(added["href"]).json == added
    assert client.delete(added["href"]).status_code == 200
    assert ask(text)[::2] == (["dogs"], None)
    assert client.delete(added["href"]).status_code == 404


@pytest.mark.parametrize(
    ("contains", "text", "matches"),
    [
        ("straße", "STRASSE 5", True),
        ("Łódź", "lodz", True),
        ("istanbul", "İSTANBUL", True),
        ("don't", "don’t", True),
        ("a.c", "abc", False),
        ("(c++", "in (C++)", True),
        ("かき", "がき", False),
    ],
)
def test_a_rule_is_plain_text_without_case_or_accents(contains, text, matches):
    assert bool(Rulebook([Rule(contains, "x", id="", number=0)]).matching(text, None)) == matches


@given(
    st.lists(st.text("abÉe ", min_size=1, max_size=5).filter(fold), min_size=61, max_size=90), st.text("abé ")
)
def test_many_rules_match_as_each_would_alone(phrases, text):
    rulebook = Rulebook(Rule(phrase, "x", id=str(n), number=n) for n, phrase in enumerate(phrases))
    assert rulebook.matching(text, None) == [
        each for each in rulebook.rules if fold(each.contains) in fold(text)
    ]


def test_a_person_comes_first_then_the_longer_rule_then_the_newer(client, pets, rule, ask):
    for contains, category in [("zoo keeper", "dogs"), ("zoo", "cats"), ("vet", "dogs"), ("sofa", "dogs")]:
        rule(contains, category)
    assert [each["contains"] for each in client.get(f"{pets}/rules").json] == [
        "zoo keeper",
        "sofa",
        "vet",
        "zoo",
    ]
    assert ask("the zoo keeper")[0] == ask("zoo vet")[0] == ["dogs"]
    assert ask("the cat purrs on the sofa") == (["cats"], "sure", "person")


def test_a_rule_on_a_field_looks_only_there(rule, ask):
    rule("parks", "cats", field="Cost centre")
    assert ask("the dog barks", fields={"cost centre": "City Parks"}) == (["cats"], "sure", "rule")
    assert ask("the dog barks in parks", fields={"other": "parks"})[2] is None


def test_a_trial_counts_what_a_rule_matches_and_contradicts(client, pets):
    client.post(f"{pets}/documents", json={"text": "a kitten with no category"})
    query = {"contains": "KITTEN", "category": "dogs"}
    trial = client.get(f"{pets}/rules/trial", query_string=query).json
    assert (trial["matches"], trial["contradicts"], trial["sure"]) == (3, 2, False)
    assert (
        "would contradict <strong>2"
        in client.get(f"{pets}/rules/trial", query_string=query, headers=PAGE).text
    )
    assert client.get(f"{pets}/rules").json == []


def test_a_rule_is_sure_only_while_the_labels_agree_with_it(client, pets, rule, ask):
    assert not rule("kitten", "dogs")["sure"]
    assert ask("a kitten") == (["dogs"], "unsure", "rule")
    rule("zebra", "dogs")
    assert ask("a zebra")[1] == "sure"
    rows = [{"text": f"zebra cat {n}", "category": "cats"} for n in range(3)]
    imported = client.post(f"{pets}/documents", json=rows)
    assert ask("a zebra") == (["dogs"], "unsure", "rule")
    client.delete(imported.headers["Location"])
    assert ask("a zebra")[1] == "sure"


def test_a_rule_follows_its_category(client, pets, rule, ask):
    client.post(f"{pets}/documents", json={"text": "a trout swims", "category": "fish"})
    rule("gills", "fish")
    client.put(f"{pets}/categories/fish", json={"id": "trout"})
    assert ask("gills")[0] == ["trout"]
    for change in (
        lambda: client.put(f"{pets}/categories/trout", json={"id": "cats"}),
        lambda: client.delete(f"{pets}/categories/trout"),
    ):
        change()
        listed = [each["category"] for each in client.get(f"{pets}/rules").json]
        assert (listed, ask("gills")[0]) in [(["cats"], ["cats"]), ([], [])]
        client.delete(client.get(f"{pets}/changes").json[0]["href"])
        assert ask("gills")[0] == ["trout"]


def test_rules_outlast_the_clean_up_and_come_back_when_emptying_is_undone(client, pets, rule, ask):
    rule("gills", "cats")
    client.delete(f"{pets}/documents")
    assert client.get(f"{pets}/rules").json == []
    installation = client.application.extensions["sortwell"]
    for hours in (2, 4):
        installation.sweep(time.time() + hours * limits.HOUR)
    client.delete(client.get(f"{pets}/changes").json[0]["href"])
    for hours in (6, 8):
        installation.sweep(time.time() + hours * limits.HOUR)
    assert client.get(f"{pets}/damage").json == []
    assert ask("gills") == (["cats"], "sure", "rule")


def test_rules_travel_in_an_export(client, pets, rule, ask):
    rule("gills", "cats"), rule("fins.", "dogs"), rule("kitten", "dogs")
    client.put(f"{pets}/categories/cats", json={"id": "felines"})
    exported = client.get(f"{pets}/export?format=sortwell").data
    client.post("/classifiers", json={"id": "copy"})
    client.post("/classifiers/copy/documents", data={"file": (io.BytesIO(exported), "c.sortwell")})
    for text in ("gills", "gills and fins.", "a kitten"):
        assert ask(text, "/classifiers/copy") == ask(text)
    assert ask("gills") == (["felines"], "sure", "rule")


def test_rules_apply_to_a_pinned_model_and_to_files(client, pets, rule, ask):
    number = client.post(f"{pets}/classify", json={"text": "cat"}).json["model"]
    assert client.put(f"{pets}/pin", json={"model": number}).status_code == 200
    rule("gills", "cats")
    sheet = client.post(
        f"{pets}/classify?format=csv", data="text\nthe dog has gills\n", content_type="text/csv"
    )
    assert sheet.text.splitlines()[1].startswith("the dog has gills,cats,,rule")


def test_with_several_categories_every_matching_rule_adds_its_own(client, pets, rule, ask):
    client.post(f"{pets}/documents", json={"text": "a cat and a dog", "categories": ["cats", "dogs"]})
    rule("gills", "cats"), rule("fins", "dogs")
    assert ask("fins and gills") == (["cats", "dogs"], "sure", "rule")


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ({"contains": " \u200b\u0301", "category": "cats"}, "blank"),
        ({"contains": "x" * 201, "category": "cats"}, "at most 200"),
        ({"contains": "x", "category": " "}, "blank"),
        ({"contains": "x", "category": "(none)"}, "needs a category"),
        ({"contains": "x", "category": "cats", "feild": "y"}, "feild"),
        ([{"contains": f"w{n}", "category": "cats"} for n in range(limits.RULES + 1)], "at most 5,000"),
    ],
)
def test_a_bad_rule_is_refused_with_its_cause(client, pets, sent, cause):
    reply = client.post(f"{pets}/rules", json=sent)
    assert reply.status_code in (400, 413, 422)
    assert cause in reply.json["detail"]
    assert client.get(f"{pets}/rules").json == []


def test_a_thousand_rules_keep_small_writes_small(client, pets, rule, ask, folder_url):
    def stored():
        return sum(path.stat().st_size for path in Path(folder_url).rglob("*") if path.is_file())

    client.post(
        f"{pets}/rules", json=[{"contains": f"supplier {n:04}", "category": "cats"} for n in range(1000)]
    )
    before = stored()
    assert rule("supplier 0007", "cats")["id"] == rule("SUPPLIER 0007", "cats")["id"]
    assert stored() - before < 25_000
    assert len(client.get(f"{pets}/rules").json) == 1000
    assert ask("paid supplier 0999") == (["cats"], "sure", "rule")


def test_damaged_rules_are_reported_and_not_passed_over(client, pets, rule, folder_url):
    rule("gills", "cats")
    [bundle] = Path(folder_url).glob("objects/data/c/*/rules/*")
    bundle.write_bytes(bundle.read_bytes()[:-1] + b"?")
    client = create_app(Config(store=folder_url)).test_client()
    assert bundle.stem in client.post(f"{pets}/classify", json={"text": "gills"}).json["detail"]
    assert "rules are lost" in client.delete(f"{pets}/damage").text
    assert client.post(f"{pets}/classify", json={"text": "gills"}).status_code == 200
